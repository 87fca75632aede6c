/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The sampling timer's program, and the event "host": where a vCPU's thread is, outside the guest. */
#pragma once

#include "bpf/extended/exits.bpf.h"

/* From a thread to the serial of the vCPU that the timer last found it running. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MAX_VCPUS);
	__type(key, __u64);
	__type(value, __u32);
} sampled_threads SEC(".maps");

/* The kernel gives no stack for an interrupt that it takes to be from the guest. */
static __always_inline void host_sample_send(const __u64 *context, __u32 serial)
{
	struct row_id row = { .serial = serial, .kind = EVENT_HOST };
	__u64 ip = 0;

	if (bpf_get_stack((void *)context, &ip, sizeof(ip), 0) > 0)
		row.key = ip;
	else if (bpf_get_stack((void *)context, &ip, sizeof(ip), BPF_F_USER_STACK) > 0)
		row.detail = HOST_IN_USER_SPACE;
	sample_send(row, bpf_ktime_get_ns());
}

/* The first tick of an exit for an interrupt is what ended the guest's run. */
static __always_inline bool tick_is_guests(const struct slot *slot)
{
	return slot_is_in_guest(slot) || (exit_is_interrupt(slot) && !sample_is_flagged(slot));
}

/* @slot is that of the current thread's vCPU. The raw programs find none while the VMM runs. */
static __always_inline void on_tick(const struct slot *slot, const __u64 *context)
{
	const __u64 thread = bpf_get_current_pid_tgid();
	const __u32 *serial;

	if (!event_is_on(EVENT_HOST)) {
		if (slot)
			sample_flag_vcpu(slot);
		return;
	}
	serial = bpf_map_lookup_elem(&sampled_threads, &thread);
	if (slot && (!serial || *serial != slot->serial))
		bpf_map_update_elem(&sampled_threads, &thread, &slot->serial, BPF_ANY);
	if (slot && tick_is_guests(slot))
		sample_flag_vcpu(slot);
	else if (slot)
		host_sample_send(context, slot->serial);
	else if (serial)
		host_sample_send(context, *serial);
}
