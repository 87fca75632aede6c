// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The web page's tables, with their histograms, and its time budgets. */
#include "src/base/number.h"
#include "src/commands/report/markup.h"
#include "src/commands/report/page.h"
#include "src/output/columns.h"
#include "src/output/text.h"

enum {
	CHART_WIDTH = 240,
	CHART_HEIGHT = 22,
	MIN_CHART_BUCKETS = 4 * BUCKETS_PER_OCTAVE, /* so that a power of ten is on the axis */
	MIN_TICK_SPACING = 36,
};

/* The buckets that all the histograms of a table share. */
struct axis {
	uint32_t first;
	uint32_t end;
};

void page_print_cell(FILE *stream, double value, const char *text)
{
	fprintf(stream, "<td data-value='%.15g'>%s", value, text);
}

void page_print_budget_bar(FILE *stream, const struct time_budget *budget)
{
	fputs("<div class='budget'>", stream);
	for (size_t part = 0; part < NR_BUDGET_PARTS; part++) {
		const double share = percent(budget->ns[part], budget->watched_ns);

		if (share >= 0.05)
			fprintf(stream,
				"<span class='part-%s' style='width:%.1f%%' title='%.1f%% %s'></span>",
				budget_names[part].word, share, share, budget_names[part].phrase);
	}
	fputs("</div>", stream);
}

void page_print_budget_key(FILE *stream, const struct time_budget *budget)
{
	fputs("<p class='key'>", stream);
	for (size_t part = 0; part < NR_BUDGET_PARTS; part++) {
		const double share = percent(budget->ns[part], budget->watched_ns);

		if (share >= 0.05)
			fprintf(stream, "<span><i class='part-%s'></i>%.1f%% %s</span> ",
				budget_names[part].word, share, budget_names[part].phrase);
	}
	fputs("</p>\n", stream);
}

static bool is_charted(const struct stats *stats)
{
	return stats->samples >= MIN_CHARTED_SAMPLES && stats->histogram.nr_bins;
}

/* It is empty if no line has a chart. */
static struct axis axis_of(const struct group *group)
{
	struct axis axis = { NR_BUCKETS, 0 };

	for (size_t i = 0; i < group->nr_lines; i++) {
		const struct histogram *histogram = &group->lines[i].stats->histogram;

		if (!is_charted(group->lines[i].stats))
			continue;
		axis.first = MIN(axis.first, (uint32_t)histogram->bins[0].bucket);
		axis.end = MAX(axis.end, histogram->bins[histogram->nr_bins - 1].bucket + 1U);
	}
	while (axis.end && axis.end - axis.first < MIN_CHART_BUCKETS) {
		axis.first -= axis.first > 0;
		axis.end += axis.end < NR_BUCKETS;
	}
	return axis;
}

static double x_of(struct axis axis, uint64_t ns)
{
	return (bucket_place(ns) - axis.first) * CHART_WIDTH / (axis.end - axis.first);
}

static void print_axis(FILE *stream, struct axis axis)
{
	double free_x = 0;

	fprintf(stream, "<svg class='histogram' width='%d' height='14'>", CHART_WIDTH);
	for (uint64_t ns = next_round_ns(bucket_low_ns(axis.first), false);
	     ns <= bucket_low_ns(axis.end); ns = next_round_ns(ns, false)) {
		if (x_of(axis, ns) < free_x)
			continue;
		fprintf(stream,
			"<path class='mark' d='M%.0f 12v5'/><text x='%.0f' y='9' text-anchor='middle'>%s</text>",
			x_of(axis, ns), x_of(axis, ns), round_duration_format(ns).text);
		free_x = x_of(axis, ns) + MIN_TICK_SPACING;
	}
	fputs("</svg>", stream);
}

/* A bar is at least 1 high, so that a lone outlier shows. The marks are p50 and p99. */
static void print_histogram(FILE *stream, struct axis axis, const struct stats *stats)
{
	const struct histogram *histogram = &stats->histogram;
	const uint64_t p50_ns = stats_percentile_ns(stats, 500);
	const uint64_t p99_ns = stats_percentile_ns(stats, 990);
	uint64_t tallest = 1;

	for (size_t i = 0; i < histogram->nr_bins; i++)
		tallest = MAX(tallest, (uint64_t)histogram->bins[i].samples);
	fprintf(stream,
		"<svg class='histogram' width='%d' height='%d'><title>The marks are p50, %s, and p99, %s</title><path transform='scale(%.3f 1)' d='",
		CHART_WIDTH, CHART_HEIGHT + 4, duration_format(p50_ns).text,
		duration_format(p99_ns).text, (double)CHART_WIDTH / (axis.end - axis.first));
	for (size_t i = 0; i < histogram->nr_bins; i++)
		fprintf(stream, "M%u %dv-%uh1V%dz", histogram->bins[i].bucket - axis.first,
			CHART_HEIGHT,
			(unsigned int)howmany((uint64_t)histogram->bins[i].samples * CHART_HEIGHT,
					      tallest),
			CHART_HEIGHT);
	fprintf(stream, "'/><path class='mark' d='M%.0f %dv4M%.0f %dv4'/></svg>",
		x_of(axis, p50_ns), CHART_HEIGHT, x_of(axis, p99_ns), CHART_HEIGHT);
}

/* The name's cell has the description. The histogram shows the rest of the distribution. */
static bool is_shown(const struct column *column, const struct output *output)
{
	if (column->condition == COLUMN_WITH_PERCENTILES)
		return output->shows_percentiles || column->argument == 500 ||
		       column->argument == 990;
	return column->style != AS_WORDS && column_is_in_text(column, output);
}

static void print_row(const struct output *output, const struct view *view,
		      const struct group *group, const struct line *line)
{
	const struct line_note note = line_note_of(view, group, line);
	FILE *stream = output->stream;

	fputs("<tr><td class='name'>", stream);
	markup_print_text(stream, reason_label(&line->reason).text);
	if (line->reason.description || *note.text) {
		fputs(" <small>", stream);
		markup_print_text(stream, *note.text ? note.text : line->reason.description);
		fputs("</small>", stream);
	}
	for (const struct column *column = columns; column < columns + nr_columns; column++) {
		if (is_shown(column, output)) {
			const struct short_cell cell = column_short_cell(column, group, line);

			page_print_cell(stream, cell.value, cell.text);
		}
	}
}

void page_print_table(const struct output *output, const struct view *view,
		      const struct group *group)
{
	const struct axis axis = axis_of(group);
	FILE *stream = output->stream;

	fprintf(stream,
		"<div class='scroll'><table><thead><tr><th class='name'><button>%s</button>",
		view->snapshot->event->heading);
	for (const struct column *column = columns; column < columns + nr_columns; column++)
		if (is_shown(column, output))
			fprintf(stream, "<th><button>%s</button>", column->heading);
	fputs("<th>", stream);
	if (axis.end)
		print_axis(stream, axis);
	fputs("<tbody>\n", stream);
	for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
	     line++) {
		print_row(output, view, group, line);
		fputs("<td>", stream);
		if (is_charted(line->stats))
			print_histogram(stream, axis, line->stats);
		fputc('\n', stream);
	}
	fputs("</table></div>\n", stream);
	if (group->nr_omitted)
		fprintf(stream, "<p class='faint'>%zu more rows are left out; raise --top.</p>\n",
			group->nr_omitted);
}
