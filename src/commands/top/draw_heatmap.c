// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Draws the heat map: time runs to the right, latency upwards, and denser cells have more exits. */
#include <curses.h>
#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/commands/top/draw.h"

enum {
	AXIS_WIDTH = 8,
	COLUMNS_PER_LABEL = 10,
};

_Static_assert(STYLE_HEAT + NR_SHADES - 1 == NR_STYLES, "each shade needs a style");

static void write_shade(struct text_cursor *cursor, uint32_t shade)
{
	static const char *const blocks[NR_SHADES] = { " ", "░", "▒", "▓", "█" };
	static const char *const letters[NR_SHADES] = { " ", ".", "o", "O", "#" };

	cursor->style = shade ? STYLE_HEAT + shade - 1 : STYLE_PLAIN;
	text_cursor_write(cursor, text_cursor_symbol(blocks[shade], letters[shade]));
	cursor->style = STYLE_PLAIN;
}

static void draw_legend(const struct heatmap *map, const char *noun, int y, uint64_t interval_ns)
{
	struct text_cursor cursor = text_cursor_at(y);
	bool has_unknown = false;

	text_cursor_printf(&cursor, "Heat map: %s in %s", noun, duration_format(interval_ns).text);
	for (uint32_t shade = 1; shade < NR_SHADES; shade++) {
		text_cursor_take(&cursor, 2);
		write_shade(&cursor, shade);
		text_cursor_printf(&cursor, " %" PRIu64 "+", map->shade_floors[shade]);
	}
	for (size_t column = 0; column < map->nr_columns; column++)
		has_unknown |= map->columns[column].is_unknown;
	text_cursor_write(&cursor, has_unknown ? "  ? not kept" : "");
}

static void draw_row(const struct heatmap *map, uint32_t row, int y)
{
	struct text_cursor cursor = text_cursor_at(y);

	text_cursor_printf(&cursor, "%*s %s", AXIS_WIDTH - 2,
			   duration_format(heatmap_row_low_ns(map, row)).text,
			   text_cursor_symbol("│", "|"));
	for (size_t column = 0; column < map->nr_columns; column++)
		write_shade(&cursor, heatmap_shade(map, column, row));
}

static void draw_axis(const struct heatmap *map, int y)
{
	struct text_cursor cursor = text_cursor_at(y);

	text_cursor_printf(&cursor, "%*s%s", AXIS_WIDTH - 1, "", text_cursor_symbol("└", "+"));
	for (size_t column = 0; column < map->nr_columns; column++) {
		if (map->columns[column].is_unknown)
			text_cursor_write(&cursor, "?");
		else if ((map->nr_columns - 1 - column) % COLUMNS_PER_LABEL)
			text_cursor_write(&cursor, text_cursor_symbol("─", "-"));
		else
			text_cursor_write(&cursor, text_cursor_symbol("┬", "+"));
	}
}

/* Labels the time axis. Each label ends under its tick mark. */
static void draw_ages(int y, uint64_t interval_ns, const char *last_label)
{
	struct text_cursor cursor = text_cursor_at(y);
	char text[32];

	for (int age = 0; age < COLS - AXIS_WIDTH; age += COLUMNS_PER_LABEL) {
		const double seconds = (double)interval_ns / NSEC_PER_SEC * age;

		if (seconds < 1000)
			snprintf(text, sizeof(text), "-%.4gs", seconds);
		else
			snprintf(text, sizeof(text), "-%.0fm", seconds / 60);
		cursor.end = COLS - age;
		text_cursor_write_right(&cursor, age ? text : last_label);
	}
}

int draw_heatmap(const struct state *state, struct area area)
{
	const struct figures *figures = &state->figures;
	const uint64_t interval_ns = figures->measured.metadata.interval_ns;
	const int axis_y = area.top + area.height - 2;
	struct text_cursor cursor = text_cursor_at(axis_y - 1);
	const struct table_spec *spec = &state->spec;
	const char *noun = event_noun(state->table.event);
	struct heatmap map;
	const int err = heatmap_init(&map, (size_t)(COLS - AXIS_WIDTH));

	if (err)
		return err;
	figures_plot(figures, spec->event, &spec->focus, table_omits_idle(spec), &map);
	heatmap_fit(&map, (uint32_t)area.height - 3);

	draw_legend(&map, noun, area.top, interval_ns);
	for (uint32_t row = 0; row < map.nr_rows; row++)
		draw_row(&map, row, axis_y - 1 - (int)row);
	if (!map.nr_rows)
		text_cursor_printf(&cursor, "%*sNo %s on record.", AXIS_WIDTH, "", noun);
	draw_axis(&map, axis_y);
	draw_ages(axis_y + 1, interval_ns, figures->browser ? "shown" : "latest");
	heatmap_free(&map);
	return 0;
}
