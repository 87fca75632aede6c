// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Heat maps as SVG: a file of their own, or inside the web page. */
#include <inttypes.h>
#include <math.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/commands/report/markup.h"
#include "src/commands/report/timeline.h"

enum {
	LEFT = 60,
	TOP = 62,
	PLOT_WIDTH = 4 * SVG_COLUMNS,
	PLOT_HEIGHT = 260,
	BOTTOM = TOP + PLOT_HEIGHT,
	WIDTH = LEFT + PLOT_WIDTH + 40,
	HEIGHT = BOTTOM + 60,
	STOPS_HEIGHT = 7,
	MAX_TIME_TICKS = 10,
	LEGEND_SPACING = 100,
};

/* One hue from light to dark, which also works in grey and for the colour-blind. */
static const char *const colours[NR_SHADES] = { "white", "#fdc692", "#f98a3c", "#cf4a07",
						"#6e2204" };

#define UNKNOWN_FILL "fill='#888' fill-opacity='.3'"
#define STOPPED_FILL "fill='#2f7ed8'"

/* The map's rows from the lowest that has samples to the highest. */
struct plot {
	FILE *stream;
	const struct timeline *timeline;
	const struct picture *picture;
	uint32_t first_row;
	uint32_t end_row;
};

static bool is_row_empty(const struct heatmap *map, uint32_t row)
{
	for (size_t column = 0; column < map->nr_columns; column++)
		if (heatmap_shade(map, column, row))
			return false;
	return true;
}

static double x_of(const struct plot *plot, double column)
{
	return LEFT + column * PLOT_WIDTH / (double)plot->timeline->nr_columns;
}

static double y_of(const struct plot *plot, uint64_t ns)
{
	const double low = bucket_place(heatmap_row_low_ns(&plot->picture->map, plot->first_row));
	const double high = bucket_place(heatmap_row_low_ns(&plot->picture->map, plot->end_row));

	return BOTTOM - (bucket_place(ns) - low) / (high - low) * PLOT_HEIGHT;
}

static void open_rect(const struct plot *plot, size_t column, double top, double bottom)
{
	const long left = lround(x_of(plot, (double)column));

	/* In whole pixels, so that no seam shows between two cells. */
	fprintf(plot->stream, "<rect x='%ld' y='%ld' width='%ld' height='%ld'", left, lround(top),
		lround(x_of(plot, (double)column + 1)) - left, lround(bottom) - lround(top));
}

/* A page's style sheet finds each shade by its class. */
static void print_cells(const struct plot *plot, uint32_t shade)
{
	const struct heatmap *map = &plot->picture->map;

	fprintf(plot->stream, "<g class='shade%u' fill='%s'>\n", shade, colours[shade]);
	for (size_t column = 0; column < map->nr_columns; column++) {
		for (uint32_t row = plot->first_row; row < plot->end_row; row++) {
			if (heatmap_shade(map, column, row) != shade)
				continue;
			open_rect(plot, column, y_of(plot, heatmap_row_low_ns(map, row + 1)),
				  y_of(plot, heatmap_row_low_ns(map, row)));
			fprintf(plot->stream, "><title>%s, from %s: %.0f samples</title></rect>\n",
				timeline_label(plot->timeline, column).text,
				duration_format(heatmap_row_low_ns(map, row)).text,
				heatmap_samples(map, column, row));
		}
	}
	fputs("</g>\n", plot->stream);
}

static int print_key(FILE *stream, int x, const char *attributes, const char *text)
{
	fprintf(stream,
		"<rect x='%d' y='%d' width='12' height='12' %s/><text x='%d' y='%d'>%s</text>\n", x,
		BOTTOM + 34, attributes, x + 16, BOTTOM + 44, text);
	return x + LEGEND_SPACING;
}

/* A column without cells may not have been recorded, or its VM may have stood still. */
static void print_marks_and_legend(const struct plot *plot)
{
	const struct heatmap *map = &plot->picture->map;
	FILE *stream = plot->stream;
	bool has_stops = false;
	bool has_gaps = false;
	int x = LEFT + 125;

	for (size_t column = 0; column < map->nr_columns; column++) {
		const uint64_t stopped_ns = (uint64_t)map->columns[column].stopped_ns;

		if (map->columns[column].is_unknown) {
			open_rect(plot, column, TOP, BOTTOM);
			fputs(" " UNKNOWN_FILL "><title>not recorded</title></rect>\n", stream);
			has_gaps = true;
		} else if (stopped_ns) {
			open_rect(plot, column, TOP - STOPS_HEIGHT - 2, TOP - 2);
			fprintf(stream,
				" " STOPPED_FILL
				"><title>%s: paused or throttled for %s</title></rect>\n",
				timeline_label(plot->timeline, column).text,
				span_format(stopped_ns).text);
			has_stops = true;
		}
	}
	fprintf(stream, "<text x='%d' y='%d'>%s</text>\n", LEFT, BOTTOM + 44,
		map->nr_rows ? "Samples in a cell:" : "No samples.");
	for (int shade = 1; map->nr_rows && shade < NR_SHADES; shade++) {
		char attributes[48];
		char text[24];

		snprintf(attributes, sizeof(attributes), "class='shade%d' fill='%s'", shade,
			 colours[shade]);
		snprintf(text, sizeof(text), "%" PRIu64 "+", map->shade_floors[shade]);
		x = print_key(stream, x, attributes, text);
	}
	if (has_gaps)
		x = print_key(stream, x, UNKNOWN_FILL, "not recorded") + 20;
	if (has_stops)
		print_key(stream, x, STOPPED_FILL, "paused or throttled");
}

static void print_latency_axis(const struct plot *plot)
{
	const uint64_t low_ns = heatmap_row_low_ns(&plot->picture->map, plot->first_row);
	const uint64_t high_ns = heatmap_row_low_ns(&plot->picture->map, plot->end_row);
	const bool is_fine = high_ns / MAX(low_ns, 1) < 5000;
	uint64_t ns = next_round_ns(low_ns - MIN(low_ns, 1), is_fine);

	/* A range without a round latency gets its lower bound. */
	for (ns = ns > high_ns ? low_ns : ns; ns <= high_ns; ns = next_round_ns(ns, is_fine))
		fprintf(plot->stream,
			"<path d='M%d %.1fh5' stroke='#888'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
			LEFT - 5, y_of(plot, ns), LEFT - 8, y_of(plot, ns) + 4,
			round_duration_format(ns).text);
}

static uint64_t tick_step_ns(uint64_t span_ns)
{
	static const uint32_t seconds[] = { 1,	 2,   5,    10,	  15,	30,    60,    120,  300,
					    600, 900, 1800, 3600, 7200, 10800, 21600, 43200 };
	const uint64_t least_ns = span_ns / MAX_TIME_TICKS;

	if (least_ns < NSEC_PER_SEC / 2)
		return next_round_ns(least_ns, true);
	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++)
		if (seconds[i] * NSEC_PER_SEC > least_ns)
			return seconds[i] * NSEC_PER_SEC;
	return (least_ns / NSEC_PER_DAY + 1) * NSEC_PER_DAY;
}

static void print_time_axis(const struct plot *plot)
{
	const struct timeline *timeline = plot->timeline;
	const uint64_t span_ns = timeline->nr_columns * timeline->column_ns;
	const uint64_t step_ns = tick_step_ns(span_ns);
	const bool shows_dates = timeline_shows_dates(timeline);
	const uint64_t since_midnight_ns = timeline->start_ns -
					   timestamp_on_day(0, timeline->start_ns, 0);
	const char *format = step_ns < 60 * NSEC_PER_SEC ? TIME_OF_DAY :
			     span_ns <= NSEC_PER_DAY	 ? "%H:%M" :
							   "%m-%d %H:%M";

	for (uint64_t ns = shows_dates ? (step_ns - since_midnight_ns % step_ns) % step_ns : 0;
	     ns <= span_ns; ns += step_ns) {
		const double x = x_of(plot, (double)ns / (double)timeline->column_ns);

		fprintf(plot->stream,
			"<path d='M%.1f %dv5' stroke='#888'/><text x='%.1f' y='%d' text-anchor='middle'>",
			x, BOTTOM, x, BOTTOM + 19);
		if (shows_dates)
			fputs(timestamp_local(timeline->start_ns + ns, format,
					      (step_ns < NSEC_PER_SEC) +
						      2 * (step_ns < NSEC_PER_SEC / 10))
				      .text,
			      plot->stream);
		else
			fprintf(plot->stream, ns ? "+%s" : "0", round_duration_format(ns).text);
		fputs("</text>\n", plot->stream);
	}
}

/* "web-1 (pid 4711) on host-1; reasons: all but halts; times are in CET (+0100)" */
static void print_subject(const struct plot *plot)
{
	const struct timeline *timeline = plot->timeline;
	struct vm *const *vms = plot->picture->vm ? &plot->picture->vm : timeline->vms;
	const size_t nr_vms = plot->picture->vm ? 1 : timeline->nr_vms;
	const char *host = nr_vms == 1 && *vms[0]->host ? vms[0]->host :
							  timeline->metadata->host.hostname;
	FILE *stream = plot->stream;

	for (size_t i = 0; i < MIN(nr_vms, MAX_TITLE_VMS); i++) {
		fputs(i ? ", " : "", stream);
		markup_print_text(stream, vms[i]->name);
		fprintf(stream, " (pid %d)", vms[i]->pid);
	}
	fputs(!nr_vms ? "No VM" : nr_vms > MAX_TITLE_VMS ? " and more" : "", stream);
	fputs(*host ? " on " : "", stream);
	markup_print_text(stream, host);
	markup_print_filters(stream, timeline->metadata, timeline->selection);
	if (!timeline->metadata->counts_from_boot) {
		fputs("; times are in ", stream);
		markup_print_text(stream, timestamp_local(timeline->start_ns, "%Z (%z)", 0).text);
	}
}

static void print_picture(FILE *stream, const struct timeline *timeline,
			  const struct picture *picture)
{
	const struct heatmap *map = &picture->map;
	struct plot plot = { stream, timeline, picture, 0, map->nr_rows };

	while (plot.end_row && is_row_empty(map, plot.end_row - 1))
		plot.end_row--;
	while (plot.first_row < plot.end_row && is_row_empty(map, plot.first_row))
		plot.first_row++;
	fprintf(stream, "<text x='%d' y='22' font-size='15'>%s</text>\n<text x='%d' y='42'>", LEFT,
		picture_title(timeline, picture).text, LEFT);
	print_subject(&plot);
	fputs("</text>\n", stream);
	for (uint32_t shade = 1; shade < NR_SHADES; shade++)
		print_cells(&plot, shade);
	print_marks_and_legend(&plot);
	fprintf(stream, "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#888'/>\n",
		LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT);
	if (plot.end_row)
		print_latency_axis(&plot);
	print_time_axis(&plot);
}

#define COMMON_ATTRIBUTES "font-family='sans-serif' font-size='12' shape-rendering='crispEdges'"

void timeline_print_svg(FILE *stream, const struct timeline *timeline)
{
	fprintf(stream,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' " COMMON_ATTRIBUTES
		">\n<rect width='100%%' height='100%%' fill='%s'/>\n",
		WIDTH, timeline->nr_events * HEIGHT, colours[0]);
	for (size_t i = 0; i < timeline->nr_events; i++) {
		fprintf(stream, "<g transform='translate(0 %zu)'>\n", i * HEIGHT);
		print_picture(stream, timeline, &timeline->pictures[i]);
		fputs("</g>\n", stream);
	}
	fputs("</svg>\n", stream);
}

void picture_print_inline(FILE *stream, const struct timeline *timeline,
			  const struct picture *picture)
{
	if (timeline->nr_columns < 2)
		return;
	fprintf(stream,
		"<svg class='heatmap' viewBox='0 0 %d %d' fill='currentColor' " COMMON_ATTRIBUTES
		">\n",
		WIDTH, HEIGHT);
	print_picture(stream, timeline, picture);
	fputs("</svg>\n", stream);
}
