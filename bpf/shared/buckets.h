/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The histogram's scale: 8 ns steps up to 128 ns, then 8 buckets to each power of two. The middle
 * of a bucket is thus within 6.25% of any time in it, from 64 ns up to the last bucket, which
 * takes everything from 129 s on.
 */
#pragma once

#include "bpf/shared/compiler.h"

enum {
	NR_BUCKETS = 256,
	BUCKETS_PER_OCTAVE = 8,
	BUCKET_UNIT_SHIFT = 3,
	/* 65 us. Most exits are quicker. */
	SHORT_NS = 1 << 16,
};

static __always_inline __u64 bucket_low_ns(__u32 bucket)
{
	const __u32 octave = bucket / BUCKETS_PER_OCTAVE;
	const __u64 step = bucket % BUCKETS_PER_OCTAVE;

	if (!octave)
		return step << BUCKET_UNIT_SHIFT;
	return (BUCKETS_PER_OCTAVE + step) << (octave - 1 + BUCKET_UNIT_SHIFT);
}

/* For user space. BPF cannot count leading zeros, and uses the table below. */
static __always_inline __u32 bucket_of(__u64 ns)
{
	const __u64 units = ns >> BUCKET_UNIT_SHIFT;
	/* How far to shift the units, so that their top four bits are left. */
	const __u32 octaves = 60 - __builtin_clzll(units | BUCKETS_PER_OCTAVE);
	const __u32 bucket = octaves * BUCKETS_PER_OCTAVE + (__u32)(units >> octaves);

	return bucket < NR_BUCKETS ? bucket : NR_BUCKETS - 1;
}

/* bucket_of() for each time below SHORT_NS. */
struct bucket_table {
	__u8 buckets[SHORT_NS >> BUCKET_UNIT_SHIFT];
};

static __always_inline void bucket_table_fill(struct bucket_table *table)
{
	for (__u64 units = 0; units < sizeof(table->buckets); units++)
		table->buckets[units] = (__u8)bucket_of(units << BUCKET_UNIT_SHIFT);
}

static __always_inline __u64 bucket_of_short(const struct bucket_table *table, __u64 ns)
{
	return table->buckets[ns >> BUCKET_UNIT_SHIFT];
}

/* From 64 ns on, a time that is 1,024 times as long has the same bucket ten octaves higher. */
static __always_inline __u64 bucket_of_long(const struct bucket_table *table, __u64 ns)
{
	__u64 bucket = 0;

	for (; ns >= SHORT_NS; ns >>= 10)
		bucket += 10UL * BUCKETS_PER_OCTAVE;
	bucket += bucket_of_short(table, ns);
	return bucket < NR_BUCKETS ? bucket : NR_BUCKETS - 1;
}
