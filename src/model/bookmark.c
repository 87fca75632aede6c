// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/bookmark.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"

enum { NR_OCTAVES = NR_BUCKETS / BUCKETS_PER_OCTAVE };

_Static_assert(NR_OCTAVES <= 32, "a bookmark has 32 bits for the octaves");

void bookmark_free(struct bookmark *seen)
{
	free(seen->octaves);
	*seen = (struct bookmark){};
}

void bookmark_prefetch(const struct bookmark *seen)
{
	const int nr_octaves = __builtin_popcount(seen->used);

	/* Two fill a cache line. */
	for (int i = 0; i < nr_octaves; i += 2)
		__builtin_prefetch(&seen->octaves[i]);
}

/* Without a branch, as no CPU could predict it. */
static uint32_t used_octaves(const struct tally *tally)
{
	uint32_t used = 0;

	for (size_t octave = 0; octave < NR_OCTAVES; octave++) {
		const __u32 *buckets = &tally->buckets[octave * BUCKETS_PER_OCTAVE];
		uint64_t any = 0;

#pragma GCC unroll 4
		for (size_t step = 0; step < BUCKETS_PER_OCTAVE; step += 2) {
			uint64_t pair;

			memcpy(&pair, &buckets[step], sizeof(pair));
			any |= pair;
		}
		used |= (uint32_t)(any != 0) << octave;
	}
	return used;
}

static int add_octaves(struct bookmark *seen, uint32_t wanted)
{
	const uint32_t used = seen->used | wanted;
	struct octave *octaves = calloc((size_t)__builtin_popcount(used), sizeof(*octaves));
	size_t from = 0;
	size_t to = 0;

	if (!octaves)
		return fail_no_memory();
	for (uint32_t left = used; left; left &= left - 1, to++)
		if (seen->used >> __builtin_ctz(left) & 1)
			octaves[to] = seen->octaves[from++];
	free(seen->octaves);
	seen->octaves = octaves;
	seen->used = used;
	return 0;
}

static void subtract_buckets(struct bookmark *seen, const struct tally *tally, struct news *news)
{
	struct octave *octave = seen->octaves;
	uint64_t all_samples = 0;
	size_t nr_bins = 0;

	for (uint32_t left = seen->used; left; left &= left - 1, octave++) {
		const uint32_t first = (uint32_t)__builtin_ctz(left) * BUCKETS_PER_OCTAVE;

		if (!memcmp(octave, &tally->buckets[first], sizeof(*octave)))
			continue;
		for (uint32_t step = 0; step < BUCKETS_PER_OCTAVE; step++) {
			const uint32_t bucket = first + step;
			const uint32_t samples = tally->buckets[bucket] - octave->buckets[step];

			/* An empty bin is overwritten by the next, which saves a branch. */
			news->bins[nr_bins] = (struct bin){ .bucket = bucket, .samples = samples };
			nr_bins += samples != 0;
			all_samples += samples;
		}
		memcpy(octave, &tally->buckets[first], sizeof(*octave));
	}
	news->stats.samples = all_samples;
	news->stats.histogram = (struct histogram){ .bins = news->bins, .nr_bins = nr_bins };
}

static unsigned __int128 join_halves(uint64_t high, uint64_t low)
{
	return (unsigned __int128)high << 64 | low;
}

static void subtract_sums(struct bookmark *seen, const struct tally *tally, struct stats *news)
{
	news->total_ns = tally->total_ns - seen->total_ns;
	news->squares = join_halves(tally->squares_high, tally->squares_low) -
			join_halves(seen->squares_high, seen->squares_low) +
			(tally->usual_squares - seen->usual_squares);
	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		news->parts_ns[part] = tally->parts.ns[part] - seen->parts.ns[part];

	seen->parts = tally->parts;
	seen->total_ns = tally->total_ns;
	seen->usual_squares = tally->usual_squares;
	seen->squares_low = tally->squares_low;
	seen->squares_high = tally->squares_high;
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
	if (news->samples == 1 && bucket_of((uint64_t)news->total_ns) == histogram->bins[0].bucket)
		min_ns = max_ns = (uint64_t)news->total_ns;
	news->max_ns = clamp_to_bucket(max_ns, histogram->bins[histogram->nr_bins - 1].bucket);
	news->min_ns = clamp_to_bucket(MIN(min_ns, news->max_ns), histogram->bins[0].bucket);
}

int bookmark_catch_up(struct bookmark *seen, const struct tally *tally, uint64_t epoch,
		      struct news *news)
{
	const uint32_t missing = used_octaves(tally) & ~seen->used;
	const int err = missing ? add_octaves(seen, missing) : 0;

	news->stats = (struct stats){};
	if (err)
		return err;
	subtract_buckets(seen, tally, news);
	subtract_sums(seen, tally, &news->stats);
	if (news->stats.samples)
		find_extremes(&news->stats, tally, epoch);
	return 0;
}
