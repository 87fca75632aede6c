/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Pairs each exit with its vCPU's next entry, and adds the time between them to a row.
 *
 * This is the hot path: it runs twice per exit, on x86 with interrupts off. The clock is read last
 * at the exit and first at the entry, so that little of our own work is in the time.
 */
#pragma once

#include "bpf/slots.bpf.h"

/* No atomics: KVM runs a vCPU on one thread at a time, so its rows have one writer. */
static __noinline void row_add(const struct row_key *key, __u64 ns)
{
	static struct tally empty;
	struct tally *tally = bpf_map_lookup_elem(&rows, key);

	if (unlikely(!tally)) {
		bpf_map_update_elem(&rows, key, &empty, BPF_NOEXIST);
		tally = bpf_map_lookup_elem(&rows, key);
	}
	if (tally)
		tally_add(tally, ns, control.epoch_stamp / EPOCH_STAMPS);
	else
		drop(DROP_ROWS_FULL);
}

/* The caller has put the reason in the slot's key. */
static __always_inline void exit_begin(struct slot *slot)
{
	if (unlikely(!slot_is_in_guest(slot)) && !control.is_stopping)
		drop(DROP_ENTRY_UNSEEN);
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
	__s64 ns;

	if (unlikely(slot_is_in_guest(slot))) {
		drop(DROP_EXIT_UNSEEN);
		return;
	}
	ns = (__s64)(bpf_ktime_get_ns() - slot->exit_ns);
	slot->exit_ns = IN_GUEST;
	/* This clock can step back a little across a timekeeping update. */
	row_add(&slot->key, ns < 0 ? 0 : ns);
}

/* A program for each hook. The path that expands this supplies the four handlers. */
#define PROGRAM(section, name, handler, hook)                 \
	SEC(section) int kvmstat_##name(const __u64 *context) \
	{                                                     \
		return handler(hook, context);                \
	}

#define PROGRAMS(section)                                    \
	PROGRAM(section, exit, on_exit, HOOK_EXIT)           \
	PROGRAM(section, entry, on_entry, HOOK_ENTRY)        \
	PROGRAM(section, reentry, on_entry, HOOK_REENTRY)    \
	PROGRAM(section, detail_a, on_detail, HOOK_DETAIL_A) \
	PROGRAM(section, detail_b, on_detail, HOOK_DETAIL_B) \
	PROGRAM(section, detail_c, on_detail, HOOK_DETAIL_C) \
	PROGRAM(section, detail_d, on_detail, HOOK_DETAIL_D) \
	PROGRAM(section, birth, on_birth, HOOK_BIRTH)
