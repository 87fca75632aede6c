// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/histogram.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"

/* With more bins than this, "places" is kept, as it takes less than half the memory of the bins. */
enum { MANY_BINS = 64 };

void histogram_free(struct histogram *histogram)
{
	free(histogram->places);
	free(histogram->bins);
	*histogram = (struct histogram){};
}

static int copy_bins(struct histogram *empty, const struct bin *bins, size_t nr_bins)
{
	struct bin *copy = reallocarray(NULL, nr_bins, sizeof(*copy));

	if (!copy)
		return fail_no_memory();
	memcpy(copy, bins, nr_bins * sizeof(*copy));
	*empty = (struct histogram){ .bins = copy, .nr_bins = nr_bins };
	return 0;
}

static int merge_bins(struct histogram *histogram, const struct bin *bins, size_t nr_bins,
		      size_t nr_missing)
{
	size_t own = histogram->nr_bins;
	size_t place = own + nr_missing;
	struct bin *merged = reallocarray(histogram->bins, place, sizeof(*merged));

	if (!merged)
		return fail_no_memory();
	free(histogram->places);
	*histogram = (struct histogram){ .bins = merged, .nr_bins = place };

	/* From the top down, so that no bin is overwritten before it has moved. */
	while (nr_bins && place) {
		struct bin bin = bins[--nr_bins];

		while (own && merged[own - 1].bucket > bin.bucket)
			merged[--place] = merged[--own];
		if (own && merged[own - 1].bucket == bin.bucket)
			bin.samples += merged[--own].samples;
		merged[--place] = bin;
	}
	return 0;
}

/* Returns a table from bucket to index in "bins". A bucket that has no bin maps to index 0. */
static const uint8_t *find_places(struct histogram *histogram, uint8_t scratch[NR_BUCKETS])
{
	uint8_t *places = scratch;

	if (histogram->places)
		return histogram->places;
	if (histogram->nr_bins > MANY_BINS)
		histogram->places = malloc(NR_BUCKETS);

	/* If memory is out, adding is only slower. */
	places = histogram->places ?: places;
	memset(places, 0, NR_BUCKETS);
	for (size_t i = 0; i < histogram->nr_bins; i++)
		places[histogram->bins[i].bucket] = (uint8_t)i;
	return places;
}

/* A running sum soon has a bin for every bucket in use, and then a lookup beats a merge. */
int histogram_add(struct histogram *histogram, const struct bin *bins, size_t nr_bins)
{
	struct bin *own = histogram->bins;
	uint8_t scratch[NR_BUCKETS];
	const uint8_t *places;
	size_t nr_missing = 0;

	if (!histogram->nr_bins)
		return nr_bins ? copy_bins(histogram, bins, nr_bins) : 0;

	places = find_places(histogram, scratch);
	for (size_t i = 0; i < nr_bins; i++)
		nr_missing += own[places[bins[i].bucket]].bucket != bins[i].bucket;
	if (nr_missing)
		return merge_bins(histogram, bins, nr_bins, nr_missing);
	for (size_t i = 0; i < nr_bins; i++)
		own[places[bins[i].bucket]].samples += bins[i].samples;
	return 0;
}

/* Branch-free, as the CPU could not predict where a run of buckets ends. */
size_t histogram_join(const struct histogram *histogram, uint32_t step, struct bin *joined)
{
	uint32_t last = NR_BUCKETS;
	uint64_t samples = 0;
	size_t nr_joined = 0;

	for (size_t i = 0; i < histogram->nr_bins; i++) {
		const struct bin bin = histogram->bins[i];
		const uint32_t bucket = bin.bucket & -step;
		const uint64_t is_new = bucket != last;

		samples = (samples & (is_new - 1)) + bin.samples;
		nr_joined += is_new;
		joined[nr_joined - 1] = (struct bin){ .bucket = bucket, .samples = samples };
		last = bucket;
	}
	return nr_joined;
}

uint64_t bucket_high_ns(uint32_t bucket)
{
	return bucket == NR_BUCKETS - 1 ? UINT64_MAX : bucket_low_ns(bucket + 1);
}
