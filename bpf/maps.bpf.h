/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The maps and global variables of the core programs. The collector sets the sizes that are not
 * given here. Every hash is preallocated: otherwise an insert can fail while interrupts are off,
 * and Linux 5.10 warns.
 */
#pragma once

#include "bpf/config.bpf.h"
#include "bpf/shared/slot.h"

/* Not in .bss, which the slots fill. */
struct control control SEC(".data") = {};

/* Each vCPU's pending exit. A global array, so finding a slot takes no helper call. */
struct slot slots[MAX_VCPUS] = {};

_Static_assert(sizeof(slots) <= 4 << 20, "Linux 5.10 allows a map no larger value than 4 MiB");

/* The table of rows: from (pid, vCPU, reason) to an index in "counters". */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct row_key);
	__type(value, __u32);
} rows SEC(".maps");

/* Each row's sums and histogram. The collector maps this array into its memory. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct row_counters);
} counters SEC(".maps");

struct index_queue {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__type(value, __u32);
};

/* The indexes in "counters" that a new row of exits may take. */
struct index_queue free_exit_rows SEC(".maps");

/* From the serial of each vCPU that has a slot, to its process and its VM. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_VCPUS);
	__type(key, __u32);
	__type(value, struct vcpu_identity);
} vcpus SEC(".maps");

/* Wakes the collector for a new vCPU, so that it reads the VM's name while the process lives. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} new_vcpus SEC(".maps");

/* How many samples are in no row, by drop_index(). */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_DROP_COUNTS);
	__type(key, __u32);
	__type(value, __u64);
} drops SEC(".maps");

static __always_inline void drops_increment(__u32 index)
{
	__u64 *count = bpf_map_lookup_elem(&drops, &index);

	/* One program can preempt another on this CPU. Linux 5.10 has only the relaxed add. */
	if (count)
		__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static __noinline void drop(__u32 kind, enum drop_cause cause)
{
	drops_increment(drop_index(kind, cause));
}
