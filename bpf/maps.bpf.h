/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The state that the programs share with the collector. Every hash is preallocated: one that is
 * not can refuse an insert while interrupts are off, and makes Linux 5.10 warn.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "bpf/layout.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

const volatile struct config config SEC(".rodata");
/* Not in .bss, which the slots fill. */
struct control control SEC(".data") = {};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_VCPUS);
	__type(key, __u32);
	__type(value, struct vcpu_identity);
} vcpus SEC(".maps");

/* From pid to start_ticks. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u64);
} listed SEC(".maps");

/* Wakes the collector for a new vCPU, so that it reads the VM's name while there is one. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} doorbell SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, LEFT_OUT_OF_TRACE + 1);
	__type(key, __u32);
	__type(value, __u64);
} losses SEC(".maps");

static __always_inline void count_loss(__u32 place)
{
	__u64 *count = bpf_map_lookup_elem(&losses, &place);

	/* One program can preempt the other on this CPU. Linux 5.10 has only the relaxed add. */
	if (count)
		__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static __noinline void drop(__u32 kind, enum drop_cause cause)
{
	count_loss(loss_place(kind, cause));
}

/* A time since boot, as the collector's /proc would show it. */
static __always_inline __u64 ticks_of(__u64 boottime_ns)
{
	return (boottime_ns + config.boottime_offset_ns) / config.tick_ns;
}
