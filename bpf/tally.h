/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The running statistics of one row. A tally has one writer at a time, and readers never write:
 * its sums only grow, and a reader subtracts what it saw last.
 */
#pragma once

#include "bpf/buckets.h"

/* Extremes cannot be subtracted, so they start afresh whenever the reader advances the epoch. */
struct extremes {
	__u64 epoch;
	__u64 min_ns;
	__u64 max_ns;
};

struct tally {
	__u64 total_ns;
	/* The sum of squares has 128 bits: a single halt of 4.3 s overflows 64. */
	__u64 squares_low;
	__u64 squares_high;
	/* In this order, so that a copy which races with a new epoch has the old one in either. */
	struct extremes current;
	struct extremes previous;
	/* These wrap. Their sum is the number of samples. */
	__u32 buckets[NR_BUCKETS];
};

_Static_assert(sizeof(struct tally) == 72 + 4 * NR_BUCKETS, "struct tally has padding");

/* The upper 64 bits of ns * ns, which BPF cannot multiply in one go. */
static __always_inline __u64 square_high(__u64 ns)
{
	const __u64 high = ns >> 32;
	const __u64 low = (__u32)ns;
	const __u64 cross = high * low;
	const __u64 middle = (low * low >> 32) + 2 * (__u64)(__u32)cross;

	return high * high + 2 * (cross >> 32) + (middle >> 32);
}

static __always_inline void tally_add_extreme(struct tally *tally, __u64 ns, __u64 epoch)
{
	if (unlikely(tally->current.epoch != epoch)) {
		tally->previous = tally->current;
		tally->current = (struct extremes){ .epoch = epoch, .min_ns = ns, .max_ns = ns };
		/* Or clang joins this store to the next one, at a cost to every exit. */
		asm volatile("" : : : "memory");
	}
	if (unlikely(ns < tally->current.min_ns))
		tally->current.min_ns = ns;
	if (unlikely(ns > tally->current.max_ns))
		tally->current.max_ns = ns;
}

static __always_inline void tally_add_square(struct tally *tally, __u64 ns)
{
	const __u64 square_low = ns * ns;
	__u64 sum_low = tally->squares_low + square_low;

	/* Or clang makes a flag of the carry, which BPF has to build with a second branch. */
	opaque(sum_low);
	tally->squares_low = sum_low;
	if (unlikely(sum_low < square_low))
		tally->squares_high++;
	if (unlikely(ns > __INT32_MAX__))
		tally->squares_high += square_high(ns);
}

/* Epochs count from 1, so that a tally of zeros is an empty one. */
static __always_inline void tally_add_in(struct tally *tally, __u64 ns, __u64 bucket, __u64 epoch)
{
	tally_add_extreme(tally, ns, epoch);
	tally->total_ns += ns;
	tally_add_square(tally, ns);
	tally->buckets[bucket]++;
}

static __always_inline void tally_add(struct tally *tally, __u64 ns, __u64 epoch)
{
	tally_add_in(tally, ns, bucket_of(ns), epoch);
}
