/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sanitizes and measures untrusted UTF-8 text, such as a VM's name. */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <string.h>

/*
 * Copies untrusted text so that it is safe to show: UTF-8 on one line, with no control code. Any
 * other byte becomes \xNN. Text that does not fit is truncated between characters.
 */
void printable_copy(char *to, size_t size, const char *from);

/* Windows programs put this at the start of a UTF-8 file. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns what follows @prefix in @text, or NULL if @text does not start with @prefix. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The cells that UTF-8 @text takes on a terminal. printf() pads by bytes, which suits only ASCII. */
int text_width(const char *text);

/* Makes @text fit @width cells, at least 2, by putting ".." in place of its middle. */
void text_shorten(char *text, int width);

/* Prints @text right-aligned in a field of @width cells. */
void text_print_right(FILE *stream, int width, const char *text);
