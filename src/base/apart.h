/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <stddef.h>

/*
 * Runs @work in a child process, for a library that may crash or hang on what a stranger wrote.
 * @result gets as much as the child had filled in when it ended, and deserves no more trust.
 */
int run_apart(void (*work)(const void *argument, void *result), const void *argument, void *result,
	      size_t size);
