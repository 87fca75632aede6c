// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/text_cursor.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "src/base/log.h"
#include "src/base/number.h"

enum {
	DEFAULT_COLOUR = -1,
	/* The most combining marks that curses can keep on one character. */
	MAX_MARKS = CCHARW_MAX - 1,
};

/* No style depends on colour alone: the heat styles are drawn with different characters. */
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

void text_cursor_set_up_styles(bool wants_colour)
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

const char *text_cursor_symbol(const char *unicode, const char *ascii)
{
	return MB_CUR_MAX > 1 ? unicode : ascii;
}

/* The unit of truncation: a character with its combining marks, or an escaped byte. */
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

/* A combining mark with no base character is escaped, or it would change the previous cell. */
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

int text_cursor_width(const char *text)
{
	int width = 0;

	while (*text)
		width += next_glyph(&text).width;
	return width;
}

struct text_cursor text_cursor_at(int y)
{
	return (struct text_cursor){ .y = y, .end = COLS };
}

struct text_cursor text_cursor_take(struct text_cursor *cursor, int width)
{
	struct text_cursor part = *cursor;

	cursor->x = MIN(cursor->x + width, cursor->end);
	part.end = cursor->x;
	return part;
}

static void write_until(struct text_cursor *cursor, const char *text, int end)
{
	use_style(cursor->style);
	while (*text) {
		const struct glyph glyph = next_glyph(&text);

		if (cursor->x + glyph.width > end)
			return;
		mvaddwstr(cursor->y, cursor->x, glyph.text);
		cursor->x += glyph.width;
	}
}

void text_cursor_write(struct text_cursor *cursor, const char *text)
{
	const bool is_cut = cursor->x + text_cursor_width(text) > cursor->end;

	write_until(cursor, text, cursor->end - is_cut);
	if (is_cut) {
		write_until(cursor, text_cursor_symbol("…", "~"), cursor->end);
		cursor->x = cursor->end;
	}
}

void text_cursor_printf(struct text_cursor *cursor, const char *format, ...)
{
	char text[LOG_LINE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	text_cursor_write(cursor, text);
}

void text_cursor_write_right(struct text_cursor *cursor, const char *text)
{
	struct text_cursor right = *cursor;

	right.x = cursor->end - text_cursor_width(text);
	if (right.x < cursor->x)
		return;
	cursor->end = right.x;
	text_cursor_write(&right, text);
}

void text_cursor_fill(const struct text_cursor *cursor)
{
	use_style(cursor->style);
	for (int x = cursor->x; x < cursor->end; x++)
		mvaddch(cursor->y, x, ' ');
}
