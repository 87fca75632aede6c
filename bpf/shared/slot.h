/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A slot is a vCPU's state between an exit and the next entry. Each vCPU has one to itself, so no
 * other vCPU writes these cache lines.
 */
#pragma once

#include "bpf/shared/layout.h"

/*
 * exit_ns is a timestamp while an exit is pending, and 0 while the guest runs. An entry that finds
 * 0 thus seems to end a very long exit, so short exits need no test for it.
 */
enum { IN_GUEST };

enum { NR_RECENT_ROWS = 32 };

/* The tests build with fewer bits, to make reasons collide. */
#ifndef RECENT_PLACE_BITS
#define RECENT_PLACE_BITS 5
#endif

/* A vCPU's last two stops, the older first, for stop_count(). */
struct recent_stops {
	__u64 throttled_ns; /* the sum of all the stops that were throttling */
	__u64 begin_ns[2];
	__u32 us[2];
	__u8 nr_unthrottled;   /* how many of the two, from the later, are not in throttled_ns */
	bool has_pending_exit; /* the later one is of the pending exit */
};

struct slot {
	__u32 reason; /* comes first, so that the slot's address is also where to store it */
	__u32 serial; /* the vCPU's key in the map "vcpus" */
	__u64 owner;  /* the number that the vCPU finds this slot by: see bpf/slots.bpf.h */
	__u64 exit_ns;
	__u64 stopped_ns; /* when KVM_RUN last returned with nothing for the VMM to emulate */
	__u32 thread;	  /* in the classic attach mode, the last thread that ran the vCPU */
	bool has_resumed; /* KVM_RUN was called again after stopped_ns */

	/* Only the extended programs use the next four. Here they cost no further cache line. */
	bool has_breakdown; /* the vCPU has left KVM or its CPU during this exit */
	__u32 hit_events;   /* the set of events that were hit since the last entry */
	__u64 entered_ns;
	__u64 guest_ns; /* the time in the guest, up to the last exit */

	/* The indexes in "counters" of the rows of recent reasons, each at its recent_place(). */
	__u32 recent_rows[NR_RECENT_ROWS] __attribute__((aligned(64)));
	__u32 pid;
	__u32 vcpu_id;
	bool is_cancelled; /* see entry_cancel() */
	__u64 paused_ns;   /* the sum of the pauses that have ended */
	struct recent_stops recent_stops;
};

_Static_assert(__builtin_offsetof(struct slot, recent_rows) == 64,
	       "the hot members need two lines");
_Static_assert(sizeof(struct slot) == 256, "struct slot has outgrown four cache lines");

/*
 * The multiplier is odd, so no two reasons have the same hash. It was found by search: with it, the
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

static __always_inline bool slot_is_in_guest(const struct slot *slot)
{
	return slot->exit_ns == IN_GUEST;
}
