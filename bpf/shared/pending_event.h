/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How long an event other than "vmexit" took. A vCPU has one pending event of each kind, which
 * hits begin and end, and the entry ends at the latest. The extended BPF programs follow these
 * rules, and so does the reader of perf's files.
 */
#pragma once

#include "bpf/shared/pairing.h"

enum { RECENT_KEY_BITS = 4 };

/* Up to parts_before, it is valid only while the event's bit is set in the slot's hit_events. */
struct pending_event {
	__u64 key;
	__u64 detail;
	__u64 begin_ns;		       /* by unpaused_ns() */
	struct breakdown parts_before; /* the exit's breakdown at begin_ns */
	__u32 serial;		       /* of the vCPU that nr_own_rows is about */
	__u16 nr_own_rows;	       /* see NR_OWN_ROWS */
	bool is_open;
	bool begins_at_exit; /* in place of begin_ns: on AMD's fast path, kvm_exit is yet to fire */
	/* The indexes in "counters" of the rows of recent keys. */
	__u32 recent_rows[1 << RECENT_KEY_BITS];
	__u16 contenders[1 << RECENT_KEY_BITS]; /* for key_is_hot() */
	__u64 fired_in_exit_ns; /* for "mmio": exit_ns of the last exit in which its hook ran */
};

static __always_inline bool slot_has_hit(const struct slot *slot, __u32 kind)
{
	return slot->hit_events >> kind & 1;
}

/* @pending may be left from the last vCPU that had this slot. */
static __always_inline void pending_event_claim(struct pending_event *pending,
						const struct slot *slot)
{
	if (pending->serial != slot->serial)
		pending->nr_own_rows = 0;
	pending->serial = slot->serial;
}

/* Returns whether this is the event's first hit in this exit, and if so resets @pending. */
static __always_inline bool pending_event_touch(struct pending_event *pending, struct slot *slot,
						__u32 kind)
{
	if (slot_has_hit(slot, kind))
		return false;
	slot->hit_events |= EVENT_BIT(kind);
	pending->is_open = false;
	pending_event_claim(pending, slot);
	return true;
}

static __always_inline void pending_event_begin(struct pending_event *pending,
						const struct event_hit *hit, __u64 begin_ns,
						struct breakdown parts_before)
{
	pending->key = hit->key;
	pending->detail = hit->detail;
	pending->begin_ns = begin_ns;
	pending->parts_before = parts_before;
	pending->is_open = true;
	pending->begins_at_exit = false;
}

static __always_inline void pending_event_begin_at_exit(struct pending_event *pending,
							const struct event_hit *hit)
{
	pending->key = hit->key;
	pending->detail = hit->detail;
	pending->parts_before = (struct breakdown){};
	pending->is_open = true;
	pending->begins_at_exit = true;
}

static __always_inline enum hit_timing hit_timing_of(const struct slot *slot, __u32 kind,
						     const struct event_hit *hit,
						     bool times_whole_exits)
{
	if (hit->timing == HIT_WHOLE_EXIT_ONCE)
		return slot_has_hit(slot, kind) ? HIT_NONE : HIT_WHOLE_EXIT;
	if (!times_whole_exits || hit->timing == HIT_NONE)
		return hit->timing;
	return hit->timing == HIT_END ? HIT_NONE : HIT_WHOLE_EXIT;
}

/* What the caller of pending_event_hit() has to do next, in this order. */
enum {
	THEN_END = 1,	/* end the pending event, if it is open, and count it */
	THEN_BEGIN = 2, /* call pending_event_begin() */
};

static __always_inline __u32 pending_event_hit(struct pending_event *pending, struct slot *slot,
					       __u32 kind, const struct event_hit *hit,
					       bool times_whole_exits)
{
	const enum hit_timing timing = hit_timing_of(slot, kind, hit, times_whole_exits);

	if (timing == HIT_NONE)
		return 0;
	if (pending_event_touch(pending, slot, kind) &&
	    (timing == HIT_WHOLE_EXIT || timing == HIT_COMPLETION)) {
		pending_event_begin_at_exit(pending, hit);
		if (timing == HIT_WHOLE_EXIT)
			return 0;
	}
	if (timing == HIT_BEGIN)
		return THEN_BEGIN;
	return timing == HIT_WHOLE_EXIT ? THEN_END | THEN_BEGIN : THEN_END;
}

/* In place of the time of an entry that was not traced. */
enum { END_UNSEEN = 0 };

/* Returns why an open event that ends at @now_ns has no time, or NOT_DROPPED. */
static __always_inline enum drop_cause pending_event_drop_cause(const struct pending_event *pending,
								const struct slot *slot,
								__u64 now_ns)
{
	if (now_ns == END_UNSEEN)
		return DROP_ENTRY_UNSEEN;
	return pending->begins_at_exit && slot_is_in_guest(slot) ? DROP_EXIT_UNSEEN : NOT_DROPPED;
}

static __always_inline __u64 pending_event_duration_ns(const struct pending_event *pending,
						       const struct slot *slot, __u64 now_ns)
{
	return pending->begins_at_exit ? elapsed_ns(slot->exit_ns, now_ns) :
					 elapsed_ns(pending->begin_ns, unpaused_ns(slot, now_ns));
}

/* Marks an open fault as one by which KVM found an access to the device at @address. */
static __always_inline void pending_fault_is_mmio(struct pending_event *fault,
						  const struct slot *slot, __u64 address)
{
	const __u64 page_size = 4096;

	if (slot_has_hit(slot, EVENT_FAULT) && fault->is_open)
		fault->key = key_with(FAULT_MMIO, address / page_size * page_size);
}

enum { HOT_KEY_SAMPLES = 16 };

/*
 * For a sample of a key that has no row, and whose @hash led to *@contender. That has some more
 * bits of one key's hash, and counts by how many samples that key leads the others at this place.
 */
static __always_inline bool key_is_hot(__u16 *contender, __u64 hash)
{
	const __u16 lead = *contender % HOT_KEY_SAMPLES;
	const __u16 tag = (__u16)(hash >> 40) / HOT_KEY_SAMPLES * HOT_KEY_SAMPLES;

	if (*contender - lead != tag)
		*contender = lead ? *contender - 1 : tag + 1;
	else if (lead < HOT_KEY_SAMPLES - 1)
		++*contender;
	else
		return true;
	return false;
}
