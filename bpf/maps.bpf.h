/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The state that the programs share with the collector. Every hash is preallocated: one that is
 * not can refuse an insert while interrupts are off, and makes Linux 5.10 warn.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "bpf/layout.h"
#include "vmlinux-headers/vmlinux.h"

const volatile struct config config = {};

/* Advanced by the collector before each read. It is 0 until every program is attached. */
__u64 epoch = 0;

/* Set before the entry program is detached: from then on, no exit is expected to end. */
bool is_stopping = false;

/* Serial numbers given so far. */
__u32 last_serial = 0;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct row_key);
	__type(value, struct tally);
} rows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_VCPUS);
	__type(key, __u32);
	__type(value, struct vcpu_identity);
} vcpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct process_id);
	__type(value, __u8);
} listed SEC(".maps");

/* Wakes the collector for a new vCPU, so that it reads the VM's name while there is one. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} doorbell SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_DROP_CAUSES);
	__type(key, __u32);
	__type(value, __u64);
} drops SEC(".maps");

static __noinline void drop(__u32 cause)
{
	__u64 *count = bpf_map_lookup_elem(&drops, &cause);

	/* Atomic, as one program can preempt the other on this CPU. */
	if (count)
		__sync_fetch_and_add(count, 1);
}
