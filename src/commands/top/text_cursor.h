/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes arbitrary bytes as text into part of a screen line, escaped and truncated to fit. */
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
	STYLE_HEAT, /* the first of four, one for each shade that is not blank */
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
	int end; /* one past the last cell that it may write */
	enum style style;
};

/* Call this after curses has started. */
void text_cursor_set_up_styles(bool wants_colour);

/* @unicode, or @ascii where the locale is not UTF-8. */
const char *text_cursor_symbol(const char *unicode, const char *ascii);

int text_cursor_width(const char *text);

/* A cursor over the whole of line @y, in the plain style. */
struct text_cursor text_cursor_at(int y);

/* Advances @cursor by @width cells, or to its end, and returns a cursor over the cells passed. */
struct text_cursor text_cursor_take(struct text_cursor *cursor, int width);

/* Text that does not fit ends in an ellipsis. A byte that cannot be shown becomes \xNN. */
void text_cursor_write(struct text_cursor *cursor, const char *text);
void text_cursor_printf(struct text_cursor *cursor, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Right-aligns @text and moves cursor->end before it. Writes nothing unless all of @text fits. */
void text_cursor_write_right(struct text_cursor *cursor, const char *text);

/* Fills the cursor's remaining cells with spaces in its style. */
void text_cursor_fill(const struct text_cursor *cursor);
