/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Helpers for text that others have written. */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <string.h>

/*
 * Copies a name that someone else chose so that it is safe to show: UTF-8 on one line, with no
 * control code. Each other byte becomes \xNN. What does not fit is cut between characters.
 */
void printable_copy(char *to, size_t size, const char *from);

/* Windows puts it before UTF-8. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns NULL if @text does not start with @prefix. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* How many characters printable text has. printf() pads by bytes, so it misaligns other than ASCII.
 */
int text_width(const char *text);

/* Prints @text at the right of @width characters. */
void text_print_right(FILE *stream, int width, const char *text);
