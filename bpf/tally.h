/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The running statistics of one row. A tally has one writer at a time, and readers never write:
 * its sums only grow, and a reader subtracts what it saw last.
 */
#pragma once

#include <stdbool.h>

#include "bpf/buckets.h"
#include "bpf/parts.h"

/* Extremes cannot be subtracted, so they start afresh whenever the reader advances the epoch. */
struct extremes {
	__u64 epoch;
	__u64 min_ns;
	__u64 max_ns;
};

/*
 * A time is usual if it is short and sets no new extreme. Its stamp is the time plus its epoch's
 * first stamp, so that one comparison also tells if the epoch is still the same.
 */
#define EPOCH_STAMPS ((__u64)SHORT_NS)

/* What is seldom written comes first, beside the hash's links, which other vCPUs read. */
struct tally {
	/* In this order, so that a copy which races with a new epoch has the old one in either. */
	struct extremes current;
	struct extremes previous;
	/* The sum of squares has 128 bits: a single halt of 4.3 s overflows 64. */
	__u64 squares_low;
	__u64 squares_high;
	/* The usual times' part of that sum. It takes at least three days to wrap. */
	__u64 usual_squares;
	__u64 first_usual_stamp;
	__u64 nr_usual_stamps;
	__u64 total_ns;
	/* These wrap. Their sum is the number of samples. */
	__u32 buckets[NR_BUCKETS];
	struct parts parts; /* of total_ns; zeros without the breakdown */
};

_Static_assert(sizeof(struct tally) == 136 + 4 * NR_BUCKETS, "struct tally has padding");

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
	struct extremes *current = &tally->current;
	__u64 past_usual_ns;

	if (current->epoch != epoch) {
		tally->previous = *current;
		*current = (struct extremes){ .epoch = epoch, .min_ns = ns, .max_ns = ns };
	} else if (ns < current->min_ns) {
		current->min_ns = ns;
	} else if (ns > current->max_ns) {
		current->max_ns = ns;
	} else {
		return;
	}
	past_usual_ns = current->max_ns < SHORT_NS ? current->max_ns + 1 : SHORT_NS;
	tally->first_usual_stamp = epoch * EPOCH_STAMPS + current->min_ns;
	tally->nr_usual_stamps = current->min_ns < SHORT_NS ? past_usual_ns - current->min_ns : 0;
}

static __always_inline void tally_add_square(struct tally *tally, __u64 ns)
{
	const __u64 square_low = ns * ns;

	tally->squares_low += square_low;
	if (unlikely(tally->squares_low < square_low))
		tally->squares_high++;
	if (unlikely(ns > __INT32_MAX__))
		tally->squares_high += square_high(ns);
}

/* Epochs count from 1, so that a tally of zeros is an empty one. */
static __always_inline void tally_add(struct tally *tally, __u64 ns, __u64 epoch)
{
	tally_add_extreme(tally, ns, epoch);
	tally->total_ns += ns;
	tally_add_square(tally, ns);
	tally->buckets[bucket_of(ns)]++;
}

static __always_inline void tally_add_parts(struct tally *tally, const struct parts *parts)
{
	for (int part = 0; part < NR_STORED_PARTS; part++)
		tally->parts.ns[part] += parts->ns[part];
}

/* The short cut, for @ns below SHORT_NS. Returns false, and adds nothing, unless it is usual. */
static __always_inline bool tally_add_if_usual(struct tally *tally, __u64 ns, __u64 epoch_stamp,
					       const __u8 short_buckets[NR_SHORT_UNITS])
{
	__u8 bucket;

	if (unlikely(epoch_stamp + ns - tally->first_usual_stamp >= tally->nr_usual_stamps))
		return false;
	bucket = short_buckets[ns >> BUCKET_UNIT_SHIFT];
	tally->total_ns += ns;
	tally->usual_squares += ns * ns;
	tally->buckets[bucket]++;
	return true;
}
