// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Heat maps for a terminal. Shades are characters, so that they survive a paste. */
#include <inttypes.h>
#include <string.h>

#include "src/base/number.h"
#include "src/commands/report/timeline.h"
#include "src/output/terminal.h"

enum { TICK_SPACING = 16 };

static const char *const *choose_glyphs(void)
{
	static const char *const blocks[NR_SHADES] = { " ", "\u2591", "\u2592", "\u2593",
						       "\u2588" };
	static const char *const ascii[NR_SHADES] = { " ", ".", "o", "O", "#" };

	return terminal_choose_locale() ? blocks : ascii;
}

static void print_rows(FILE *stream, const struct heatmap *map, const char *const *glyphs)
{
	for (uint32_t row = map->nr_rows; row--;) {
		fprintf(stream, "%*s |", LABEL_WIDTH - 2,
			duration_format(heatmap_row_low_ns(map, row)).text);
		for (size_t column = 0; column < map->nr_columns; column++)
			fputs(glyphs[heatmap_shade(map, column, row)], stream);
		fputc('\n', stream);
	}
}

/* Returns whether any column has no data. */
static bool print_axis(FILE *stream, const struct timeline *timeline, const struct heatmap *map)
{
	bool has_gaps = false;

	fprintf(stream, "%*s", LABEL_WIDTH, "");
	for (size_t column = 0; column < map->nr_columns; column++) {
		has_gaps |= map->columns[column].is_unknown;
		fputc(map->columns[column].is_unknown ? '?' :
		      column % TICK_SPACING	      ? '-' :
							'+',
		      stream);
	}
	fputc('\n', stream);
	for (size_t column = 0, used = 0; column < map->nr_columns; column += TICK_SPACING) {
		const struct caption time = timeline_label(timeline, column);

		if (column && column + strlen(time.text) > map->nr_columns)
			break;
		used += (size_t)fprintf(stream, "%*s%s", (int)(LABEL_WIDTH + column - used), "",
					time.text);
	}
	fputc('\n', stream);
	return has_gaps;
}

static void print_picture(FILE *stream, const struct timeline *timeline,
			  const struct picture *picture, const char *const *glyphs)
{
	const struct heatmap *map = &picture->map;
	bool has_gaps;

	fprintf(stream, "%s\n\n", picture_title(timeline, picture).text);
	if (!map->nr_rows)
		return;
	print_rows(stream, map, glyphs);
	has_gaps = print_axis(stream, timeline, map);
	fprintf(stream, "\n%*sSamples in a cell:", LABEL_WIDTH, "");
	for (uint32_t shade = 1; shade < NR_SHADES; shade++)
		fprintf(stream, "  %s %" PRIu64 "+", glyphs[shade], map->shade_floors[shade]);
	fputs(has_gaps ? "  ? not recorded\n" : "\n", stream);
}

void timeline_print_text(FILE *stream, const struct timeline *timeline)
{
	const char *const *glyphs = choose_glyphs();

	for (size_t i = 0; i < timeline->nr_events; i++) {
		if (i)
			fputc('\n', stream);
		print_picture(stream, timeline, &timeline->pictures[i], glyphs);
	}
}
