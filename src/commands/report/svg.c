// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Heat maps as one SVG. All of its text is our own, so nothing needs escaping. */
#include <inttypes.h>

#include "src/base/number.h"
#include "src/commands/report/timeline.h"

enum {
	LEFT = 70,
	TOP = 36,
	PLOT_WIDTH = 4 * SVG_COLUMNS,
	ROW_HEIGHT = 10,
	PLOT_HEIGHT = ROW_HEIGHT * SVG_ROWS,
	WIDTH = LEFT + PLOT_WIDTH + 40,
	HEIGHT = TOP + PLOT_HEIGHT + 64,
	NR_TICKS = 8,
	LEGEND_SPACING = 110,
};

/* One hue from light to dark, which also works in grey and for the colour-blind. */
static const char *const colours[NR_SHADES] = { "white", "#fdc692", "#f98a3c", "#cf4a07",
						"#6e2204" };

#define UNKNOWN_COLOUR "#ddd"

static void print_cells(FILE *stream, const struct picture *picture, size_t column)
{
	const struct heatmap *map = picture->map;
	const double width = (double)PLOT_WIDTH / (double)map->nr_columns;
	const double x = LEFT + (double)column * width;

	if (map->columns[column].is_unknown)
		fprintf(stream,
			"<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='" UNKNOWN_COLOUR
			"'><title>not recorded</title></rect>\n",
			x, TOP, width, PLOT_HEIGHT);
	for (uint32_t row = 0; row < map->nr_rows; row++) {
		if (!heatmap_shade(map, column, row))
			continue;
		fprintf(stream, "<rect x='%.2f' y='%u' width='%.2f' height='%d' fill='%s'>", x,
			TOP + PLOT_HEIGHT - (row + 1) * ROW_HEIGHT, width, ROW_HEIGHT,
			colours[heatmap_shade(map, column, row)]);
		fprintf(stream, "<title>%s, from %s: %.0f samples</title></rect>\n",
			picture_time(picture, column).text,
			duration_format(heatmap_row_low_ns(map, row)).text,
			heatmap_samples(map, column, row));
	}
}

static void print_axes(FILE *stream, const struct picture *picture)
{
	const struct heatmap *map = picture->map;

	fprintf(stream, "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#888'/>\n",
		LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT);
	for (uint32_t row = 0; row < map->nr_rows; row += 2)
		fprintf(stream, "<text x='%d' y='%u' text-anchor='end'>%s</text>\n", LEFT - 6,
			TOP + PLOT_HEIGHT + 4 - row * ROW_HEIGHT,
			duration_format(heatmap_row_low_ns(map, row)).text);
	for (size_t column = 0; column < map->nr_columns;
	     column += howmany(map->nr_columns, NR_TICKS)) {
		const size_t x = LEFT + column * PLOT_WIDTH / map->nr_columns;

		fprintf(stream, "<path d='M%zu %dv5' stroke='#888'/>", x, TOP + PLOT_HEIGHT);
		fprintf(stream, "<text x='%zu' y='%d' text-anchor='middle'>%s</text>\n", x,
			TOP + PLOT_HEIGHT + 20, picture_time(picture, column).text);
	}
}

static void print_legend(FILE *stream, const struct heatmap *map)
{
	const int y = TOP + PLOT_HEIGHT + 46;

	fprintf(stream, "<text x='%d' y='%d'>Samples in a cell:</text>\n", LEFT, y);
	for (int shade = 1; shade < NR_SHADES; shade++) {
		const int x = LEFT + 20 + shade * LEGEND_SPACING;

		fprintf(stream, "<rect x='%d' y='%d' width='12' height='12' fill='%s'/>", x, y - 10,
			colours[shade]);
		fprintf(stream, "<text x='%d' y='%d'>%" PRIu64 "+</text>\n", x + 16, y,
			map->shade_floors[shade]);
	}
}

void pictures_print_svg(FILE *stream, const struct picture *pictures, size_t nr_pictures)
{
	fprintf(stream,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' font-family='sans-serif' font-size='12' shape-rendering='crispEdges'>\n"
		"<rect width='100%%' height='100%%' fill='%s'/>\n",
		WIDTH, nr_pictures * HEIGHT, colours[0]);
	for (size_t i = 0; i < nr_pictures; i++) {
		fprintf(stream, "<g transform='translate(0 %zu)'>\n", i * HEIGHT);
		fprintf(stream, "<text x='%d' y='%d' font-size='15'>%s</text>\n", LEFT, TOP - 12,
			picture_title(&pictures[i]).text);
		for (size_t column = 0; column < pictures[i].map->nr_columns; column++)
			print_cells(stream, &pictures[i], column);
		print_axes(stream, &pictures[i]);
		print_legend(stream, pictures[i].map);
		fputs("</g>\n", stream);
	}
	fputs("</svg>\n", stream);
}
