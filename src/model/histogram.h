/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A sparse latency histogram with the buckets of bpf/shared/buckets.h. A bin is a used bucket. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "bpf/shared/buckets.h"

struct bin {
	uint64_t bucket : 8;
	uint64_t samples : 56;
};

/* Zeroed, it is empty. */
struct histogram {
	struct bin *bins; /* in the order of their buckets */
	size_t nr_bins;
	uint8_t *places; /* each bucket's index in bins, or NULL; only speeds up adding */
};

void histogram_free(struct histogram *histogram);

/* Returns 0, or -ENOMEM with @histogram unchanged. */
int histogram_add(struct histogram *histogram, const struct bin *bins, size_t nr_bins);

/*
 * Sums each run of @step buckets, a power of two, into the run's first bucket. Returns how many
 * bins it put in @joined, which may be @histogram->bins.
 */
size_t histogram_join(const struct histogram *histogram, uint32_t step, struct bin *joined);

/* The exclusive upper bound of @bucket. The last bucket has none, and gives UINT64_MAX. */
uint64_t bucket_high_ns(uint32_t bucket);
