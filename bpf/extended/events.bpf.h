/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Times the events other than "vmexit" by the rules of shared/pending_event.h, and counts them. */
#pragma once

#include "bpf/extended/keyed_rows.bpf.h"
#include "bpf/extended/trace.bpf.h"

/* Returns NULL if the event is off. */
static __always_inline struct pending_event *pending_event_of(const struct slot *slot, __u64 kind)
{
	__u32 index;

	opaque(kind);
	if (kind >= NR_EVENT_KINDS || !event_is_on(kind))
		return NULL;
	index = slot_index(slot) * extended.nr_keyed_events + extended.event_indexes[kind];
	return bpf_map_lookup_elem(&pending_events, &index);
}

static __always_inline void event_account(const struct slot *slot, struct pending_event *pending,
					  __u32 kind, __u64 now_ns)
{
	const struct row_id row = { pending->key, pending->detail, slot->serial, kind };
	const __u64 ns = pending_event_duration_ns(pending, slot, now_ns);
	struct breakdown parts = breakdown_so_far(slot);

	if (extended.has_breakdown) {
		for (int part = 0; part < NR_STORED_PARTS; part++)
			parts.ns[part] -= pending->parts_before.ns[part];
		breakdown_fit(&parts, ns);
	}
	if (extended.is_tracing && !event_has(kind, SENDS_RECORDS))
		trace_if_slow(slot, &row, now_ns, ns, &parts);
	if (extended.is_counting && key_is_wanted(&row))
		row_add(keyed_row_of(slot, pending, &row), kind, ns,
			extended.has_breakdown ? &parts : NULL);
}

/*
 * This function is global so that it is verified only once, which is why it takes the slot's index.
 * Before Linux 6.8 it is verified even if no live code calls it. The first test then keeps the
 * verifier away from maps that were not created.
 */
__noinline bool event_end_in_slot(__u64 index, __u32 kind, __u64 now_ns)
{
	struct slot *slot = extended.nr_keyed_events ? slot_at(index) : NULL;
	struct pending_event *pending = slot ? pending_event_of(slot, kind) : NULL;
	enum drop_cause cause;

	if (!pending || !pending->is_open)
		return false;
	pending->is_open = false;
	cause = pending_event_drop_cause(pending, slot, now_ns);
	if (cause == NOT_DROPPED)
		event_account(slot, pending, kind, now_ns);
	else
		drop(kind, cause);
	return true;
}

/* Counts the slot's pending event of this kind, if one is open. @now_ns may be END_UNSEEN. */
static __always_inline void event_end(const struct slot *slot, __u32 kind, __u64 now_ns)
{
	event_end_in_slot(slot_index(slot), kind, now_ns);
}

static __noinline void events_end_all(struct slot *slot, __u64 now_ns)
{
	for (__u32 kind = 0; kind < NR_EVENT_KINDS && slot->hit_events >> kind; kind++)
		if (event_is_on(kind) && slot_has_hit(slot, kind))
			event_end(slot, kind, now_ns);
	slot->hit_events = 0;
}

/*
 * @kind repeats hit->kind, so that it comes in a register. The verifier of Linux 6.1 loses track of
 * a constant that is read from the caller's stack. It then takes one kind's path for another's, and
 * removes code that only the other kind needs.
 */
static __noinline void event_apply_hit_of_kind(struct slot *slot, __u32 kind,
					       const struct event_hit *hit, __u64 now_ns)
{
	struct pending_event *pending = pending_event_of(slot, kind);
	__u32 steps;

	if (!pending || control.is_stopping)
		return;
	steps = pending_event_hit(pending, slot, kind, hit, extended.times_whole_exits);
	if (steps & THEN_END)
		event_end(slot, kind, now_ns);
	if (steps & THEN_BEGIN)
		pending_event_begin(pending, hit, unpaused_ns(slot, now_ns),
				    breakdown_so_far(slot));
}

/* The caller has ended any stop, and brought the breakdown up to @now_ns. */
static __always_inline void event_apply_hit(struct slot *slot, const struct event_hit *hit,
					    __u64 now_ns)
{
	event_apply_hit_of_kind(slot, hit->kind, hit, now_ns);
}

/*
 * Counts a wait for a CPU that has just ended, for an event with the trait NEEDS_BREAKDOWN. It is
 * global, and begins with that test, for the same reasons as event_end_in_slot().
 */
__noinline bool event_count_wait(__u64 index, __u32 kind, __u64 key, __u64 detail, __u64 ns)
{
	struct slot *slot = any_event_with(NEEDS_BREAKDOWN) ? slot_at(index) : NULL;
	struct pending_event *pending = slot ? pending_event_of(slot, kind) : NULL;
	struct breakdown parts = { .ns[PART_RUNQUEUE] = ns };
	struct row_id row = { key, detail, 0, kind };

	if (!pending || control.is_stopping)
		return false;
	row.serial = slot->serial;
	pending_event_claim(pending, slot);
	if (extended.is_tracing)
		trace_if_slow(slot, &row, bpf_ktime_get_ns(), ns, &parts);
	if (extended.is_counting && key_is_wanted(&row))
		row_add(keyed_row_of(slot, pending, &row), kind, ns, &parts);
	return true;
}

/* Call it whenever HOOK_MMIO runs, before its hit is applied. */
static __always_inline void mmio_note_access(const struct slot *slot, __u64 address)
{
	struct pending_event *fault = pending_event_of(slot, EVENT_FAULT);
	struct pending_event *mmio = pending_event_of(slot, EVENT_MMIO);

	if (fault)
		pending_fault_is_mmio(fault, slot, address);
	if (mmio)
		mmio->fired_in_exit_ns = slot->exit_ns;
}
