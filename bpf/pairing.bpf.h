/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Pairs each exit with its vCPU's next entry, and adds the time between them to a row.
 *
 * This is the hot path: it runs twice per exit, on x86 with interrupts off. The clock is read last
 * at the exit and first at the entry, so that little of our own work is in the time.
 */
#pragma once

#include "bpf/pause.bpf.h"

static struct tally empty_tally;

/* Gives NULL if @map is full. */
#define tally_insert(map, key) \
	(bpf_map_update_elem(map, key, &empty_tally, BPF_NOEXIST), bpf_map_lookup_elem(map, key))

/* No atomics: KVM runs a vCPU on one thread at a time, so its rows have one writer. */
static __noinline struct tally *row_add(const struct row_key *key, __u64 ns)
{
	struct tally *tally = bpf_map_lookup_elem(&rows, key);

	if (unlikely(!tally))
		tally = tally_insert(&rows, key);
	if (tally)
		tally_add(tally, ns, control.epoch_stamp / EPOCH_STAMPS);
	else
		drop(EVENT_VMEXIT, DROP_ROWS_FULL);
	return tally;
}

/* The caller has put the reason in the slot's key. */
static __always_inline void exit_begin(struct slot *slot)
{
	if (unlikely(!slot_is_in_guest(slot)) && !control.is_stopping)
		drop(EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	slot->exit_ns = bpf_ktime_get_ns();
}

static __always_inline void exit_refine(struct slot *slot, __u32 detail)
{
	if (detail != NO_DETAIL)
		slot->key.reason = detail;
}

/*
 * Most exits are short, and one comparison then rules out all that is rare: a slot with no time
 * in it, a clock that stepped back, and what the tally does for long times.
 */
static __always_inline bool exit_end_if_short(struct slot *slot)
{
	__u64 ns = bpf_ktime_get_ns() - slot->exit_ns;
	struct tally *tally;

	if (unlikely(ns >= SHORT_NS))
		return false;
	/* One store marks the vCPU as in the guest, and spares us a register across the call. */
	slot->exit_ns = ns;
	tally = bpf_map_lookup_elem(&rows, &slot->key);
	ns = slot_last_short_ns(slot);
	if (unlikely(!tally ||
		     !tally_add_if_usual(tally, ns, control.epoch_stamp, control.short_buckets)))
		row_add(&slot->key, ns);
	return true;
}

static __always_inline void exit_end(struct slot *slot)
{
	__u64 now_ns;
	__u64 ns;

	if (unlikely(slot_is_in_guest(slot))) {
		drop(EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		return;
	}
	now_ns = bpf_ktime_get_ns();
	pause_end(slot, now_ns);
	ns = elapsed_ns(slot->exit_ns, now_ns);
	slot->exit_ns = IN_GUEST;
	row_add(&slot->key, ns);
}
