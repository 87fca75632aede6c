/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the terminal on standard output can show. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* As it is now, since a window can be resized. 80 if that is unknown, or if there is none. */
int terminal_width(void);

/* Takes the encoding of the user's locale, and returns whether that is UTF-8. */
bool terminal_choose_locale(void);

/* False under NO_COLOR. */
bool terminal_allows_colour(void);

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_HEADING,
	EMPHASIS_WARNING,
};

/* The escape sequence that switches to it, or "" under NO_COLOR and on a dumb terminal. */
const char *terminal_emphasis(enum emphasis emphasis);

/*
 * Opens a stream to standard output that breaks a line at a blank if it is wider than the terminal,
 * and indents the rest. It has no file descriptor. Returns NULL if memory is out.
 */
FILE *terminal_open_wrapping(void);

/* What that stream does with each line. @line has no newline, and is changed meanwhile. */
void line_print_wrapped(FILE *stream, char *line, int width);
