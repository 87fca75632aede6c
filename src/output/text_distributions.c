// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* --histogram on a terminal: two lines for each reason, on one logarithmic scale of latency. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "src/base/number.h"
#include "src/base/text.h"
#include "src/output/terminal.h"
#include "src/output/text.h"

enum {
	MIN_P99_SAMPLES = 100,
	MAX_NAME_WIDTH = 20,
	MIN_CELLS = 24,
	MAX_CELLS = 120,
	LABEL_WIDTH = 12, /* that of "^p99 1.23ms", and a blank */
	NR_HEIGHTS = 8,
};

struct scale {
	double low_ns;
	double high_ns;
	int left; /* the columns before the first cell */
	int nr_cells;
	/* The terminal's: */
	int width;
	bool has_utf8;
};

static bool is_charted(const struct line *line)
{
	return line->stats->samples >= MIN_CHARTED_SAMPLES;
}

/* From 0 to nr_cells. */
static double place_of(const struct scale *scale, double ns)
{
	return log(CLAMP(ns, scale->low_ns, scale->high_ns) / scale->low_ns) /
	       log(scale->high_ns / scale->low_ns) * scale->nr_cells;
}

static int cell_of(const struct scale *scale, double ns)
{
	return MIN((int)place_of(scale, ns), scale->nr_cells - 1);
}

/* It spans at least a factor of 10, so that it has a few ticks. high_ns is 0 for no chart. */
static struct scale scale_of(const struct group *group)
{
	struct scale scale = { .low_ns = INFINITY,
			       .width = terminal_width(),
			       .has_utf8 = terminal_choose_locale() };
	double margin;

	for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
	     line++) {
		if (!is_charted(line))
			continue;
		scale.low_ns = MIN(scale.low_ns, (double)MAX(line->stats->min_ns, 1));
		scale.high_ns = MAX(scale.high_ns, (double)MAX(line->stats->max_ns, 1));
		scale.left = MAX(scale.left, text_width(reason_label(&line->reason).text));
	}
	margin = scale.high_ns > 0 ? MAX(sqrt(10 * scale.low_ns / scale.high_ns), 1.05) : 1;
	scale.low_ns /= margin;
	scale.high_ns *= margin;
	scale.left = CLAMP(scale.left, LABEL_WIDTH - 2, MAX_NAME_WIDTH) + 2;
	scale.nr_cells = CLAMP(scale.width - scale.left - 1, MIN_CELLS, MAX_CELLS);
	return scale;
}

/* Ticks at 1, 2 and 5 times a power of ten, or only at the powers if the others have no room. */
static void print_axis(FILE *stream, const struct scale *scale)
{
	const bool is_fine = scale->nr_cells / log10(scale->high_ns / scale->low_ns) >= 24;
	const double last_ns = MIN(scale->high_ns, (double)(UINT64_MAX / 20));
	int column = 0;

	for (uint64_t ns = 1; (double)ns <= last_ns; ns = next_round_ns(ns, is_fine)) {
		const struct duration_text label = round_duration_format(ns);
		const int start = scale->left + cell_of(scale, (double)ns);

		if ((double)ns >= scale->low_ns && start > column &&
		    start + 1 + (int)strlen(label.text) <= scale->width)
			column += fprintf(stream, "%*s|%s", start - column, "", label.text);
	}
	fputc('\n', stream);
}

/*
 * Shares out each bucket among the cells that it overlaps. Otherwise some cells would get two
 * buckets and their neighbours one, which would look like peaks.
 */
static void fill_cells(double cells[MAX_CELLS], const struct scale *scale,
		       const struct stats *stats)
{
	const double min_ns = (double)stats->min_ns;
	const double max_ns = (double)stats->max_ns;

	for (size_t i = 0; i < stats->histogram.nr_bins; i++) {
		const struct bin bin = stats->histogram.bins[i];
		const double low_ns = CLAMP((double)bucket_low_ns(bin.bucket), min_ns, max_ns);
		const double high_ns = CLAMP((double)bucket_high_ns(bin.bucket), min_ns, max_ns);
		const double from = place_of(scale, low_ns);
		const double to = place_of(scale, high_ns);

		if (cell_of(scale, low_ns) == cell_of(scale, high_ns)) {
			cells[cell_of(scale, low_ns)] += (double)bin.samples;
			continue;
		}
		for (int cell = cell_of(scale, low_ns); cell <= cell_of(scale, high_ns); cell++)
			cells[cell] += (double)bin.samples * (MIN(to, cell + 1) - MAX(from, cell)) /
				       (to - from);
	}
}

static void print_bars(FILE *stream, const struct scale *scale, const struct line *line)
{
	static const char *const blocks[1 + NR_HEIGHTS] = { " ",      "\u2581", "\u2582",
							    "\u2583", "\u2584", "\u2585",
							    "\u2586", "\u2587", "\u2588" };
	static const char *const ascii[1 + NR_HEIGHTS] = { " ", ".", ":", "-", "=",
							   "+", "*", "%", "#" };
	const char *const *glyphs = scale->has_utf8 ? blocks : ascii;
	struct reason_label name = reason_label(&line->reason);
	double cells[MAX_CELLS] = {};
	double tallest = 1;
	int end = 0;

	fill_cells(cells, scale, line->stats);
	for (int i = 0; i < scale->nr_cells; i++) {
		tallest = MAX(tallest, cells[i]);
		end = cells[i] > 0 ? i + 1 : end;
	}
	text_shorten(name.text, scale->left - 2);
	text_print_right(stream, scale->left - 2, name.text);
	fputs("  ", stream);
	/* Rounded up, so that a lone outlier shows. */
	for (int i = 0; i < end; i++)
		fputs(glyphs[(int)ceil(cells[i] / tallest * NR_HEIGHTS)], stream);
	fputc('\n', stream);
}

/* The median's label goes left of its mark, and the tail's right of its own where that has room. */
static void print_marks(FILE *stream, const struct scale *scale, const struct stats *stats)
{
	const bool has_p99 = stats->samples >= MIN_P99_SAMPLES;
	const uint64_t median_ns = stats_percentile_ns(stats, 500);
	const uint64_t tail_ns = stats_percentile_ns(stats, has_p99 ? 990 : 900);
	const int median = scale->left + cell_of(scale, (double)median_ns);
	const int tail = scale->left + cell_of(scale, (double)tail_ns);
	char median_label[2 * sizeof(struct duration_text)];
	char tail_label[2 * sizeof(struct duration_text)];
	int tail_width;

	sprintf(median_label, "p50 %s", duration_format(median_ns).text);
	tail_width = sprintf(tail_label, "%s %s", has_p99 ? "p99" : "p90",
			     duration_format(tail_ns).text);
	if (tail + 1 + tail_width <= scale->width)
		fprintf(stream, "%*s^%*s%s\n", median, median_label, tail - median,
			tail > median ? "^" : "", tail_label);
	else if (tail - median > tail_width + 1)
		fprintf(stream, "%*s^%*s^\n", median, median_label, tail - median - 1, tail_label);
	else
		fprintf(stream, "%*s, %s^%*s\n", median - tail_width - 2, median_label, tail_label,
			tail - median, tail > median ? "^" : "");
}

void distributions_print(FILE *stream, const struct group *group)
{
	const struct line *end = group->lines + group->nr_lines;
	const struct scale scale = scale_of(group);
	size_t nr_uncharted = 0;

	if (scale.high_ns > 0)
		print_axis(stream, &scale);
	for (const struct line *line = group->lines; line < end; line++) {
		if (!is_charted(line))
			continue;
		print_bars(stream, &scale, line);
		print_marks(stream, &scale, line->stats);
	}
	for (const struct line *line = group->lines; line < end; line++)
		if (!is_charted(line))
			fprintf(stream, nr_uncharted++ ? ", %s" : "Too few samples to chart: %s",
				reason_label(&line->reason).text);
	fputs(nr_uncharted ? ".\n\n" : "\n", stream);
}
