/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a vCPU keeps its pending exit: a cache line that no other vCPU writes. */
#pragma once

#include "bpf/layout.h"

/* With no exit pending, exit_ns holds this, or how long the last exit took if that was short. */
enum { IN_GUEST };

/* A VMM that holds a vCPU for this long has paused it. */
#define MIN_PAUSE_NS 100000000

struct slot {
	struct row_key key; /* first, so that the hot path has its address at hand */
	__u64 owner;
	union {
		__u64 exit_ns;
		__u16 exit_ns_quarters[4];
	};
	__u64 stopped_ns; /* when the VMM last took the vCPU back for no emulation */
	__u64 paused_ns;  /* in all, of the pauses that are over */
	/* Only the breakdown keeps these two. */
	__u64 entered_ns;
	__u64 guest_ns; /* in all, up to the last exit */
	__u32 thread;	/* on the classic path, the last to use it */
	__u16 marked;	/* a bit for each event that has had a mark since the last entry */
	bool has_resumed;
	bool is_disturbed; /* this exit has a stopwatch */
} __attribute__((aligned(64)));

_Static_assert(sizeof(struct slot) == 64, "struct slot has outgrown its cache line");

/* This clock can step back a little across a timekeeping update. */
static __always_inline __u64 elapsed_ns(__u64 from_ns, __u64 to_ns)
{
	return (__s64)(to_ns - from_ns) < 0 ? 0 : to_ns - from_ns;
}

/* No host runs a guest this soon after its boot. */
static __always_inline bool slot_is_in_guest(const struct slot *slot)
{
	return slot->exit_ns < SHORT_NS;
}

/* In this exit. Nothing clears the time of an earlier one, so the short cuts need not. */
static __always_inline bool slot_was_stopped(const struct slot *slot)
{
	return unlikely(slot->stopped_ns >= slot->exit_ns) && !slot_is_in_guest(slot);
}

static __always_inline bool slot_is_stopped(const struct slot *slot)
{
	return slot_was_stopped(slot) && !slot->has_resumed;
}

/* Loaded like this, it needs no mask to show the verifier that it is below SHORT_NS. */
static __always_inline __u16 slot_last_short_ns(const struct slot *slot)
{
	return slot->exit_ns_quarters[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 : 0];
}
