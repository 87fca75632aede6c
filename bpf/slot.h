/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a vCPU keeps its pending exit. No other vCPU writes these cache lines. */
#pragma once

#include "bpf/layout.h"

/* The value of exit_ns while no exit is pending. */
enum { IN_GUEST };

/* A VMM that holds a vCPU for this long has paused it. */
#define MIN_PAUSE_NS 100000000

enum { NR_RECENT_ROWS = 32 };

/* The tests build with fewer, to make reasons collide. */
#ifndef RECENT_PLACE_BITS
#define RECENT_PLACE_BITS 5
#endif

struct slot {
	__u32 reason; /* first, so that reading it from the vCPU needs no second pointer */
	__u32 serial;
	__u64 owner;
	__u64 exit_ns;
	__u64 stopped_ns; /* when the VMM last took the vCPU back for no emulation */
	__u64 paused_ns;  /* in all, of the pauses that are over */
	/* Only the breakdown keeps these two. */
	__u64 entered_ns;
	__u64 guest_ns; /* in all, up to the last exit */
	__u32 thread;	/* on the classic path, the last to use it */
	__u16 marked;	/* a bit for each event that has had a mark since the last entry */
	bool has_resumed;
	bool is_disturbed; /* this exit has a stopwatch */

	/* The indexes in "counters" of recent reasons' rows, each at its recent_place(). */
	__u32 recent_rows[NR_RECENT_ROWS];
	__u32 pid;
	__u32 vcpu_id;
} __attribute__((aligned(64)));

_Static_assert(sizeof(struct slot) == 256, "struct slot has outgrown four cache lines");

/*
 * The multiplier is odd, so no two reasons have one hash. It was found by search: with it, the
 * frequent reasons of each architecture have a place each. tests/unit/slot_test.c lists them.
 */
static __always_inline __u32 reason_hash(__u32 reason)
{
	return reason * 0x23f30aa3U;
}

static __always_inline __u32 recent_place(__u32 reason)
{
	return reason_hash(reason) >> (32 - RECENT_PLACE_BITS);
}

static __always_inline struct row_id exit_row_id(const struct slot *slot)
{
	return (struct row_id){ .key = slot->reason, .serial = slot->serial, .kind = EVENT_VMEXIT };
}

/* This clock can step back a little across a timekeeping update. */
static __always_inline __u64 elapsed_ns(__u64 from_ns, __u64 to_ns)
{
	return (__s64)(to_ns - from_ns) < 0 ? 0 : to_ns - from_ns;
}

static __always_inline bool slot_is_in_guest(const struct slot *slot)
{
	return slot->exit_ns == IN_GUEST;
}

/* During the pending exit. A stop in an earlier exit is never cleared: its time tells it apart. */
static __always_inline bool slot_was_stopped(const struct slot *slot)
{
	return unlikely(slot->stopped_ns >= slot->exit_ns) && !slot_is_in_guest(slot);
}

static __always_inline bool slot_is_stopped(const struct slot *slot)
{
	return slot_was_stopped(slot) && !slot->has_resumed;
}
