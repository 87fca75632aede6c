// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/histogram.h"

#include <stdlib.h>

#include "src/base/log.h"

void histogram_free(struct histogram *histogram)
{
	free(histogram->bins);
	*histogram = (struct histogram){};
}

static size_t count_missing(const struct histogram *histogram, const struct bin *bins,
			    size_t nr_bins)
{
	size_t missing = 0;
	size_t own = 0;

	for (size_t i = 0; i < nr_bins; i++) {
		while (own < histogram->nr_bins && histogram->bins[own].bucket < bins[i].bucket)
			own++;
		if (own == histogram->nr_bins || histogram->bins[own].bucket != bins[i].bucket)
			missing++;
	}
	return missing;
}

int histogram_add(struct histogram *histogram, const struct bin *bins, size_t nr_bins)
{
	struct bin *merged = histogram->bins;
	size_t own = histogram->nr_bins;
	size_t place = own + count_missing(histogram, bins, nr_bins);

	if (place > own) {
		merged = reallocarray(merged, place, sizeof(*merged));
		if (!merged)
			return fail_no_memory();
		*histogram = (struct histogram){ .bins = merged, .nr_bins = place };
	}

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

uint64_t bucket_high_ns(uint32_t bucket)
{
	return bucket == NR_BUCKETS - 1 ? UINT64_MAX : bucket_low_ns(bucket + 1);
}
