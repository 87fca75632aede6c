/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rows of the events whose keys a guest chooses, and so can make up without end. Each vCPU has
 * NR_OWN_ROWS for each event. The other rows are shared, and a VM gets another only while it has
 * less than a quarter of those still free. So a VM with many keys leaves most rows to the others.
 */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/rows.bpf.h"

static __always_inline bool quota_take_shared_row(const struct vcpu_identity *vcpu, __u32 kind)
{
	static const struct row_quota none;
	const struct row_quota_key vm = { vcpu->vm_key, vcpu->vm_generation };
	const __s64 nr_free = (__s64)extended.nr_shared_rows - nr_shared_rows_taken;
	struct row_quota *quota = bpf_map_lookup_elem(&row_quotas, &vm);

	if (!quota) {
		bpf_map_update_elem(&row_quotas, &vm, &none, BPF_NOEXIST);
		quota = bpf_map_lookup_elem(&row_quotas, &vm);
	}
	opaque(kind);
	if (!quota || kind >= NR_EVENT_KINDS || 4 * (__s64)quota->nr_rows[kind] >= nr_free)
		return false;
	__atomic_fetch_add(&quota->nr_rows[kind], 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&nr_shared_rows_taken, 1, __ATOMIC_RELAXED);
	return true;
}

/* Returns whether the vCPU may have another row: one of its own, or else a shared one. */
static __always_inline bool quota_take_row(struct pending_event *pending, const struct row_id *id)
{
	const struct vcpu_identity *vcpu;

	if (pool_is_empty(POOL_KEYED))
		return false;
	if (pending->nr_own_rows < NR_OWN_ROWS - 1) {
		pending->nr_own_rows++;
		return true;
	}
	vcpu = bpf_map_lookup_elem(&vcpus, &id->serial);
	return vcpu && quota_take_shared_row(vcpu, id->kind);
}

/* Returns the index of the row for @id, or else of the row for KEY_OTHER, or else NO_ROW. */
static __noinline __u32 keyed_row_find(const struct slot *slot, struct pending_event *pending,
				       const struct row_id *id)
{
	struct row_key key = row_key_of(slot, *id);
	const __u32 *found = bpf_map_lookup_elem(&rows, &key);

	if (!found && !quota_take_row(pending, &key.id)) {
		key.id.key = KEY_OTHER;
		key.id.detail = 0;
		found = bpf_map_lookup_elem(&rows, &key);
	}
	return found ? *found : row_create(&key, POOL_KEYED, &free_keyed_rows);
}

/* As exit_row_of(). @pending is the vCPU's for this event. Returns NULL if the rows are full. */
static __always_inline struct row_counters *keyed_row_of(const struct slot *slot,
							 struct pending_event *pending,
							 const struct row_id *id)
{
	const __u64 hash = (id->key ^ id->detail) * 0x9e3779b97f4a7c15;
	__u32 *recent = &pending->recent_rows[hash >> (64 - RECENT_KEY_BITS)];
	struct row_counters *row = bpf_map_lookup_elem(&counters, recent);

	if (likely(row && row->id.key == id->key && row->id.detail == id->detail &&
		   row->id.serial == id->serial && row->id.kind == id->kind))
		return row;
	*recent = keyed_row_find(slot, pending, id);
	return bpf_map_lookup_elem(&counters, recent);
}
