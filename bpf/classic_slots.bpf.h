/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the classic programs find a vCPU's slot: by its pid, that pid's generation, and its vCPU id. */
#pragma once

#include "bpf/classic_args.bpf.h"
#include "bpf/classic_pids.bpf.h"
#include "bpf/slots.bpf.h"

/* arch/NAME/keys.h, with arch_reason() and arch_event_hit(), which arch/arch.h describes. */
#include ARCH_KEYS

/* From a thread to the index of the slot that it used last, for the records without a vCPU id. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, NR_SLOTS);
	__type(key, __u32);
	__type(value, __u32);
} threads SEC(".maps");

/* The thread that a tracepoint fired on, and the vCPU that it was about. */
struct caller {
	__u64 owner;
	__u8 *pid_state;
	__u32 host_pid;
	__u32 thread;
	__u32 vcpu_id;
};

static __always_inline bool has_vcpu_ids(void)
{
	return config.places[HOOK_EXIT][RECORD_VCPU_ID].size;
}

/* The pid and its generation as one number. */
static __always_inline __u32 process_of(__u32 host_pid, __u8 pid_state)
{
	return host_pid * (256 / PID_GENERATION_STEP) + pid_state / PID_GENERATION_STEP;
}

/* The low half mixes the process and the vCPU id, as it alone chooses the home slot. */
static __always_inline __u64 owner_of(const struct caller *caller)
{
	const __u32 process = process_of(caller->host_pid, *caller->pid_state);

	return (__u64)process << 32 | (process * 4099 + caller->vcpu_id) << 1;
}

/* Whether the map "threads" leads from the slot's last thread to the slot. */
static __always_inline bool slot_is_bound(const struct slot *slot)
{
	const __u32 *index = bpf_map_lookup_elem(&threads, &slot->thread);

	return index && *index == slot_index(slot);
}

/* The slot's last thread is deleted from "threads" first, so that map cannot fill up. */
static __noinline void slot_bind(struct slot *slot, __u32 thread)
{
	const __u32 index = slot_index(slot);

	if (slot_is_bound(slot))
		bpf_map_delete_elem(&threads, &slot->thread);
	slot->thread = thread;
	bpf_map_update_elem(&threads, &thread, &index, BPF_ANY);
}

/* Returns NULL for a thread that has run no measured vCPU. */
static __noinline struct slot *current_slot(void)
{
	const __u64 ids = bpf_get_current_pid_tgid();
	const __u32 *index = bpf_map_lookup_elem(&threads, &(__u32){ (__u32)ids });
	struct slot *slot = index ? slot_at(*index) : NULL;
	const __u8 *pid_state = pid_state_of(ids >> 32);

	/* The thread's number may have been reused, and so may the slot. */
	if (!slot || !pid_state || slot->owner >> 32 != process_of(ids >> 32, *pid_state))
		return NULL;
	return slot->owner & OWNER_IGNORED ? NULL : slot;
}

/* Returns NULL at an entry, as the new vCPU has no exit to end. */
static __noinline struct slot *vcpu_register(const struct caller *caller, enum hook hook)
{
	const struct bpf_pidns_info ids = current_in_collectors_namespace();
	struct vcpu_identity identity = {
		.first_seen_ns = bpf_ktime_get_ns(),
		.vm_key = caller->host_pid,
		.vm_generation = *caller->pid_state / PID_GENERATION_STEP,
		.process = { .start_ticks = ticks_of(bpf_ktime_get_boot_ns()), .pid = ids.tgid },
		.vcpu_id = has_vcpu_ids() ? caller->vcpu_id : ids.pid,
		.is_measured = ids.tgid && pid_is_in_scope(*caller->pid_state, ids.tgid),
	};
	struct slot *slot;

	bpf_get_current_comm(identity.comm, sizeof(identity.comm));
	*caller->pid_state |= PID_HAD_VCPU;
	slot = slot_claim(caller->owner, &identity, hook);
	if (slot && hook != HOOK_EXIT)
		slot_bind(slot, caller->thread);
	return hook == HOOK_EXIT ? slot : NULL;
}

/*
 * If a slot has the caller's owner but another thread, either the vCPU has moved to this thread, or
 * the process has a second VM with the same vCPU id. A vCPU can move only during an exit, so the
 * caller takes the slot over if it is in one. Otherwise both vCPUs are running, and each needs a
 * slot of its own, so that every row keeps a single writer.
 */
static __noinline struct slot *slot_search(const struct caller *caller, enum hook hook)
{
	for (__u32 step = 0; step < MAX_PROBES; step++) {
		struct slot *slot = &slots[slot_probe(caller->owner, step)];

		if (slot->owner == caller->owner && slot->thread == caller->thread)
			return slot;
		if (slot->owner == (caller->owner | OWNER_IGNORED))
			return NULL;
	}
	for (__u32 step = 0; step < MAX_PROBES && hook != HOOK_EXIT; step++) {
		struct slot *slot = &slots[slot_probe(caller->owner, step)];

		if (slot->owner == caller->owner && !slot_is_in_guest(slot))
			return slot;
	}
	if (hook == HOOK_EXIT || hook == HOOK_ENTRY || hook == HOOK_REENTRY)
		return vcpu_register(caller, hook);
	return NULL;
}

/* Returns NULL for a vCPU that is not measured, or has not exited yet. */
static __always_inline struct slot *slot_of(enum hook hook, const __u64 *record)
{
	const __u64 ids = bpf_get_current_pid_tgid();
	struct caller caller = { .host_pid = ids >> 32, .thread = (__u32)ids };
	struct slot *slot;

	caller.pid_state = pid_state_of(caller.host_pid);
	if (!caller.pid_state)
		return NULL;
	caller.vcpu_id = has_vcpu_ids() ? field_of(hook, record, RECORD_VCPU_ID) : caller.thread;
	caller.owner = owner_of(&caller);

	slot = slot_at_home(caller.owner);
	if (likely(slot->owner == caller.owner && slot->thread == caller.thread))
		return slot;
	slot = slot_search(&caller, hook);
	if (slot)
		slot_bind(slot, caller.thread);
	return slot;
}
