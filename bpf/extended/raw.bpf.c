// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The core's raw programs, and beside them those for the other events, --breakdown, "trace" and
 * "profile". The collector loads this object in place of the core's when one of those is on. A
 * program named kvmstat_extended_X then takes the place of the core's kvmstat_X. The options are
 * read-only data, so the verifier removes the code of those that are off.
 */
struct slot;
static void breakdown_start_vcpu(const struct slot *slot);
static void guest_code_start_vcpu(const struct slot *slot, _Bool is_at_exit);
#define AFTER_SLOT_CLAIM(slot, hook) \
	(breakdown_start_vcpu(slot), guest_code_start_vcpu(slot, (hook) == HOOK_EXIT))

#include "bpf/raw.bpf.c" /* NOLINT(bugprone-suspicious-include) */

#include "bpf/extended/doorbells.bpf.h"
#define AFTER_KEYED_ROW_CREATE row_mark_if_doorbell

#include "bpf/extended/breakdown.bpf.h"
#include "bpf/extended/event_records.bpf.h"
#include "bpf/extended/exits.bpf.h"
#include "bpf/extended/preempt.bpf.h"
#include "bpf/extended/timer.bpf.h"

SEC("tp_btf/kvm_exit")
int kvmstat_extended_exit(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(HOOK_EXIT, args);
	struct slot *slot = slot_for_exit(vcpu);

	if (slot) {
		arch_read_reason(&slot->reason, HOOK_EXIT, args, vcpu);
		exit_begin(slot);
	}
	return 0;
}

static __always_inline int on_extended_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_entry(hook, vcpu);
	struct hook_args hook_args;
	__u64 now_ns;

	if (!slot)
		return 0;
	now_ns = bpf_ktime_get_ns();
	/* As in the core, only a long exit can be a freed vCPU's. */
	if (unlikely(now_ns - slot->exit_ns >= SHORT_NS) && slot_renew(slot, hook, vcpu))
		return 0;
	hook_args = hook_args_of(slot);
	if (any_event_with(HIT_AT_ENTRY))
		arch_read_hook_args(&hook_args, HOOK_ENTRY, args,
				    (const struct kvm_vcpu *)slot->owner);
	stop_end(slot, now_ns);
	breakdown_catch_up(slot, now_ns);
	exit_end(slot, (__u32)hook_args.first, now_ns);
	return 0;
}

SEC("tp_btf/kvm_entry")
int kvmstat_extended_entry(const __u64 *args)
{
	return on_extended_entry(HOOK_ENTRY, args);
}

SEC("tp_btf/kvm_reenter")
int kvmstat_extended_reentry(const __u64 *args)
{
	return on_extended_entry(HOOK_REENTRY, args);
}

/*
 * kvm_mmio fires twice for a read that the VMM answers, and only the second makes a sample. So if
 * the kernel has skipped our program for the first, one of its misses has lost nothing.
 */
static __always_inline void excuse_missed_mmio_request(const struct slot *slot)
{
	const struct pending_event *mmio = pending_event_of(slot, EVENT_MMIO);
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)slot->owner;

	if (mmio && unlikely(mmio->fired_in_exit_ns != slot->exit_ns) &&
	    !BPF_CORE_READ(vcpu, run, mmio.is_write))
		drops_increment(MISSED_MMIO_REQUESTS);
}

SEC("raw_tp/kvm_userspace_exit")
int kvmstat_extended_userspace_exit(const __u64 *args)
{
	const __u32 result = run_result_of((__u32)argument(args, 0), (__s32)argument(args, 1));
	struct slot *slot = slot_of_ioctl();
	__u64 now_ns;

	if (!slot)
		return 0;
	/* A second return with no entry between may be from a new vCPU in a freed vCPU's slot. */
	if (event_is_on(EVENT_USERSPACE) && slot_has_hit(slot, EVENT_USERSPACE) &&
	    slot_invalidate(slot, slot->owner))
		return 0;
	if (result == RUN_MMIO)
		excuse_missed_mmio_request(slot);
	now_ns = bpf_ktime_get_ns();
	stop_end(slot, now_ns);
	if (extended.has_breakdown)
		breakdown_enter_vmm(slot, now_ns);
	exit_to_userspace(slot, result, now_ns);
	return 0;
}

SEC("raw_tp/kvm_fpu")
int kvmstat_extended_fpu(const __u64 *args)
{
	const bool is_load = (__u32)argument(args, 0);
	struct slot *slot = current_slot();

	if (slot && unlikely(slot_was_stopped(slot)))
		stop_follow_fpu(slot, is_load, bpf_ktime_get_ns());
	if (slot && extended.has_breakdown)
		breakdown_set_state(slot, is_load ? IN_KVM : IN_VMM, bpf_ktime_get_ns());
	return 0;
}

static __noinline void vcpu_switch_out(__u64 link, const __u64 *args)
{
	const struct task_struct *thread = (const struct task_struct *)args[1];
	const bool sleeps = thread_sleeps(thread, args);
	struct slot *slot = slot_of_link(link);

	if (slot && breakdown_switch_out(slot, thread, sleeps) && sleeps)
		sleep_save_stack(slot, args);
}

static __noinline void vcpu_switch_in(__u64 link)
{
	const struct slot *slot = slot_of_link(link);

	if (slot)
		sleep_keep_if_longest(slot, breakdown_switch_in(slot));
}

/* sched_switch(is_preempted, previous, next) */
static __always_inline void on_sched_switch(const __u64 *args)
{
	const __u64 out = vcpu_link_of((const struct task_struct *)args[1]);
	const __u64 in = vcpu_link_of((const struct task_struct *)args[2]);

	/* This comparison is all that a switch between the host's other tasks costs. */
	if (likely(!(out | in)))
		return;
	vcpu_switch_out(out, args);
	vcpu_switch_in(in);
}

static __always_inline void on_vcpu_wakeup(void)
{
	struct slot *slot = current_slot();

	if (slot)
		breakdown_add_polling(slot);
}

/* This runs before the exit's own program, so it may be the first to see a vCPU. */
static __always_inline void on_exit_info(const __u64 *record)
{
	const __u64 link = vcpu_link_of(bpf_get_current_task_btf());
	const struct slot *slot = link ? slot_for_exit(vcpu_of_link(link)) : NULL;

	if (slot)
		exit_info_save(slot, record);
}

static __always_inline void apply_hit_now(struct slot *slot, struct event_hit hit)
{
	__u64 now_ns;

	if (hit.timing == HIT_NONE)
		return;
	now_ns = bpf_ktime_get_ns();
	stop_end(slot, now_ns);
	breakdown_catch_up(slot, now_ns);
	event_apply_hit(slot, &hit, now_ns);
}

static __always_inline void on_event_hit(enum hook hook, const __u64 *args)
{
	const __u64 link = vcpu_link_of(bpf_get_current_task_btf());
	/* But for x86, KVM completes an MMIO read from the VMM before it loads the vCPU. */
	struct slot *slot = hook == HOOK_MMIO && !link ? slot_of_ioctl() : slot_of_link(link);
	struct hook_args hook_args;

	if (!slot)
		return;
	hook_args = hook_args_of(slot);
	arch_read_hook_args(&hook_args, hook, args, (const struct kvm_vcpu *)slot->owner);
	if (hook == HOOK_MMIO)
		mmio_note_access(slot, hook_args.first);
	apply_hit_now(slot, arch_event_hit(hook, &hook_args));
}

static __always_inline void on_irq_state(enum hook hook, const __u64 *args)
{
	const struct slot *slot = current_slot();

	if (slot)
		irq_state_save(slot, hook, (__u32)argument(args, 0));
}

static __always_inline __u32 current_pid_if_measured(void)
{
	const struct task_struct *thread = (const struct task_struct *)bpf_get_current_task();
	struct process_id id = {};

	return process_identify(&id, BPF_CORE_READ(thread, group_leader)) ? id.pid : 0;
}

static __always_inline void on_event_record(enum hook hook, const __u64 *record)
{
	struct slot *slot = current_slot();
	const __u64 inode = slot ? vm_inode((const struct kvm_vcpu *)slot->owner) : 0;

	/* These fire before a vCPU's first entry too, when the slot may still be a freed vCPU's. */
	if (slot && (!inode || slot_is_of_vm(slot, inode)))
		apply_hit_now(slot, event_record_of_vcpu(slot, hook, record));
	else
		event_record_without_vcpu(current_pid_if_measured(), hook, record);
}

/* kvm_unmap_gfn_range(kvm, range). x86 calls it a second time for the memory map of SMM. */
static __always_inline void on_unmap(const struct pt_regs *regs)
{
	const struct kvm *kvm = (const struct kvm *)BPF_CORE_READ(regs, FIRST_ARGUMENT);
	const struct kvm_gfn_range *range =
		(const struct kvm_gfn_range *)BPF_CORE_READ(regs, SECOND_ARGUMENT);
	const struct task_struct *process = BPF_CORE_READ(kvm, mm, owner, group_leader);
	struct process_id id = {};
	union task_key_words key;
	char comm[16];

	if (BPF_CORE_READ(range, slot, as_id) || !process_identify(&id, process))
		return;
	task_key_read(&key, (const struct task_struct *)bpf_get_current_task(), kvm);
	bpf_core_read(comm, sizeof(comm), &process->comm);
	unmap_record_send(&key, id.pid, comm);
}

/* Each program has a constant role, so the compiler keeps one case. */
static __always_inline void on_hook(enum hook hook, enum hook_role role, const __u64 *context)
{
	switch (role) {
	case ROLE_BREAKDOWN:
		return hook == HOOK_SCHED_SWITCH ? on_sched_switch(context) : on_vcpu_wakeup();
	case ROLE_EXIT_INFO:
		return on_exit_info(context);
	case ROLE_EVENT_HIT:
		return on_event_hit(hook, context);
	case ROLE_IRQ_STATE:
		return on_irq_state(hook, context);
	case ROLE_EVENT_RECORD:
		return on_event_record(hook, context);
	case ROLE_SAMPLE:
		return on_tick(current_slot(), context);
	case ROLE_PREEMPT:
		return hook == HOOK_PREEMPT_SWITCH ? on_preempt_switch(context) :
						     on_preempt_wakeup(context);
	case ROLE_UNMAP:
		if (hook == HOOK_UNMAP_GFN)
			on_unmap((const struct pt_regs *)context);
		return;
	case ROLE_EXIT: /* these are the roles of the core's hooks */
	case ROLE_REFINE:
	case ROLE_ENTRY:
	case ROLE_IDENTITY:
	case ROLE_PAUSE:
		return;
	}
}

#define SECTION_FOR_CONTEXT_TYPED "tp_btf"
#define SECTION_FOR_CONTEXT_UNTYPED "raw_tp"
#define SECTION_FOR_CONTEXT_RECORD "tracepoint"
#define SECTION_FOR_CONTEXT_TIMER "perf_event"
#define SECTION_FOR_CONTEXT_KPROBE "kprobe"

#define PROGRAM(hook, name, role, context)                                                       \
	SEC(SECTION_FOR_##context) int kvmstat_##name(const __u64 *args)                         \
	{                                                                                        \
		on_hook(hook, role, args);                                                       \
		return (context) == CONTEXT_RECORD || (context) == CONTEXT_KPROBE ? KEEP_EVENT : \
										    0;           \
	}

EXTENDED_HOOKS(PROGRAM)
