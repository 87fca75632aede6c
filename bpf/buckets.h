/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The histogram's scale: 8 ns steps up to 128 ns, then 8 buckets to each power of two. The middle
 * of a bucket is thus within 6.25% of any time in it, from 64 ns up to the last bucket, which
 * takes everything from 129 s on.
 */
#pragma once

#include "bpf/compiler.h"

enum {
	NR_BUCKETS = 256,
	BUCKETS_PER_OCTAVE = 8,
	BUCKET_UNIT_SHIFT = 3,
	/* 65 us. Most exits are quicker. */
	SHORT_NS = 1 << 16,
	NR_SHORT_UNITS = SHORT_NS >> BUCKET_UNIT_SHIFT,
};

static __always_inline __u64 bucket_low_ns(__u32 bucket)
{
	const __u32 octave = bucket / BUCKETS_PER_OCTAVE;
	const __u64 step = bucket % BUCKETS_PER_OCTAVE;

	if (!octave)
		return step << BUCKET_UNIT_SHIFT;
	return (BUCKETS_PER_OCTAVE + step) << (octave - 1 + BUCKET_UNIT_SHIFT);
}

/* One step of a binary search for the top bit: BPF cannot count leading zeros. */
static __always_inline void bucket_narrow(__u64 *units, __u64 *bucket, const __u32 octaves)
{
	if (*units >= (__u64)BUCKETS_PER_OCTAVE << octaves) {
		*units >>= octaves;
		*bucket += (__u64)octaves * BUCKETS_PER_OCTAVE;
		opaque(*units);
	}
}

static __always_inline __u64 bucket_of(__u64 ns)
{
	__u64 units = ns >> BUCKET_UNIT_SHIFT;
	__u64 bucket = 0;

	if (unlikely(units >= BUCKETS_PER_OCTAVE << 8)) {
		if (ns >= bucket_low_ns(NR_BUCKETS - 1))
			return NR_BUCKETS - 1;
		bucket_narrow(&units, &bucket, 16);
		bucket_narrow(&units, &bucket, 8);
	}
	bucket_narrow(&units, &bucket, 4);
	bucket_narrow(&units, &bucket, 2);
	bucket_narrow(&units, &bucket, 1);
	bucket += units;

	/* The mask changes nothing. It shows the verifier the bound. */
	opaque(bucket);
	return bucket & (NR_BUCKETS - 1);
}

static __always_inline void short_buckets_fill(__u8 table[NR_SHORT_UNITS])
{
	for (__u64 units = 0; units < NR_SHORT_UNITS; units++)
		table[units] = (__u8)bucket_of(units << BUCKET_UNIT_SHIFT);
}
