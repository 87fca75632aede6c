/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For commands with CSV of their own. */
#pragma once

#include <stdio.h>

/* As one cell, which no spreadsheet takes for a formula. */
void csv_print_text(FILE *stream, const char *text);
