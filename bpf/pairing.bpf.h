/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Follows the rules of pairing.h in the kernel, and adds the time of each exit to a row.
 *
 * This is the hot path: it runs twice per exit, on x86 with interrupts off. The clock is read last
 * at the exit and first at the entry, so that little of our own work is in the time.
 */
#pragma once

#include "bpf/slots.bpf.h"

#include "bpf/pairing.h"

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

static __always_inline __u64 slot_now_ns(const struct slot *slot)
{
	return bpf_ktime_get_ns();
}

static __always_inline void slot_book(const struct slot *slot, __u64 ns)
{
	row_add(&slot->key, ns);
}

static __always_inline void slot_drop(const struct slot *slot, __u32 kind, enum drop_cause cause)
{
	drop(kind, cause);
}

static __always_inline bool is_stopping(void)
{
	return control.is_stopping;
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
