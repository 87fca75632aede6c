/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rows whose keys a guest chooses. They have a pool of their own, in which each vCPU has a few
 * for itself. The rest are shared, and a VM gets another only while it has less than a quarter of
 * what is free. So the greedy stop early, and leave most to those who come later.
 */
#pragma once

#include "bpf/deep/layout.h"
#include "bpf/deep/span.h"
#include "bpf/pairing.bpf.h"

struct index_queue free_keyed_rows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct share_key);
	__type(value, struct share);
} shares SEC(".maps");

static __always_inline bool share_take_row(const struct vcpu_identity *vcpu, __u32 kind)
{
	static const struct share none;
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

/* Takes one of the vCPU's own rows for this event, or else one of the shared. */
static __always_inline bool quota_take_row(struct span *span, const struct row_id *id)
{
	const struct vcpu_identity *vcpu;

	if (pool_is_empty(POOL_KEYED))
		return false;
	if (span->nr_own_rows < NR_OWN_ROWS - 1) {
		span->nr_own_rows++;
		return true;
	}
	vcpu = bpf_map_lookup_elem(&vcpus, &id->serial);
	return vcpu && share_take_row(vcpu, id->kind);
}

/* Returns the index of the row for KEY_OTHER if there is no room, and NO_ROW if not even for that. */
static __noinline __u32 keyed_row_find(const struct slot *slot, struct span *span,
				       const struct row_id *id)
{
	struct row_key key = row_key_of(slot, *id);
	const __u32 *found = bpf_map_lookup_elem(&rows, &key);

	if (!found && !quota_take_row(span, &key.id)) {
		key.id.key = KEY_OTHER;
		key.id.detail = 0;
		found = bpf_map_lookup_elem(&rows, &key);
	}
	return found ? *found : row_create(&key, POOL_KEYED, &free_keyed_rows);
}

/* Returns NULL if the rows are full. @span is the vCPU's for this event. */
static __always_inline struct row_counters *keyed_row_of(const struct slot *slot, struct span *span,
							 const struct row_id *id)
{
	const __u64 hash = (id->key ^ id->detail) * 0x9e3779b97f4a7c15;
	__u32 *recent = &span->recent_rows[hash >> (64 - RECENT_KEY_BITS)];
	struct row_counters *row = bpf_map_lookup_elem(&counters, recent);

	if (likely(row && row->id.key == id->key && row->id.detail == id->detail &&
		   row->id.serial == id->serial && row->id.kind == id->kind))
		return row;
	*recent = keyed_row_find(slot, span, id);
	return bpf_map_lookup_elem(&counters, recent);
}
