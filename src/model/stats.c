// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/stats.h"

#include <math.h>

#include "src/base/number.h"

#define PERCENTILE(field, label, per_mille) { label, field, per_mille },
const struct percentile percentiles[NR_PERCENTILES] = { PERCENTILES(PERCENTILE) };

#define PART_NAME(part, word, heading) { part, word, word "_ns", heading },
const struct part_name part_names[NR_PARTS] = { BREAKDOWN_PARTS(PART_NAME) };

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
	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		stats->parts_ns[part] += more->parts_ns[part];
	return 0;
}

bool stats_are_empty(const struct stats *stats)
{
	unsigned __int128 any = stats->samples | stats->total_ns | stats->squares;

	for (size_t part = 0; !any && part < NR_STORED_PARTS; part++)
		any = stats->parts_ns[part];
	return !any;
}

struct breakdown_sums stats_breakdown(const struct stats *stats)
{
	struct breakdown_sums breakdown = { .ns[PART_KVM] = stats->total_ns };

	for (size_t part = 0; part < NR_STORED_PARTS; part++) {
		breakdown.ns[part] = MIN(stats->parts_ns[part], breakdown.ns[PART_KVM]);
		breakdown.ns[PART_KVM] -= breakdown.ns[part];
	}
	return breakdown;
}

double stats_mean_ns(const struct stats *stats)
{
	if (!stats->samples)
		return 0;
	return CLAMP((double)stats->total_ns / (double)stats->samples, (double)stats->min_ns,
		     (double)stats->max_ns);
}

/*
 * The sum of the squared distances from the mean: squares - total^2 / n. It subtracts integers, as
 * in floating point the two sides can agree in every digit. The total's square can pass 128 bits,
 * but with total = whole * n + rest, total^2 / n = whole * (total + rest) + rest^2 / n.
 */
static double spread_of(const struct stats *stats)
{
	const uint64_t n = stats->samples;
	const unsigned __int128 whole = stats->total_ns / n;
	const unsigned __int128 rest = stats->total_ns % n;
	const unsigned __int128 quotient = whole * (stats->total_ns + rest) + rest * rest / n;

	return (double)(__int128)(stats->squares - quotient) -
	       (double)(rest * rest % n) / (double)n;
}

double stats_deviation_ns(const struct stats *stats)
{
	const double samples = (double)stats->samples;
	const double mean = stats_mean_ns(stats);
	double spread;
	double widest;

	if (stats->samples < 2)
		return 0;

	spread = spread_of(stats);
	/* The variance is greatest when every sample is at the minimum or at the maximum. */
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

static uint64_t middle_ns(const struct stats *stats, uint32_t bucket)
{
	const uint64_t low_ns = MAX(bucket_low_ns(bucket), stats->min_ns);
	const uint64_t high_ns = MIN(bucket_high_ns(bucket), stats->max_ns);

	return low_ns + (high_ns - low_ns) / 2;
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

		passed += bin.samples;
		if (passed >= rank)
			return middle_ns(stats, bin.bucket);
	}
	return stats->max_ns;
}
