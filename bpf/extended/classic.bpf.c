// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What raw.bpf.c in this folder does, for the classic attach mode. There is no breakdown. */
struct slot;
static void guest_code_start_vcpu(const struct slot *slot, _Bool is_at_exit);
#define AFTER_SLOT_CLAIM(slot, hook) guest_code_start_vcpu(slot, (hook) == HOOK_EXIT)

#include "bpf/classic.bpf.c" /* NOLINT(bugprone-suspicious-include) */

#include "bpf/extended/event_records.bpf.h"
#include "bpf/extended/exits.bpf.h"
#include "bpf/extended/timer.bpf.h"

SEC("tracepoint/kvm/kvm_exit")
int kvmstat_extended_exit(const __u64 *record)
{
	struct slot *slot = slot_of(HOOK_EXIT, record);

	if (!slot)
		return KEEP_EVENT;
	/* One thread may run several vCPUs in turn, and current_slot() must find this one. */
	if (unlikely(!slot_is_bound(slot)))
		slot_bind(slot, slot->thread);
	slot->reason = reason_in(HOOK_EXIT, record);
	exit_begin(slot);
	return KEEP_EVENT;
}

/* Ends any stop of a vCPU that is seen running in KVM, and returns the time. */
static __always_inline __u64 resume_now(struct slot *slot)
{
	const __u64 now_ns = bpf_ktime_get_ns();

	stop_end(slot, now_ns);
	return now_ns;
}

static __always_inline int on_extended_entry(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot)
		exit_end(slot, 0, resume_now(slot));
	return KEEP_EVENT;
}

SEC("tracepoint/kvm/kvm_entry")
int kvmstat_extended_entry(const __u64 *record)
{
	return on_extended_entry(HOOK_ENTRY, record);
}

SEC("tracepoint/kvm/kvm_reenter")
int kvmstat_extended_reentry(const __u64 *record)
{
	return on_extended_entry(HOOK_REENTRY, record);
}

SEC("tracepoint/kvm/kvm_userspace_exit")
int kvmstat_extended_userspace_exit(const __u64 *record)
{
	const __u32 result = run_result_in(record);
	struct slot *slot = current_slot();

	if (slot)
		exit_to_userspace(slot, result, resume_now(slot));
	return KEEP_EVENT;
}

static __always_inline void apply_hit_now(struct slot *slot, struct event_hit hit)
{
	if (hit.timing != HIT_NONE)
		event_apply_hit(slot, &hit, resume_now(slot));
}

static __always_inline __u32 current_pid_if_measured(void)
{
	const __u8 *state = pid_state_of(bpf_get_current_pid_tgid() >> 32);
	const __u32 pid = current_in_collectors_namespace().tgid;

	return state && pid_is_in_scope(*state, pid) ? pid : 0;
}

static __always_inline void on_event_hit(struct slot *slot, enum hook hook, const __u64 *record)
{
	struct hook_args args = hook_args_of(slot);

	args.first = field_of(hook, record, RECORD_FIRST);
	args.second = field_of(hook, record, RECORD_SECOND);
	if (hook == HOOK_MMIO)
		mmio_note_access(slot, args.first);
	apply_hit_now(slot, arch_event_hit(hook, &args));
}

/*
 * The thread has no slot. If its process has measured vCPUs, then its vCPU has just moved here, or
 * another VM's vCPU with the same id has taken the slot. Or it was in this exit when we attached.
 */
static __always_inline void on_event_hit_without_slot(enum hook hook, const __u64 *record)
{
	enum { FIRST_EXITS_NS = 100000000 };
	const __u8 *state = pid_state_of(bpf_get_current_pid_tgid() >> 32);
	const struct hook_args args = { field_of(hook, record, RECORD_FIRST),
					field_of(hook, record, RECORD_SECOND), 0,
					config.backend_id };
	const struct event_hit hit = arch_event_hit(hook, &args);

	if (state && *state & PID_HAD_VCPU && hit.timing != HIT_NONE && hit.timing != HIT_END &&
	    control.has_started && bpf_ktime_get_ns() > control.started_ns + FIRST_EXITS_NS &&
	    !control.is_stopping && current_pid_if_measured())
		drop(hit.kind, DROP_EXIT_UNSEEN);
}

/* The record does not say whose pages they are. */
static __always_inline void on_unmap(void)
{
	const char whole_host[16] = "whole host";
	union task_key_words key = { .task.id = current_in_collectors_namespace().tgid };

	bpf_get_current_comm(key.task.comm, sizeof(key.task.comm));
	unmap_record_send(&key, 0, whole_host);
}

/* Each program has a constant role, so the compiler keeps one case. */
static __always_inline void on_hook(enum hook hook, enum hook_role role, const __u64 *record)
{
	/* HOOK_EXIT_INFO shares the exit's tracepoint, and runs before the exit's own program. */
	struct slot *slot = role == ROLE_EXIT_INFO ? slot_of(HOOK_EXIT, record) : current_slot();

	if (role == ROLE_UNMAP)
		on_unmap();
	if (!slot && role == ROLE_EVENT_RECORD)
		event_record_without_vcpu(current_pid_if_measured(), hook, record);
	if (!slot && role == ROLE_EVENT_HIT)
		on_event_hit_without_slot(hook, record);
	if (!slot)
		return;
	switch (role) {
	case ROLE_EXIT_INFO:
		return exit_info_save(slot, record);
	case ROLE_EVENT_HIT:
		return on_event_hit(slot, hook, record);
	case ROLE_IRQ_STATE:
		return irq_state_save(slot, hook, (__u32)field_of(hook, record, RECORD_FIRST));
	case ROLE_EVENT_RECORD:
		return apply_hit_now(slot, event_record_of_vcpu(slot, hook, record));
	case ROLE_SAMPLE:
		return on_tick(slot, record);
	case ROLE_UNMAP:
	case ROLE_BREAKDOWN: /* these two are never loaded */
	case ROLE_PREEMPT:
	case ROLE_EXIT: /* the rest are the roles of the core's hooks */
	case ROLE_REFINE:
	case ROLE_ENTRY:
	case ROLE_IDENTITY:
	case ROLE_PAUSE:
		return;
	}
}

#define SECTION_FOR_CONTEXT_TYPED "tracepoint"
#define SECTION_FOR_CONTEXT_UNTYPED "tracepoint"
#define SECTION_FOR_CONTEXT_RECORD "tracepoint"
#define SECTION_FOR_CONTEXT_TIMER "perf_event"
#define SECTION_FOR_CONTEXT_KPROBE "kprobe"

#define PROGRAM(hook, name, role, context)                                 \
	SEC(SECTION_FOR_##context) int kvmstat_##name(const __u64 *record) \
	{                                                                  \
		on_hook(hook, role, record);                               \
		return (context) == CONTEXT_TIMER ? 0 : KEEP_EVENT;        \
	}

EXTENDED_HOOKS(PROGRAM)
