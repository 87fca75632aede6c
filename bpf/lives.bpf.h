/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The classic path cannot look into a task. It keeps a byte for each of the host's pids instead,
 * which it renews when a process is born.
 */
#pragma once

#include "bpf/maps.bpf.h"

enum {
	LIFE_IS_NEW = 1,   /* born since we attached, so not the process that the user listed */
	LIFE_DESCENDS = 2, /* from the collector */
	LIFE_HAD_VCPU = 4,
	/* The other bits count the processes with vCPUs that have had this pid. */
	LIFE_STEP = 8,

	MAX_PIDS = 4 * 1024 * 1024,
	LIVES_PER_PAGE = 4096,
};

struct lives_page {
	__u8 lives[LIVES_PER_PAGE];
};

/* In pages, as an array rounds each value up to 8 bytes. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_PIDS / LIVES_PER_PAGE);
	__type(key, __u32);
	__type(value, struct lives_page);
} lives SEC(".maps");

static __always_inline __u8 *life_of(__u32 host_pid)
{
	const __u32 number = host_pid / LIVES_PER_PAGE;
	struct lives_page *page = bpf_map_lookup_elem(&lives, &number);

	return page ? &page->lives[host_pid % LIVES_PER_PAGE] : NULL;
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

/* Runs in the parent, before the child does. */
static __always_inline void life_begin(__u32 host_pid)
{
	const __u8 *parent = life_of(bpf_get_current_pid_tgid() >> 32);
	__u8 *child = life_of(host_pid);
	__u8 life;

	if (!parent || !child)
		return;
	life = *child / LIFE_STEP * LIFE_STEP + (*child & LIFE_HAD_VCPU ? LIFE_STEP : 0);
	if (config.scope == SCOPE_DESCENDANTS &&
	    (*parent & LIFE_DESCENDS ||
	     current_in_collectors_namespace().tgid == config.collector_pid))
		life |= LIFE_DESCENDS;
	*child = life | LIFE_IS_NEW;
}

static __always_inline bool life_is_in_scope(__u8 life, __u32 pid)
{
	if (config.scope == SCOPE_DESCENDANTS)
		return life & LIFE_DESCENDS;
	return (!(life & LIFE_IS_NEW) && bpf_map_lookup_elem(&listed, &pid)) ==
	       (config.scope == SCOPE_LISTED);
}
