/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a vCPU keeps its pending exit: a cache line that no other vCPU writes. */
#pragma once

#include "bpf/layout.h"

/* With no exit pending, exit_ns holds this, or how long the last exit took if that was short. */
enum { IN_GUEST };

struct slot {
	struct row_key key; /* first, so that the hot path has its address at hand */
	__u64 owner;
	union {
		__u64 exit_ns;
		__u16 exit_ns_quarters[4];
	};
	__u32 thread; /* on the classic path, the last to use it */
} __attribute__((aligned(64)));

/* No host runs a guest this soon after its boot. */
static __always_inline bool slot_is_in_guest(const struct slot *slot)
{
	return slot->exit_ns < SHORT_NS;
}

/* Loaded like this, it needs no mask to show the verifier that it is below SHORT_NS. */
static __always_inline __u16 slot_last_short_ns(const struct slot *slot)
{
	return slot->exit_ns_quarters[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 : 0];
}
