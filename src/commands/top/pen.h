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

struct pen {
	int y;
	int x;
	int end; /* the first cell that is not its own */
	enum style style;
};

/* Once curses has started. */
void pen_set_up_styles(bool wants_colour);

/* @unicode, or @ascii where the locale is not UTF-8. */
const char *pen_symbol(const char *unicode, const char *ascii);

int pen_width(const char *text);

/* A plain pen for a whole line. */
struct pen pen_at(int y);

/* Moves @pen on by @width cells, as far as it can, and returns a pen for those. */
struct pen pen_take(struct pen *pen, int width);

/* What does not fit is cut, and marked as cut. What cannot be shown becomes \xNN. */
void pen_write(struct pen *pen, const char *text);
void pen_printf(struct pen *pen, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes at the pen's end, which it moves back. Text that does not fit whole is left out. */
void pen_write_right(struct pen *pen, const char *text);

/* Gives the pen's style to the cells that it has left. */
void pen_fill(const struct pen *pen);
