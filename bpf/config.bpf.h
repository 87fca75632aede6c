/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every BPF object has: its settings, and the processes that the user has listed. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "bpf/shared/layout.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

const volatile struct config config SEC(".rodata");

/* The processes that enum scope refers to: from pid to start_ticks. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u64);
} listed SEC(".maps");

/* A time since boot, as the collector's /proc would show it. */
static __always_inline __u64 ticks_of(__u64 boottime_ns)
{
	return (boottime_ns + config.boottime_offset_ns) / config.tick_ns;
}
