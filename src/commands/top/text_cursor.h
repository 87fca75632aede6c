/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes any bytes on the screen as text, in the cells that they are given. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_CURSOR,
	STYLE_ALERT,
	STYLE_HEAT, /* the first of one for each shade but none */
	NR_STYLES = STYLE_HEAT + 4,
};

/* Lines of the screen, at its full width. */
struct area {
	int top;
	int height;
};

struct text_cursor {
	int y;
	int x;
	int end; /* the first cell that is not its own */
	enum style style;
};

/* Once curses has started. */
void text_cursor_set_up_styles(bool wants_colour);

/* @unicode, or @ascii where the locale is not UTF-8. */
const char *text_cursor_symbol(const char *unicode, const char *ascii);

int text_cursor_width(const char *text);

/* A plain pen for a whole line. */
struct text_cursor text_cursor_at(int y);

/* Moves @cursor on by @width cells, as far as it can, and returns a pen for those. */
struct text_cursor text_cursor_take(struct text_cursor *cursor, int width);

/* What does not fit is cut, and marked as cut. What cannot be shown becomes \xNN. */
void text_cursor_write(struct text_cursor *cursor, const char *text);
void text_cursor_printf(struct text_cursor *cursor, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Writes at the pen's end, which it moves back. Text that does not fit whole is left out. */
void text_cursor_write_right(struct text_cursor *cursor, const char *text);

/* Gives the pen's style to the cells that it has left. */
void text_cursor_fill(const struct text_cursor *cursor);
