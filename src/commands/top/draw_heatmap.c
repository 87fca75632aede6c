// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Time runs to the right and latency upwards. The more exits a cell has, the denser it is. */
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

static void write_shade(struct pen *pen, uint32_t shade)
{
	static const char *const blocks[NR_SHADES] = { " ", "░", "▒", "▓", "█" };
	static const char *const letters[NR_SHADES] = { " ", ".", "o", "O", "#" };

	pen->style = shade ? STYLE_HEAT + shade - 1 : STYLE_PLAIN;
	pen_write(pen, pen_symbol(blocks[shade], letters[shade]));
	pen->style = STYLE_PLAIN;
}

static void draw_legend(const struct heatmap *map, const char *noun, int y, uint64_t interval_ns)
{
	struct pen pen = pen_at(y);
	bool has_unknown = false;

	pen_printf(&pen, "Heat map: %s in %s", noun, duration_format(interval_ns).text);
	for (uint32_t shade = 1; shade < NR_SHADES; shade++) {
		pen_take(&pen, 2);
		write_shade(&pen, shade);
		pen_printf(&pen, " %" PRIu64 "+", map->shade_floors[shade]);
	}
	for (size_t column = 0; column < map->nr_columns; column++)
		has_unknown |= map->columns[column].is_unknown;
	pen_write(&pen, has_unknown ? "  ? not kept" : "");
}

static void draw_row(const struct heatmap *map, uint32_t row, int y)
{
	struct pen pen = pen_at(y);

	pen_printf(&pen, "%*s %s", AXIS_WIDTH - 2,
		   duration_format(heatmap_row_low_ns(map, row)).text, pen_symbol("│", "|"));
	for (size_t column = 0; column < map->nr_columns; column++)
		write_shade(&pen, heatmap_shade(map, column, row));
}

static void draw_axis(const struct heatmap *map, int y)
{
	struct pen pen = pen_at(y);

	pen_printf(&pen, "%*s%s", AXIS_WIDTH - 1, "", pen_symbol("└", "+"));
	for (size_t column = 0; column < map->nr_columns; column++) {
		if (map->columns[column].is_unknown)
			pen_write(&pen, "?");
		else if ((map->nr_columns - 1 - column) % COLUMNS_PER_LABEL)
			pen_write(&pen, pen_symbol("─", "-"));
		else
			pen_write(&pen, pen_symbol("┬", "+"));
	}
}

/* Each ends under its mark on the axis. */
static void draw_ages(int y, uint64_t interval_ns)
{
	struct pen pen = pen_at(y);
	char text[32] = "latest";

	for (int age = 0; age < COLS - AXIS_WIDTH; age += COLUMNS_PER_LABEL) {
		const double seconds = (double)interval_ns / NSEC_PER_SEC * age;

		if (age && seconds < 1000)
			snprintf(text, sizeof(text), "-%.4gs", seconds);
		else if (age)
			snprintf(text, sizeof(text), "-%.0fm", seconds / 60);
		pen.end = COLS - age;
		pen_write_right(&pen, text);
	}
}

int draw_heatmap(const struct state *state, struct area area, uint64_t interval_ns)
{
	const int axis_y = area.top + area.height - 2;
	struct pen pen = pen_at(axis_y - 1);
	const struct table_spec *spec = &state->spec;
	const char *noun = event_noun(state->table.event);
	struct heatmap map;
	const int err = heatmap_init(&map, (size_t)(COLS - AXIS_WIDTH));

	if (err)
		return err;
	figures_plot(&state->figures, spec->event, &spec->focus, table_omits_idle(spec), &map);
	heatmap_fit(&map, (uint32_t)area.height - 3);

	draw_legend(&map, noun, area.top, interval_ns);
	for (uint32_t row = 0; row < map.nr_rows; row++)
		draw_row(&map, row, axis_y - 1 - (int)row);
	if (!map.nr_rows)
		pen_printf(&pen, "%*sNo %s on record.", AXIS_WIDTH, "", noun);
	draw_axis(&map, axis_y);
	draw_ages(axis_y + 1, interval_ns);
	heatmap_free(&map);
	return 0;
}
