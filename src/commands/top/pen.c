// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/pen.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "src/base/log.h"
#include "src/base/number.h"

enum {
	DEFAULT_COLOUR = -1,
	/* Curses has no room for more on one character. */
	MAX_MARKS = CCHARW_MAX - 1,
};

/* Each is told from plain text without its colour too. */
static const struct {
	attr_t attributes;
	short colour;
} styles[NR_STYLES] = {
	[STYLE_PLAIN] = { A_NORMAL, DEFAULT_COLOUR },
	[STYLE_STRONG] = { A_BOLD, DEFAULT_COLOUR },
	[STYLE_FAINT] = { A_DIM, DEFAULT_COLOUR },
	[STYLE_HEADING] = { A_UNDERLINE, COLOR_CYAN },
	[STYLE_SORTED] = { A_UNDERLINE | A_BOLD, COLOR_CYAN },
	[STYLE_CURSOR] = { A_REVERSE, DEFAULT_COLOUR },
	[STYLE_ALERT] = { A_BOLD, COLOR_RED },
	[STYLE_HEAT] = { A_NORMAL, COLOR_CYAN },
	[STYLE_HEAT + 1] = { A_NORMAL, COLOR_GREEN },
	[STYLE_HEAT + 2] = { A_NORMAL, COLOR_YELLOW },
	[STYLE_HEAT + 3] = { A_NORMAL, COLOR_RED },
};

static bool has_colour;

void pen_set_up_styles(bool wants_colour)
{
	has_colour = wants_colour && has_colors() && start_color() == OK &&
		     use_default_colors() == OK;
	for (int style = 1; has_colour && style < NR_STYLES; style++)
		init_pair((short)style, styles[style].colour, DEFAULT_COLOUR);
}

static void use_style(enum style style)
{
	attr_set(styles[style].attributes, (short)(has_colour ? style : 0), NULL);
}

const char *pen_symbol(const char *unicode, const char *ascii)
{
	return MB_CUR_MAX > 1 ? unicode : ascii;
}

/* What is never cut in two: a character with its combining marks, or an escaped byte. */
struct glyph {
	wchar_t text[1 + MAX_MARKS + 1];
	int width;
};

/* Returns the width of the character at @text, or -1 if the locale cannot show it. */
static int decode(const char *text, wchar_t *character, size_t *length)
{
	*length = mbrtowc(character, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){});
	return *length >= 1 && *length <= MB_CUR_MAX ? wcwidth(*character) : -1;
}

/* A mark with nothing to sit on is escaped, or it would change the cell before it. */
static struct glyph next_glyph(const char **text)
{
	struct glyph glyph = {};
	wchar_t mark;
	size_t length;

	glyph.width = decode(*text, &glyph.text[0], &length);
	if (glyph.width <= 0) {
		glyph.width = swprintf(glyph.text, 1 + MAX_MARKS + 1, L"\\x%02x",
				       (uint8_t) * *text);
		++*text;
		return glyph;
	}
	*text += length;
	for (size_t i = 1; i <= MAX_MARKS && !decode(*text, &mark, &length); i++) {
		glyph.text[i] = mark;
		*text += length;
	}
	return glyph;
}

int pen_width(const char *text)
{
	int width = 0;

	while (*text)
		width += next_glyph(&text).width;
	return width;
}

struct pen pen_at(int y)
{
	return (struct pen){ .y = y, .end = COLS };
}

struct pen pen_take(struct pen *pen, int width)
{
	struct pen part = *pen;

	pen->x = MIN(pen->x + width, pen->end);
	part.end = pen->x;
	return part;
}

static void write_until(struct pen *pen, const char *text, int end)
{
	use_style(pen->style);
	while (*text) {
		const struct glyph glyph = next_glyph(&text);

		if (pen->x + glyph.width > end)
			return;
		mvaddwstr(pen->y, pen->x, glyph.text);
		pen->x += glyph.width;
	}
}

void pen_write(struct pen *pen, const char *text)
{
	const bool is_cut = pen->x + pen_width(text) > pen->end;

	write_until(pen, text, pen->end - is_cut);
	if (is_cut) {
		write_until(pen, pen_symbol("…", "~"), pen->end);
		pen->x = pen->end;
	}
}

void pen_printf(struct pen *pen, const char *format, ...)
{
	char text[LOG_LINE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pen_write(pen, text);
}

void pen_write_right(struct pen *pen, const char *text)
{
	struct pen right = *pen;

	right.x = pen->end - pen_width(text);
	if (right.x < pen->x)
		return;
	pen->end = right.x;
	pen_write(&right, text);
}

void pen_fill(const struct pen *pen)
{
	use_style(pen->style);
	for (int x = pen->x; x < pen->end; x++)
		mvaddch(pen->y, x, ' ');
}
