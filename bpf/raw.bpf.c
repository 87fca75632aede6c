// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The core: times every VM exit from the tracepoints kvm_exit and kvm_entry.
 *
 *   kvm_exit    slots[vcpu] = { reason, now }
 *   kvm_entry   ns = now - slots[vcpu].exit_ns
 *               row = counters[rows[pid, vcpu, reason]]
 *               row.total_ns += ns, row.buckets[log scale of ns]++, and the squares, min and max
 *
 * maps.bpf.h declares the maps, and shared/row_counters.h has the last line. Nothing is sent to
 * user space for an exit: the collector maps "counters", and subtracts what it read last time.
 *
 * These programs run on raw tracepoints, so the kernel builds no trace record, and a vCPU is known
 * by its address. classic.bpf.c does the same before Linux 5.15, and without BTF. A section's name
 * gives the program's type and its usual tracepoint, but the collector attaches the program to the
 * tracepoint that arch/ names for its hook.
 *
 * The first two programs are the hot path, and on x86 run with interrupts off. The clock is read
 * last at the exit and first at the entry, so that little of our own work is in the time.
 */
#include "bpf/maps.bpf.h"
#include "bpf/raw_slots.bpf.h"
#include "bpf/raw_vcpu_facts.bpf.h"
#include "bpf/rows.bpf.h"
#include "bpf/shared/pairing.h"

SEC("tp_btf/kvm_exit")
int kvmstat_exit(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(HOOK_EXIT, args);
	struct slot *slot = slot_for_exit(vcpu);

	if (!slot)
		return 0;
	arch_read_reason(&slot->reason, HOOK_EXIT, args, vcpu);
	if (unlikely(!slot_is_in_guest(slot)) && !control.is_stopping)
		drop(EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	slot->exit_ns = bpf_ktime_get_ns();
	return 0;
}

#define NO_EXIT (~0ULL)

/*
 * Each rare case makes an exit look long, so short exits need none of these checks: a new vCPU
 * that has found a freed vCPU's slot, an entry with no exit pending, a pause, and a clock that
 * stepped back. Returns the exit's real duration, or NO_EXIT.
 */
static __noinline __u64 long_exit_ns(struct slot *slot, enum hook hook, const struct kvm_vcpu *vcpu,
				     __u64 now_ns)
{
	if (slot_renew(slot, hook, vcpu))
		return NO_EXIT;
	if (unlikely(slot_is_in_guest(slot))) {
		drop(EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		return NO_EXIT;
	}
	return exit_duration_ns(slot, now_ns);
}

static __always_inline int on_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_entry(hook, vcpu);
	struct row_counters *row;
	__u64 now_ns;
	__u64 ns;

	if (!slot)
		return 0;
	now_ns = bpf_ktime_get_ns();
	if (ARCH_CANCELS_ENTRIES && entry_repeats(slot, now_ns))
		return 0;
	ns = now_ns - slot->exit_ns;
	if (unlikely(ns >= SHORT_NS))
		ns = long_exit_ns(slot, hook, vcpu, now_ns);
	if (unlikely(ns == NO_EXIT))
		return 0;
	slot->exit_ns = IN_GUEST;

	row = exit_row_of(slot);
	if (likely(row))
		row_counters_add(row, ns, &control.bucket_table);
	else
		drop_for_lack_of_rows(EVENT_VMEXIT);
	return 0;
}

SEC("tp_btf/kvm_entry")
int kvmstat_entry(const __u64 *args)
{
	return on_entry(HOOK_ENTRY, args);
}

/* The programs below are for other architectures' tracepoints, for nested guests and for pauses. */

/* LoongArch has a second tracepoint for entries. */
SEC("tp_btf/kvm_reenter")
int kvmstat_reentry(const __u64 *args)
{
	return on_entry(HOOK_REENTRY, args);
}

/* A tracepoint that follows the exit has a more precise reason, such as x86's kvm_nested_vmexit. */
static __always_inline int on_refine(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_if_measured(vcpu);
	__u32 reason = NO_REFINEMENT;

	if (slot) {
		arch_read_reason(&reason, hook, args, vcpu);
		exit_refine(slot, reason, config.only_refined_reason);
	}
	return 0;
}

#define REFINE_PROGRAM(name, hook)                \
	SEC("tp_btf") int name(const __u64 *args) \
	{                                         \
		return on_refine(hook, args);     \
	}

REFINE_PROGRAM(kvmstat_refine_a, HOOK_REFINE_A)
REFINE_PROGRAM(kvmstat_refine_b, HOOK_REFINE_B)
REFINE_PROGRAM(kvmstat_refine_c, HOOK_REFINE_C)
REFINE_PROGRAM(kvmstat_refine_d, HOOK_REFINE_D)

static __noinline void stop_current_vcpu(void)
{
	struct slot *slot = slot_of_ioctl();
	__u64 now_ns;

	if (!slot)
		return;
	now_ns = bpf_ktime_get_ns();
	stop_end(slot, now_ns);
	if (ARCH_CANCELS_ENTRIES)
		entry_cancel(slot, now_ns);
	stop_begin(slot, now_ns);
}

/* KVM_RUN returns, which may begin a pause: see shared/pairing.h. */
SEC("raw_tp/kvm_userspace_exit")
int kvmstat_userspace_exit(const __u64 *args)
{
	const __u32 result = run_result_of((__u32)argument(args, 0), (__s32)argument(args, 1));

	if (unlikely(run_result_is_a_stop(result)))
		stop_current_vcpu();
	return 0;
}

/*
 * x86 has no tracepoint for the start of KVM_RUN, but loads the guest's FPU state there, so kvm_fpu
 * tells that a pause has ended. On the other architectures the next entry ends it.
 */
SEC("raw_tp/kvm_fpu")
int kvmstat_fpu(const __u64 *args)
{
	struct slot *slot = current_slot();

	if (slot && unlikely(slot_was_stopped(slot)))
		stop_follow_fpu(slot, (__u32)argument(args, 0), bpf_ktime_get_ns());
	return 0;
}

/* On s390x nothing in a vCPU shows that it has yet to run, but a tracepoint reports each new one. */
SEC("tp_btf/kvm_s390_create_vcpu")
int kvmstat_create_vcpu(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(HOOK_CREATE_VCPU, args);
	struct slot *slot = slot_search(address_of(vcpu));

	if (slot && vcpu && arch_vcpu_is_new(HOOK_CREATE_VCPU, vcpu))
		slot_invalidate(slot, address_of(vcpu));
	return 0;
}

/*
 * The last two programs are on no tracepoint. The collector runs this one at its start, over every
 * open file, to find the vCPUs that may never exit again.
 */
SEC("iter/task_file")
int kvmstat_find_vcpus(const struct bpf_iter__task_file *context)
{
	const struct task_struct *task = (const struct task_struct *)address_of(context->task);
	const __u64 address = vcpu_of_file((const struct file *)address_of(context->file), task);
	struct vcpu_identity identity;

	if (!address)
		return 0;
	vcpu_identify(&identity, address, BPF_CORE_READ(task, group_leader));
	bpf_seq_write(context->meta->seq, &identity, sizeof(identity));
	return 0;
}

/*
 * The collector runs this for a vCPU that has long been in one exit, or has made none. The
 * arguments are the vCPU's address, vm_key and vm_generation.
 */
SEC("raw_tp")
int kvmstat_probe_vcpu(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)args[0];

	control.probed = (struct vcpu_facts){ .exists = vcpu_exists(vcpu, args[1], args[2]) };
	if (control.probed.exists)
		vcpu_read_facts(&control.probed, vcpu);
	return 0;
}
