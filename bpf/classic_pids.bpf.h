/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Classic programs cannot read a task_struct. So they keep one byte of state for each of the host's
 * pids, and reset it when a new process gets that pid.
 */
#pragma once

#include "bpf/maps.bpf.h"

enum {
	PID_IS_NEW = 1,	  /* forked since we attached, so not the process that the user listed */
	PID_DESCENDS = 2, /* from the collector, or from a listed process whose children count */
	PID_HAD_VCPU = 4,
	/* The other bits are a generation: how many processes with vCPUs have had this pid. */
	PID_GENERATION_STEP = 8,

	MAX_PIDS = 4 * 1024 * 1024,
	PIDS_PER_PAGE = 4096,
};

struct pid_page {
	__u8 states[PIDS_PER_PAGE];
};

/* In pages, as an array map rounds each value up to 8 bytes. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_PIDS / PIDS_PER_PAGE);
	__type(key, __u32);
	__type(value, struct pid_page);
} pid_states SEC(".maps");

static __always_inline __u8 *pid_state_of(__u32 host_pid)
{
	const __u32 number = host_pid / PIDS_PER_PAGE;
	struct pid_page *page = bpf_map_lookup_elem(&pid_states, &number);

	return page ? &page->states[host_pid % PIDS_PER_PAGE] : NULL;
}

/* In a container, the helper gives zeros for a thread in any other namespace, even one below. */
static __always_inline struct bpf_pidns_info current_in_collectors_namespace(void)
{
	const __u64 host_ids = bpf_get_current_pid_tgid();
	struct bpf_pidns_info ids = { .pid = (__u32)host_ids, .tgid = host_ids >> 32 };

	if (config.pid_namespace_device)
		bpf_get_ns_current_pid_tgid(config.pid_namespace_device, config.pid_namespace, &ids,
					    sizeof(ids));
	return ids;
}

static __always_inline bool children_are_in_scope(__u8 state)
{
	__u32 pid;

	if (config.scope != SCOPE_DESCENDANTS && !config.children_from_ns)
		return false;
	if (state & PID_DESCENDS)
		return true;
	pid = current_in_collectors_namespace().tgid;
	if (config.scope == SCOPE_DESCENDANTS)
		return pid == config.collector_pid;
	return !(state & PID_IS_NEW) && bpf_map_lookup_elem(&listed, &pid);
}

/* Runs in the parent, before the child @host_pid does. */
static __always_inline void pid_state_reset(__u32 host_pid)
{
	const __u8 *parent = pid_state_of(bpf_get_current_pid_tgid() >> 32);
	__u8 *child = pid_state_of(host_pid);
	__u8 state;

	if (!parent || !child)
		return;
	state = *child / PID_GENERATION_STEP * PID_GENERATION_STEP +
		(*child & PID_HAD_VCPU ? PID_GENERATION_STEP : 0);
	if (children_are_in_scope(*parent))
		state |= PID_DESCENDS;
	*child = state | PID_IS_NEW;
}

/* @pid is the process's number in the collector's namespace. */
static __always_inline bool pid_is_in_scope(__u8 state, __u32 pid)
{
	if (config.scope == SCOPE_DESCENDANTS || state & PID_DESCENDS)
		return state & PID_DESCENDS;
	return (!(state & PID_IS_NEW) && bpf_map_lookup_elem(&listed, &pid)) ==
	       (config.scope == SCOPE_LISTED);
}
