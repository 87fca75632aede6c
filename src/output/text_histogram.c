// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints a latency histogram as a bar chart in text. */
#include "src/output/text.h"

#include <inttypes.h>
#include <sys/param.h>

#include "src/base/number.h"

enum {
	/* While there are more bars than this, merge buckets, up to one octave for each bar. */
	MAX_BARS = 16,
	BAR_WIDTH = 40,
};

struct chart {
	uint32_t buckets_per_bar;
	uint32_t nr_bars;
	uint64_t tallest;
	struct bin bars[NR_BUCKETS];
};

static void chart_fill(struct chart *chart, const struct histogram *histogram,
		       uint32_t buckets_per_bar)
{
	*chart = (struct chart){ .buckets_per_bar = buckets_per_bar };
	chart->nr_bars = (uint32_t)histogram_join(histogram, buckets_per_bar, chart->bars);
	for (size_t i = 0; i < chart->nr_bars; i++)
		chart->tallest = MAX(chart->tallest, chart->bars[i].samples);
}

static void print_bar(FILE *stream, const struct chart *chart, uint32_t bar, uint64_t all_samples)
{
	const uint32_t first_bucket = chart->bars[bar].bucket;
	const uint64_t high_ns = bucket_high_ns(first_bucket + chart->buckets_per_bar - 1);
	const uint64_t samples = chart->bars[bar].samples;
	/* Rounded up, so that a lone outlier shows. */
	const uint64_t length = howmany(samples * BAR_WIDTH, chart->tallest);

	fprintf(stream, "%8s - %-6s %10" PRIu64 " %7.2f%% |",
		duration_format(bucket_low_ns(first_bucket)).text,
		high_ns == UINT64_MAX ? "" : duration_format(high_ns).text, samples,
		percent(samples, all_samples));
	for (uint64_t i = 0; i < BAR_WIDTH; i++)
		fputc(i < length ? '#' : ' ', stream);
	fputs("|\n", stream);
}

void chart_print(FILE *stream, const char *title, const struct stats *stats)
{
	struct chart chart;

	fprintf(stream, "%s: %" PRIu64 " sample%s", title, stats->samples,
		stats->samples == 1 ? "" : "s");
	for (size_t i = 0; i < NR_PERCENTILES; i++)
		fprintf(stream, ", %s %s", percentiles[i].label,
			duration_format(stats_percentile_ns(stats, percentiles[i].per_mille)).text);
	fputc('\n', stream);

	chart_fill(&chart, &stats->histogram, 1);
	while (chart.nr_bars > MAX_BARS && chart.buckets_per_bar < BUCKETS_PER_OCTAVE)
		chart_fill(&chart, &stats->histogram, 2 * chart.buckets_per_bar);

	for (uint32_t bar = 0; bar < chart.nr_bars; bar++) {
		if (bar &&
		    chart.bars[bar].bucket != chart.bars[bar - 1].bucket + chart.buckets_per_bar)
			fprintf(stream, "%11s\n", "...");
		print_bar(stream, &chart, bar, stats->samples);
	}
	fputc('\n', stream);
}
