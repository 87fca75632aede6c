/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Latency over time: a column for each step of time, and a row for each range of latencies. */
#pragma once

#include <stdbool.h>

#include "src/model/histogram.h"

enum {
	/* A band is the finest row: half a power of two. */
	BUCKETS_PER_BAND = BUCKETS_PER_OCTAVE / 2,
	NR_BANDS = NR_BUCKETS / BUCKETS_PER_BAND,
	NR_SHADES = 5, /* the first is for no samples */
};

struct heatmap_column {
	double samples[NR_BANDS];
	double stopped_ns; /* for how long its VMs were paused or throttled, if the caller adds that
			    */
	bool is_unknown;   /* its samples were not kept */
};

struct heatmap {
	struct heatmap_column *columns; /* the oldest first */
	size_t nr_columns;

	/* heatmap_fit() sets these. Row 0 has the lowest latencies. */
	uint32_t nr_rows;
	uint32_t first_band;
	uint32_t bands_per_row;
	uint64_t shade_floors[NR_SHADES]; /* each shade's least samples; below 1 counts as 1 */
};

/* A range of consecutive columns. Any of them may lie outside the map. */
struct heatmap_range {
	int64_t first;
	int64_t length;
};

/* The caller frees @map even if this fails. */
int heatmap_init(struct heatmap *map, size_t nr_columns);
void heatmap_free(struct heatmap *map);

/* Spreads the samples evenly over @range. */
void heatmap_add(struct heatmap *map, struct heatmap_range range, const struct bin *bins,
		 size_t nr_bins);
void heatmap_mark_unknown(struct heatmap *map, struct heatmap_range range);
void heatmap_mark_known(struct heatmap *map, struct heatmap_range range);

/* Merges each pair of adjacent columns into one. The right half of the map is then unknown. */
void heatmap_halve(struct heatmap *map);

/* Chooses the finest rows that hold every sample, up to @max_rows (1 or more), and the shades. */
void heatmap_fit(struct heatmap *map, uint32_t max_rows);

uint64_t heatmap_row_low_ns(const struct heatmap *map, uint32_t row);
double heatmap_samples(const struct heatmap *map, size_t column, uint32_t row);
uint32_t heatmap_shade(const struct heatmap *map, size_t column, uint32_t row);
