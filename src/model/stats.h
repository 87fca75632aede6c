/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Latency statistics of a set of samples: count, extremes, sums, histogram and breakdown. */
#pragma once

#include <stdbool.h>

#include "bpf/shared/breakdown.h"
#include "src/model/histogram.h"

/*
 * Zeroed, it is empty. A row is read while its vCPU writes to it, so the sums may be a little ahead
 * of the histogram or behind it. The sums stay as read, so that intervals add up; the functions
 * below clamp what they derive, such as the mean, to its possible range.
 */
struct stats {
	uint64_t samples;
	uint64_t min_ns;
	uint64_t max_ns;
	struct histogram histogram;
	unsigned __int128 total_ns; /* 4,096 halted vCPUs fill 64 bits in 52 days */
	unsigned __int128 squares;
	unsigned __int128 parts_ns[NR_STORED_PARTS]; /* as read; see stats_breakdown() */
};

/* The statistics of one sample. They borrow @bin, and are not to be freed. */
static inline struct stats stats_of_one(uint64_t ns, struct bin *bin)
{
	*bin = (struct bin){ bucket_of(ns), 1 };
	return (struct stats){ .samples = 1,
			       .min_ns = ns,
			       .max_ns = ns,
			       .histogram = { .bins = bin, .nr_bins = 1 },
			       .total_ns = ns,
			       .squares = (unsigned __int128)ns * ns };
}

struct percentile {
	const char *label;
	const char *field;
	uint32_t per_mille;
};

/* The percentiles that every output shows, as X(field, label, per mille). */
#define PERCENTILES(X)          \
	X("p50_ns", "p50", 500) \
	X("p90_ns", "p90", 900) X("p99_ns", "p99", 990) X("p999_ns", "p99.9", 999)

enum { NR_PERCENTILES = 4 };
extern const struct percentile percentiles[NR_PERCENTILES];

/* The parts of the breakdown, in the order of every output, as X(part, word, heading). */
#define BREAKDOWN_PARTS(X)                       \
	X(PART_KVM, "kvm", "KVM")                \
	X(PART_VMM, "vmm", "VMM")                \
	X(PART_RUNQUEUE, "runqueue", "Runqueue") \
	X(PART_ASLEEP, "asleep", "Asleep")       \
	X(PART_POLLING, "polling", "Polling")    \
	X(PART_HALTED, "halted", "Halted")

struct part_name {
	enum part part;
	const char *word; /* in metrics */
	const char *field;
	const char *heading;
};

extern const struct part_name part_names[NR_PARTS];

/* The time in each part, indexed by enum part. The parts add up to total_ns. */
struct breakdown_sums {
	unsigned __int128 ns[NR_PARTS];
};

struct breakdown_sums stats_breakdown(const struct stats *stats);

void stats_free(struct stats *stats);

int stats_add(struct stats *stats, const struct stats *more);

/* Whether the sums are 0 as well as the count. A row read in mid-update can have only sums. */
bool stats_are_empty(const struct stats *stats);

double stats_mean_ns(const struct stats *stats);

/* The sample standard deviation (n - 1), or 0 below two samples. */
double stats_deviation_ns(const struct stats *stats);

/* perf's "+-": the standard error of the mean, as a percentage of the mean. */
double stats_mean_error_percent(const struct stats *stats);

/* By nearest rank, to within half a bucket. */
uint64_t stats_percentile_ns(const struct stats *stats, uint32_t per_mille);
