/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Finds and creates rows. The hash "rows" leads from (pid, vCPU, reason) to an index in the array
 * "counters". A hash lookup would be most of an exit's cost, so the vCPU's slot remembers the
 * indexes of its recent reasons.
 *
 * When a vCPU has ended, the collector zeroes the counters of its rows and pushes their indexes to
 * a queue, from which new rows take theirs. The queue's lock orders the zeroing before the next
 * vCPU's counting, on any CPU.
 */
#pragma once

#include "bpf/maps.bpf.h"

/* An index past the end of "counters", so that looking it up gives NULL. */
#define NO_ROW 0x80000000U

static __always_inline bool pool_is_empty(enum row_pool pool)
{
	return control.nr_free_rows[pool] <= 0;
}

static __always_inline struct row_key row_key_of(const struct slot *slot, struct row_id id)
{
	return (struct row_key){ .pid = slot->pid, .vcpu_id = slot->vcpu_id, .id = id };
}

/* Returns the index of the new row's counters, or NO_ROW. @free_rows is the queue of @pool. */
static __always_inline __u32 row_create(const struct row_key *key, enum row_pool pool,
					struct index_queue *free_rows)
{
	struct row_counters *row;
	__u32 index = NO_ROW;

	/* The collector would never free a row of a vCPU that it has removed. */
	if (pool_is_empty(pool) || !bpf_map_lookup_elem(&vcpus, &key->id.serial) ||
	    bpf_map_pop_elem(free_rows, &index))
		return NO_ROW;
	row = bpf_map_lookup_elem(&counters, &index);
	if (!row)
		return NO_ROW;
	__atomic_fetch_add(&control.nr_free_rows[pool], -1, __ATOMIC_RELAXED);

	/* The collector trusts a row's id only once the hash has it, so the hash comes last. */
	row->id = key->id;
	row->min_ns = NO_MIN_NS;
	if (!bpf_map_update_elem(&rows, key, &index, BPF_NOEXIST))
		return index;

	row->id = (struct row_id){};
	bpf_map_push_elem(free_rows, &index, BPF_ANY);
	__atomic_fetch_add(&control.nr_free_rows[pool], 1, __ATOMIC_RELAXED);
	return NO_ROW;
}

/* Where the slot remembers the row of its pending exit. */
static __always_inline __u32 *recent_row_of(struct slot *slot)
{
	return &slot->recent_rows[recent_place(slot->reason)];
}

/*
 * What the slot remembers in place of an index if there was no free row for @reason. It differs for
 * any two reasons with the same recent_place(): the one bit of the hash that NO_ROW overwrites is
 * also a bit of that place.
 */
static __always_inline __u32 no_row_for(__u32 reason)
{
	return NO_ROW | reason_hash(reason);
}

static __noinline struct row_counters *exit_row_find(struct slot *slot)
{
	const struct row_key key = row_key_of(slot, exit_row_id(slot));
	const __u32 *found = bpf_map_lookup_elem(&rows, &key);
	const __u32 index = found ? *found : row_create(&key, POOL_EXITS, &free_exit_rows);

	*recent_row_of(slot) = index == NO_ROW ? no_row_for(slot->reason) : index;
	return bpf_map_lookup_elem(&counters, &index);
}

/* The row of the pending exit, which is created if need be. Returns NULL if the rows are full. */
static __always_inline struct row_counters *exit_row_of(struct slot *slot)
{
	struct row_counters *row = bpf_map_lookup_elem(&counters, recent_row_of(slot));

	/* The index may be another reason's, or left by the last vCPU that had this slot. */
	if (likely(row && row->id.key == slot->reason && row->id.serial == slot->serial))
		return row;
	if (*recent_row_of(slot) == no_row_for(slot->reason) && pool_is_empty(POOL_EXITS))
		return NULL;
	return exit_row_find(slot);
}

/* Inline, unlike drop(): once the rows are full, this is a hot path. */
static __always_inline void drop_for_lack_of_rows(__u32 kind)
{
	drops_increment(drop_index(kind, DROP_ROWS_FULL));
}

/* Adds a sample to @row, or drops it if that is NULL. @parts is NULL if there is no breakdown. */
static __always_inline void row_add(struct row_counters *row, __u32 kind, __u64 ns,
				    const struct breakdown *parts)
{
	if (unlikely(!row)) {
		drop_for_lack_of_rows(kind);
		return;
	}
	if (parts)
		row_counters_add_breakdown(row, parts);
	row_counters_add(row, ns, &control.bucket_table);
}
