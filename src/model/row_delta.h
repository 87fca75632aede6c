/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How far a row's counters have been read, and what they have gained since. */
#pragma once

#include "bpf/shared/row_counters.h"
#include "src/model/stats.h"

/*
 * A row's counters as they were last read. Each is as wide as the row's, so that subtracting undoes
 * a wrap. Zeroed, it is the start.
 */
struct row_baseline {
	unsigned __int128 long_squares;
	__u64 short_squares;
	__u64 total_ns;
	struct breakdown parts;
	/* Only the buckets between the least and the greatest time that the row has ever had. */
	uint32_t *buckets;
	uint16_t first_bucket;
	uint16_t nr_buckets;
	bool had_extremes; /* at the last read */
};

/* Needs no freeing and cannot be moved: the histogram's bins are those beside it. */
struct row_delta {
	struct stats stats;
	struct bin bins[NR_BUCKETS];
};

void row_baseline_free(struct row_baseline *baseline);

/* Looks at one cache line of @row. If this returns false, a delta would be empty. */
bool row_may_have_changed(const struct row_baseline *baseline, const struct row_counters *row);

/* Starts to load what row_delta_take() will read. */
void row_delta_prefetch(const struct row_baseline *baseline, const struct row_counters *row);

/*
 * Fills @delta with what @row has beyond @baseline, moves @baseline up to it, and resets the row's
 * extremes. The row's vCPU may be counting meanwhile.
 */
int row_delta_take(struct row_baseline *baseline, struct row_counters *row,
		   struct row_delta *delta);
