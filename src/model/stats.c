// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/stats.h"

#include <math.h>
#include <sys/param.h>

const struct percentile percentiles[NR_PERCENTILES] = {
	{ "p50", "p50_ns", 500 },
	{ "p90", "p90_ns", 900 },
	{ "p99", "p99_ns", 990 },
	{ "p99.9", "p999_ns", 999 },
};

#define CLAMP(value, low, high) MIN(MAX(value, low), high)

void stats_free(struct stats *stats)
{
	histogram_free(&stats->histogram);
	*stats = (struct stats){};
}

int stats_add(struct stats *stats, const struct stats *more)
{
	int err = histogram_add(&stats->histogram, more->histogram.bins, more->histogram.nr_bins);

	if (err)
		return err;
	if (more->samples) {
		stats->min_ns = stats->samples ? MIN(stats->min_ns, more->min_ns) : more->min_ns;
		stats->max_ns = MAX(stats->max_ns, more->max_ns);
	}
	stats->samples += more->samples;
	stats->total_ns += more->total_ns;
	stats->squares += more->squares;
	return 0;
}

static int subtract_buckets(struct stats *news, const struct tally *tally,
			    const struct histogram *seen)
{
	struct bin bins[NR_BUCKETS];
	size_t nr_bins = 0;
	size_t next = 0;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		/* In 32 bits, which undoes a wrap. */
		uint32_t samples = tally->buckets[bucket];

		if (next < seen->nr_bins && seen->bins[next].bucket == bucket)
			samples -= (uint32_t)seen->bins[next++].samples;
		if (samples)
			bins[nr_bins++] = (struct bin){ .bucket = bucket, .samples = samples };
		news->samples += samples;
	}
	return histogram_add(&news->histogram, bins, nr_bins);
}

static uint64_t clamp_to_bucket(uint64_t ns, uint32_t bucket)
{
	return CLAMP(ns, bucket_low_ns(bucket), bucket_high_ns(bucket) - 1);
}

/*
 * An exit that ends between the start of an epoch and the read is counted in that read, while its
 * extreme is also in the next one. The histogram has the last word.
 */
static void find_extremes(struct stats *news, const struct tally *tally, uint64_t epoch)
{
	const struct histogram *histogram = &news->histogram;
	uint64_t min_ns = UINT64_MAX;
	uint64_t max_ns = 0;

	if (tally->current.epoch >= epoch) {
		min_ns = tally->current.min_ns;
		max_ns = tally->current.max_ns;
	}
	if (tally->previous.epoch >= epoch) {
		min_ns = MIN(min_ns, tally->previous.min_ns);
		max_ns = MAX(max_ns, tally->previous.max_ns);
	}
	if (news->samples == 1 && bucket_of(news->total_ns) == histogram->bins[0].bucket)
		min_ns = max_ns = news->total_ns;
	news->max_ns = clamp_to_bucket(max_ns, histogram->bins[histogram->nr_bins - 1].bucket);
	news->min_ns = clamp_to_bucket(MIN(min_ns, news->max_ns), histogram->bins[0].bucket);
}

int stats_catch_up(struct stats *seen, const struct tally *tally, uint64_t epoch,
		   struct stats *news)
{
	const unsigned __int128 squares = (unsigned __int128)tally->squares_high << 64 |
					  tally->squares_low;
	int err = subtract_buckets(news, tally, &seen->histogram);

	if (err)
		return err;
	news->total_ns = tally->total_ns - seen->total_ns;
	news->squares = squares - seen->squares;
	if (news->histogram.nr_bins)
		find_extremes(news, tally, epoch);
	return stats_add(seen, news);
}

double stats_mean_ns(const struct stats *stats)
{
	if (!stats->samples)
		return 0;
	return CLAMP((double)stats->total_ns / (double)stats->samples, (double)stats->min_ns,
		     (double)stats->max_ns);
}

double stats_deviation_ns(const struct stats *stats)
{
	const unsigned __int128 total_squared = (unsigned __int128)stats->total_ns *
						stats->total_ns;
	const double samples = (double)stats->samples;
	const double mean = stats_mean_ns(stats);
	double spread;
	double widest;

	if (stats->samples < 2)
		return 0;

	/* Subtract as integers: in floating point, the two sides can agree in every digit. */
	spread = (double)(__int128)(stats->squares - total_squared / stats->samples) -
		 (double)(total_squared % stats->samples) / samples;
	/* No set spreads more than one that has only its minimum and its maximum. */
	widest = samples * ((double)stats->max_ns - mean) * (mean - (double)stats->min_ns);
	return sqrt(CLAMP(spread, 0, widest) / (samples - 1));
}

double stats_mean_error_percent(const struct stats *stats)
{
	const double mean = stats_mean_ns(stats);

	if (mean == 0)
		return 0;
	return 100 * stats_deviation_ns(stats) / sqrt((double)stats->samples) / mean;
}

uint64_t stats_percentile_ns(const struct stats *stats, uint32_t per_mille)
{
	const uint64_t rank = ((unsigned __int128)stats->samples * per_mille + 999) / 1000;
	uint64_t passed = 0;

	if (rank <= 1)
		return stats->min_ns;
	if (rank == stats->samples)
		return stats->max_ns;

	for (size_t i = 0; i < stats->histogram.nr_bins; i++) {
		const struct bin bin = stats->histogram.bins[i];
		const uint64_t low_ns = MAX(bucket_low_ns(bin.bucket), stats->min_ns);
		const uint64_t high_ns = MIN(bucket_high_ns(bin.bucket), stats->max_ns);

		passed += bin.samples;
		if (passed >= rank)
			return low_ns + (high_ns - low_ns) / 2;
	}
	return stats->max_ns;
}
