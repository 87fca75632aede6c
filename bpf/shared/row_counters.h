/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The running statistics of one row. They have one writer at a time, the row's vCPU. The sums and
 * the buckets only grow, and the reader subtracts what it saw last.
 */
#pragma once

#include "bpf/shared/breakdown.h"
#include "bpf/shared/buckets.h"

/* What a row counts. */
struct row_id {
	__u64 key;    /* for "vmexit", the exit's reason */
	__u64 detail; /* 0 but for the decoded events */
	__u32 serial; /* the vCPU's */
	__u32 kind;   /* enum event_kind */
};

/* The value of min_ns while there has been no sample since the last read. max_ns is then 0. */
#define NO_MIN_NS (~0ULL)

/* A sample writes the first cache line and one bucket. */
struct row_counters {
	struct row_id id; /* zeros while the row is free */
	/* Extremes cannot be subtracted, so the reader resets them, with an atomic exchange. */
	__u64 min_ns;
	__u64 max_ns;
	__u64 total_ns;
	/*
	 * The sum of squares. The part of the times below SHORT_NS takes at least three days to
	 * wrap. That of the others has 128 bits, as a single halt of 4.3 s overflows 64.
	 */
	__u64 short_squares;
	__u64 long_squares_low;
	__u64 long_squares_high;
	struct breakdown parts; /* of total_ns; zeros without the breakdown */
	__u64 is_doorbell;	/* see bpf/extended/doorbells.bpf.h */
	__u64 zero;		/* so that no two rows share a cache line */
	/* These wrap. Their sum is the number of samples. */
	__u32 buckets[NR_BUCKETS];
};

_Static_assert(sizeof(struct row_id) == 24, "struct row_id has padding");
_Static_assert(sizeof(struct row_counters) == 128 + 4 * NR_BUCKETS,
	       "struct row_counters is not a whole number of cache lines");

/* The upper 64 bits of ns * ns, which BPF cannot multiply in one go. */
static __always_inline __u64 square_high(__u64 ns)
{
	const __u64 high = ns >> 32;
	const __u64 low = (__u32)ns;
	const __u64 cross = high * low;
	const __u64 middle = (low * low >> 32) + 2 * (__u64)(__u32)cross;

	return high * high + 2 * (cross >> 32) + (middle >> 32);
}

static __always_inline void row_counters_add_long_square(struct row_counters *row, __u64 ns)
{
	const __u64 square_low = ns * ns;
	__u64 sum_low = row->long_squares_low + square_low;

	row->long_squares_low = sum_low;
	/* Or clang works the carry out as a number, in three times the instructions. */
	opaque(sum_low);
	if (unlikely(sum_low < square_low))
		row->long_squares_high++;
	if (unlikely(ns > __INT32_MAX__))
		row->long_squares_high += square_high(ns);
}

/* No atomics: KVM runs a vCPU on one thread at a time. */
static __always_inline void row_counters_add(struct row_counters *row, __u64 ns,
					     const struct bucket_table *table)
{
	row->total_ns += ns;
	if (likely(ns < SHORT_NS)) {
		row->short_squares += ns * ns;
		row->buckets[bucket_of_short(table, ns)]++;
	} else {
		row_counters_add_long_square(row, ns);
		row->buckets[bucket_of_long(table, ns)]++;
	}

	/* The extremes come last, as they tell the reader that the row has changed. */
	compiler_barrier();
	if (unlikely(ns < row->min_ns))
		row->min_ns = ns;
	if (unlikely(ns > row->max_ns))
		row->max_ns = ns;
}

/* Call it before row_counters_add(), which marks the row as changed. */
static __always_inline void row_counters_add_breakdown(struct row_counters *row,
						       const struct breakdown *parts)
{
	for (int part = 0; part < NR_STORED_PARTS; part++)
		row->parts.ns[part] += parts->ns[part];
}
