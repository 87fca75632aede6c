/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <stddef.h>

/*
 * Copies a name that someone else chose so that it is safe to show: UTF-8 on one line, with no
 * control code. Each other byte becomes \xNN. What does not fit is cut between characters.
 */
void printable_copy(char *to, size_t size, const char *from);
