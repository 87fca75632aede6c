/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rows of the events whose keys a guest chooses, and so can make up without end. Each vCPU has
 * NR_OWN_ROWS for each event. The other rows are shared, by quota_allows(), so a VM with many keys
 * leaves most rows to the others. Keys that get no row are summed in the row for KEY_OTHER.
 *
 * A key that is frequent among those is hot, and gets a row beyond the usual quota. The collector
 * then frees idle rows of that VM, to make room for the next hot key.
 */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/rows.bpf.h"

/* The raw programs define it, to look at a row's key once. */
#ifndef AFTER_KEYED_ROW_CREATE
#define AFTER_KEYED_ROW_CREATE(index, vcpu_address)
#endif

/* The filter of --reason, as far as the collector could put it in numbers. */
static __always_inline bool key_is_wanted(const struct row_id *id)
{
	const __u64 code = id->kind == EVENT_CODE ? id->detail & extended.reason_mask :
						    id->key & KEY_CODE_MASK;

	if (!(extended.filtered_events >> id->kind & 1))
		return true;
	for (__u32 i = 0; i < MAX_WANTED_RANGES && extended.wanted[i].kind; i++)
		if (extended.wanted[i].kind == id->kind && code >= extended.wanted[i].first &&
		    code <= extended.wanted[i].last)
			return true;
	return false;
}

static __always_inline bool quota_take_shared_row(const struct vcpu_identity *vcpu, __u32 kind,
						  bool is_hot)
{
	static const struct row_quota none;
	const struct row_quota_key vm = { vcpu->vm_key, vcpu->vm_generation };
	const __s64 nr_free = (__s64)extended.nr_shared_rows - nr_shared_rows_taken;
	const struct row_quota *returned = bpf_map_lookup_elem(&rows_returned, &vm);
	struct row_quota *taken = bpf_map_lookup_elem(&rows_taken, &vm);

	if (!taken) {
		bpf_map_update_elem(&rows_taken, &vm, &none, BPF_NOEXIST);
		taken = bpf_map_lookup_elem(&rows_taken, &vm);
	}
	opaque(kind);
	if (!taken || kind >= NR_EVENT_KINDS ||
	    !quota_allows(taken->nr_rows[kind] - (returned ? returned->nr_rows[kind] : 0), nr_free,
			  is_hot))
		return false;
	__atomic_fetch_add(&taken->nr_rows[kind], 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&nr_shared_rows_taken, 1, __ATOMIC_RELAXED);
	return true;
}

static __always_inline __u64 key_hash(const struct row_id *id)
{
	return (id->key ^ id->detail) * 0x9e3779b97f4a7c15;
}

static __always_inline __u32 key_place(const struct row_id *id)
{
	return key_hash(id) >> (64 - RECENT_KEY_BITS);
}

/*
 * Returns whether the vCPU may have another row: one of its own, or else a shared one. With more
 * vCPUs than the rows were sized for, the last rows are kept for hot keys, and then for KEY_OTHER.
 */
static __always_inline bool quota_take_row(struct pending_event *pending, const struct row_id *id)
{
	const bool is_hot = key_is_hot(&pending->contenders[key_place(id)], key_hash(id));
	const struct vcpu_identity *vcpu = bpf_map_lookup_elem(&vcpus, &id->serial);

	if (!vcpu || vcpu->is_unselected ||
	    control.nr_free_rows[POOL_KEYED] <= (is_hot ? 1 : 2) * (__s64)extended.nr_reserved_rows)
		return false;
	if (pending->nr_own_rows >= NR_OWN_ROWS - 1)
		return quota_take_shared_row(vcpu, id->kind, is_hot);
	pending->nr_own_rows++;
	return true;
}

/* Returns the index of the row for @id, or else of the row for KEY_OTHER, or else NO_ROW. */
static __noinline __u32 keyed_row_find(const struct slot *slot, struct pending_event *pending,
				       const struct row_id *id)
{
	struct row_key key = row_key_of(slot, *id);
	const __u32 *found = bpf_map_lookup_elem(&rows, &key);
	__u32 index;

	if (!found && !quota_take_row(pending, &key.id)) {
		key.id.key = KEY_OTHER;
		key.id.detail = 0;
		found = bpf_map_lookup_elem(&rows, &key);
	}
	if (found)
		return *found;
	index = row_create(&key, POOL_KEYED, &free_keyed_rows);
	AFTER_KEYED_ROW_CREATE(index, slot->owner);
	if (index != NO_ROW || key.id.kind != EVENT_PREEMPT)
		return index;
	/* The CPU that a waiting vCPU leaves and the one that it goes to may both create this row. */
	found = bpf_map_lookup_elem(&rows, &key);
	return found ? *found : NO_ROW;
}

/* As exit_row_of(). @pending is the vCPU's for this event. Returns NULL if the rows are full. */
static __always_inline struct row_counters *keyed_row_of(const struct slot *slot,
							 struct pending_event *pending,
							 const struct row_id *id)
{
	__u32 *recent = &pending->recent_rows[key_place(id)];
	struct row_counters *row = bpf_map_lookup_elem(&counters, recent);

	if (likely(row && row->id.key == id->key && row->id.detail == id->detail &&
		   row->id.serial == id->serial && row->id.kind == id->kind))
		return row;
	*recent = keyed_row_find(slot, pending, id);
	return bpf_map_lookup_elem(&counters, recent);
}
