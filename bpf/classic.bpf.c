// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The core for kernels before 5.15, or without BTF: what raw.bpf.c does, on the classic tracepoints
 * kvm:kvm_exit and kvm:kvm_entry. A classic program sees only the trace record and the current
 * thread, so it knows a vCPU by its process and its vCPU id.
 *
 * This is a BPF object of its own because libbpf needs the kernel's BTF for any object with CO-RE
 * relocations.
 */
#include "bpf/classic_slots.bpf.h"
#include "bpf/maps.bpf.h"
#include "bpf/rows.bpf.h"
#include "bpf/shared/pairing.h"

static __always_inline __u32 reason_in(enum hook hook, const __u64 *record)
{
	return arch_reason(hook, field_of(hook, record, RECORD_FIRST),
			   field_of(hook, record, RECORD_SECOND));
}

SEC("tracepoint/kvm/kvm_exit")
int kvmstat_exit(const __u64 *record)
{
	struct slot *slot = slot_of(HOOK_EXIT, record);

	if (!slot)
		return KEEP_EVENT;
	slot->reason = reason_in(HOOK_EXIT, record);
	if (unlikely(!slot_is_in_guest(slot)) && !control.is_stopping)
		drop(EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	slot->exit_ns = bpf_ktime_get_ns();
	return KEEP_EVENT;
}

static __always_inline int on_entry(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);
	__u64 ns;

	if (!slot || (ARCH_CANCELS_ENTRIES && entry_repeats(slot, bpf_ktime_get_ns())))
		return KEEP_EVENT;
	if (unlikely(slot_is_in_guest(slot))) {
		drop(EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		return KEEP_EVENT;
	}
	ns = exit_duration_ns(slot, bpf_ktime_get_ns());
	slot->exit_ns = IN_GUEST;
	row_add(exit_row_of(slot), EVENT_VMEXIT, ns, NULL);
	return KEEP_EVENT;
}

SEC("tracepoint/kvm/kvm_entry")
int kvmstat_entry(const __u64 *record)
{
	return on_entry(HOOK_ENTRY, record);
}

SEC("tracepoint/kvm/kvm_reenter")
int kvmstat_reentry(const __u64 *record)
{
	return on_entry(HOOK_REENTRY, record);
}

#define REFINE_PROGRAM(name, hook)                                                              \
	SEC("tracepoint") int name(const __u64 *record)                                         \
	{                                                                                       \
		struct slot *slot = slot_of(hook, record);                                      \
                                                                                                \
		if (slot)                                                                       \
			exit_refine(slot, reason_in(hook, record), config.only_refined_reason); \
		return KEEP_EVENT;                                                              \
	}

REFINE_PROGRAM(kvmstat_refine_a, HOOK_REFINE_A)
REFINE_PROGRAM(kvmstat_refine_b, HOOK_REFINE_B)
REFINE_PROGRAM(kvmstat_refine_c, HOOK_REFINE_C)
REFINE_PROGRAM(kvmstat_refine_d, HOOK_REFINE_D)

static __always_inline __u32 run_result_in(const __u64 *record)
{
	return run_result_of((__u32)field_of(HOOK_USERSPACE_EXIT, record, RECORD_FIRST),
			     (__s32)field_of(HOOK_USERSPACE_EXIT, record, RECORD_SECOND));
}

SEC("tracepoint/kvm/kvm_userspace_exit")
int kvmstat_userspace_exit(const __u64 *record)
{
	struct slot *slot = run_result_is_a_stop(run_result_in(record)) ? current_slot() : NULL;
	__u64 now_ns;

	if (!slot)
		return KEEP_EVENT;
	now_ns = bpf_ktime_get_ns();
	stop_end(slot, now_ns);
	if (ARCH_CANCELS_ENTRIES)
		entry_cancel(slot, now_ns);
	stop_begin(slot, now_ns);
	return KEEP_EVENT;
}

SEC("tracepoint/kvm/kvm_fpu")
int kvmstat_fpu(const __u64 *record)
{
	struct slot *slot = current_slot();

	if (slot && slot_was_stopped(slot))
		stop_follow_fpu(slot, field_of(HOOK_FPU, record, RECORD_FIRST), bpf_ktime_get_ns());
	return KEEP_EVENT;
}

/* The record's fields are the new pid and the flags of clone(). */
SEC("tracepoint/task/task_newtask")
int kvmstat_new_task(const __u64 *record)
{
	enum { CLONE_THREAD = 0x10000 };

	if (!(field_of(HOOK_NEW_TASK, record, RECORD_SECOND) & CLONE_THREAD))
		pid_state_reset(field_of(HOOK_NEW_TASK, record, RECORD_FIRST));
	return KEEP_EVENT;
}
