/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns a row's counters, which only grow, into the difference since they were last read. */
#pragma once

#include "bpf/shared/row_counters.h"
#include "src/model/stats.h"

/*
 * A row's counters as they were last read. Each is as wide as in struct row_counters, so that a
 * difference is right even after a wrap. Zeroed, it is the baseline of a new row.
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

/* Needs no freeing, and must not be copied or moved: stats.histogram points into "bins". */
struct row_delta {
	struct stats stats;
	struct bin bins[NR_BUCKETS];
};

void row_baseline_free(struct row_baseline *baseline);

/* Looks at one cache line of @row. If this returns false, a delta would be empty. */
bool row_may_have_changed(const struct row_baseline *baseline, const struct row_counters *row);

/* Prefetches the cache lines that row_delta_take() will read. */
void row_delta_prefetch(const struct row_baseline *baseline, const struct row_counters *row);

/*
 * Fills @delta with @row minus @baseline, updates @baseline, and resets the row's extremes (min_ns
 * and max_ns). The row's vCPU may be writing to the row meanwhile.
 */
int row_delta_take(struct row_baseline *baseline, struct row_counters *row,
		   struct row_delta *delta);
