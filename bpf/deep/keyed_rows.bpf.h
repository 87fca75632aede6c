/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rows whose keys a guest chooses. They have a map of their own, in which each vCPU has a few
 * for itself. The rest are shared, and a VM gets another only while it has less than a quarter of
 * what is free. So the greedy stop early, and leave most to those who come later.
 */
#pragma once

#include "bpf/deep/layout.h"
#include "bpf/pairing.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct keyed_row_key);
	__type(value, struct tally);
} keyed_rows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct share_key);
	__type(value, struct share);
} shares SEC(".maps");

static __always_inline bool share_take_row(const struct vcpu_identity *vcpu, __u32 kind)
{
	static struct share none;
	const struct share_key vm = { vcpu->vm_key, vcpu->vm_life };
	const __s64 nr_free = (__s64)config.nr_shared_rows - control.nr_taken_rows;
	struct share *share = bpf_map_lookup_elem(&shares, &vm);

	if (!share) {
		bpf_map_update_elem(&shares, &vm, &none, BPF_NOEXIST);
		share = bpf_map_lookup_elem(&shares, &vm);
	}
	opaque(kind);
	if (!share || kind >= NR_EVENT_KINDS || 4 * (__s64)share->nr_rows[kind] >= nr_free)
		return false;
	__atomic_fetch_add(&share->nr_rows[kind], 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&control.nr_taken_rows, 1, __ATOMIC_RELAXED);
	return true;
}

/* Gives the row for KEY_OTHER if there is no room. @nr_own is the vCPU's count for this event. */
static __noinline struct tally *keyed_row_insert(struct keyed_row_key *row, __u16 *nr_own)
{
	const struct vcpu_identity *vcpu = bpf_map_lookup_elem(&vcpus, &row->serial);
	struct tally *tally;

	/* The collector has given the vCPU up, and would never delete the row. */
	if (!vcpu)
		return NULL;
	if (*nr_own < NR_OWN_ROWS - 1)
		++*nr_own;
	else if (!share_take_row(vcpu, row->kind))
		*row = (struct keyed_row_key){ KEY_OTHER, 0, row->serial, row->kind };

	tally = row->key == KEY_OTHER ? bpf_map_lookup_elem(&keyed_rows, row) : NULL;
	return tally ?: tally_insert(&keyed_rows, row);
}

static __always_inline void keyed_row_add(struct keyed_row_key *row, __u16 *nr_own, __u64 ns,
					  const struct parts *parts)
{
	struct tally *tally = bpf_map_lookup_elem(&keyed_rows, row);

	if (unlikely(!tally))
		tally = keyed_row_insert(row, nr_own);
	if (!tally) {
		drop(row->kind, DROP_ROWS_FULL);
		return;
	}
	tally_add(tally, ns, control.epoch_stamp / EPOCH_STAMPS);
	if (config.has_breakdown)
		tally_add_parts(tally, parts);
}
