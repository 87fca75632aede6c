// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/row_delta.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"

enum { BUCKETS_PER_CACHE_LINE = 64 / sizeof(uint32_t) };

/* Loads, without tearing, a counter that a vCPU may be writing. */
#define read_once(counter) __atomic_load_n(&(counter), __ATOMIC_RELAXED)

struct extremes {
	uint64_t min_ns;
	uint64_t max_ns;
};

void row_baseline_free(struct row_baseline *baseline)
{
	free(baseline->buckets);
	*baseline = (struct row_baseline){};
}

static struct extremes extremes_of(const struct row_counters *row)
{
	return (struct extremes){ read_once(row->min_ns), read_once(row->max_ns) };
}

/* A read between a sample's stores to min_ns and max_ns finds only one of them set. */
static bool extremes_are_set(struct extremes extremes)
{
	return extremes.min_ns != NO_MIN_NS || extremes.max_ns;
}

/*
 * The first sample after a read sets the extremes, so they show that the row has changed. A sample
 * that raced with that read may not have set them, or on a weakly ordered CPU may have stored them
 * before its counts. So a row that had extremes at the last read is read once more.
 */
bool row_may_have_changed(const struct row_baseline *baseline, const struct row_counters *row)
{
	return baseline->had_extremes || extremes_are_set(extremes_of(row));
}

void row_delta_prefetch(const struct row_baseline *baseline, const struct row_counters *row)
{
	for (size_t i = 0; i < baseline->nr_buckets; i += BUCKETS_PER_CACHE_LINE) {
		__builtin_prefetch(&row->buckets[baseline->first_bucket + i]);
		__builtin_prefetch(&baseline->buckets[i], true);
	}
	__builtin_prefetch(&row->parts);
}

/* Widens the baseline, by whole octaves, until it has the bucket of @ns. */
static int include_time(struct row_baseline *baseline, uint64_t ns)
{
	const size_t wanted = bucket_of(ns) & -BUCKETS_PER_OCTAVE;
	const size_t old_first = baseline->nr_buckets ? baseline->first_bucket : wanted;
	const size_t first = MIN(old_first, wanted);
	const size_t end = MAX(old_first + baseline->nr_buckets, wanted + BUCKETS_PER_OCTAVE);
	uint32_t *buckets;

	if (end - first == baseline->nr_buckets)
		return 0;
	buckets = calloc(end - first, sizeof(*buckets));
	if (!buckets)
		return fail_no_memory();
	for (size_t i = 0; i < baseline->nr_buckets; i++)
		buckets[old_first - first + i] = baseline->buckets[i];
	free(baseline->buckets);
	baseline->buckets = buckets;
	baseline->first_bucket = (uint16_t)first;
	baseline->nr_buckets = (uint16_t)(end - first);
	return 0;
}

static void subtract_buckets(struct row_baseline *baseline, const struct row_counters *row,
			     struct row_delta *delta)
{
	const size_t first = baseline->first_bucket;
	const size_t nr_buckets = baseline->nr_buckets;
	uint32_t *seen = baseline->buckets;
	uint64_t all_samples = 0;
	size_t nr_bins = 0;

	for (size_t i = 0; i < nr_buckets; i++) {
		const uint32_t now = read_once(row->buckets[first + i]);
		const uint32_t samples = now - seen[i];

		/* An empty bin is overwritten by the next, which saves a branch. */
		delta->bins[nr_bins] = (struct bin){ .bucket = first + i, .samples = samples };
		nr_bins += samples != 0;
		all_samples += samples;
		seen[i] = now;
	}
	delta->stats.samples = all_samples;
	delta->stats.histogram = (struct histogram){ .bins = delta->bins, .nr_bins = nr_bins };
}

static unsigned __int128 join_halves(uint64_t high, uint64_t low)
{
	return (unsigned __int128)high << 64 | low;
}

/* Stores @now in *@seen, and returns the increase. */
static uint64_t advance(__u64 *seen, uint64_t now)
{
	const uint64_t gain = now - *seen;

	*seen = now;
	return gain;
}

static void subtract_sums(struct row_baseline *baseline, const struct row_counters *row,
			  struct stats *delta)
{
	const unsigned __int128 long_squares = join_halves(read_once(row->long_squares_high),
							   read_once(row->long_squares_low));

	delta->squares = long_squares - baseline->long_squares +
			 advance(&baseline->short_squares, read_once(row->short_squares));
	baseline->long_squares = long_squares;
	delta->total_ns = advance(&baseline->total_ns, read_once(row->total_ns));
	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		delta->parts_ns[part] = advance(&baseline->parts.ns[part],
						read_once(row->parts.ns[part]));
}

static uint64_t clamp_to_bucket(uint64_t ns, uint32_t bucket)
{
	return CLAMP(ns, bucket_low_ns(bucket), bucket_high_ns(bucket) - 1);
}

/*
 * @taken are the extremes that we reset. An exit may end after that reset, but before we read the
 * buckets. It is then counted in this delta, so we also look at the extremes that the row has now,
 * @late. Those stay in the row, and the next delta takes them although it lacks that exit. So we
 * clamp the results to the lowest and the highest bucket in which the delta has samples.
 */
static void find_extremes(struct stats *delta, struct extremes taken, struct extremes late)
{
	const struct histogram *histogram = &delta->histogram;
	uint64_t min_ns = MIN(taken.min_ns, late.min_ns);
	uint64_t max_ns = MAX(taken.max_ns, late.max_ns);

	if (delta->samples == 1 &&
	    bucket_of((uint64_t)delta->total_ns) == histogram->bins[0].bucket)
		min_ns = max_ns = (uint64_t)delta->total_ns;
	delta->max_ns = clamp_to_bucket(max_ns, histogram->bins[histogram->nr_bins - 1].bucket);
	delta->min_ns = clamp_to_bucket(MIN(min_ns, delta->max_ns), histogram->bins[0].bucket);
}

int row_delta_take(struct row_baseline *baseline, struct row_counters *row, struct row_delta *delta)
{
	const struct extremes taken = {
		.min_ns = __atomic_exchange_n(&row->min_ns, NO_MIN_NS, __ATOMIC_ACQUIRE),
		.max_ns = __atomic_exchange_n(&row->max_ns, 0, __ATOMIC_ACQUIRE),
	};
	int err = taken.min_ns == NO_MIN_NS ? 0 : include_time(baseline, taken.min_ns);

	delta->stats = (struct stats){};
	if (!err && taken.max_ns)
		err = include_time(baseline, taken.max_ns);
	if (err)
		return err;
	baseline->had_extremes = extremes_are_set(taken);
	subtract_buckets(baseline, row, delta);
	subtract_sums(baseline, row, &delta->stats);
	if (delta->stats.samples)
		find_extremes(&delta->stats, taken, extremes_of(row));
	return 0;
}
