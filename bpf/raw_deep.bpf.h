/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The raw path's handlers for all that goes beyond pairing an exit with its entry. */
#pragma once

#include "bpf/deep/deep.bpf.h"
#include "bpf/inside/notes.bpf.h"
#include "bpf/raw_slots.bpf.h"

static __always_inline struct thread_wait current_wait(void)
{
	const struct task_struct *thread = bpf_get_current_task_btf();

	return (struct thread_wait){ thread->sched_info.run_delay, (__u32)thread->pid };
}

static __always_inline struct slot *slot_of_link(__u64 link)
{
	return link ? slot_if_measured(vcpu_of_link(link)) : NULL;
}

static __always_inline struct slot *current_slot(void)
{
	return slot_of_link(vcpu_link_of(bpf_get_current_task_btf()));
}

/* KVM_RUN begins and ends with no vCPU linked to the thread, but its descriptor leads to one. */
static __always_inline struct slot *slot_of_ioctl(void)
{
	struct task_struct *thread = bpf_get_current_task_btf();
	const __u32 fd =
		(__u32)arch_first_argument((const struct pt_regs *)bpf_task_pt_regs(thread));
	const struct files_struct *files = (const struct files_struct *)address_of(thread->files);
	const struct file *file = NULL;
	const struct kvm_vcpu *vcpu;

	bpf_probe_read_kernel(&file, sizeof(struct file *), BPF_CORE_READ(files, fdt, fd) + fd);
	vcpu = BPF_CORE_READ(file, private_data);
	return vcpu ? slot_if_measured(vcpu) : NULL;
}

static __always_inline int on_deep_exit(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_exit(vcpu);

	if (slot) {
		arch_read_code(&slot->reason, hook, args, vcpu);
		deep_exit_begin(slot);
	}
	return 0;
}

static __always_inline int on_deep_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_entry(hook, vcpu);
	struct clues clues;
	__u64 now_ns;

	if (!slot)
		return 0;
	now_ns = bpf_ktime_get_ns();
	if (unlikely(!exit_is_short(slot, now_ns)) && slot_renew(slot, hook, vcpu))
		return 0;
	clues = clues_of(slot);
	if (exits_make_marks())
		arch_read_clues(&clues, HOOK_ENTRY, args, (const struct kvm_vcpu *)slot->owner);
	deep_exit_end(slot, (__u32)clues.first, now_ns);
	return 0;
}

static __always_inline int on_mark(enum hook hook, const __u64 *args)
{
	const __u64 link = vcpu_link_of(bpf_get_current_task_btf());
	/* Only x86 links the vCPU before it takes the VMM's answer to a read. */
	struct slot *slot = hook == HOOK_MMIO && !link ? slot_of_ioctl() : slot_of_link(link);
	struct clues clues;

	if (!slot)
		return 0;
	clues = clues_of(slot);
	arch_read_clues(&clues, hook, args, (const struct kvm_vcpu *)slot->owner);
	deep_mark(slot, hook, &clues);
	return 0;
}

static __always_inline int on_hint(enum hook hook, const __u64 *args)
{
	const struct slot *slot = current_slot();

	if (slot)
		deep_hint(slot, hook, (__u32)argument(args, 0));
	return 0;
}

/* It runs before the exit's own program, so it may be the first to see a vCPU. */
static __always_inline int on_site(enum hook hook, const __u64 *record)
{
	const __u64 link = vcpu_link_of(bpf_get_current_task_btf());
	const struct slot *slot = link ? slot_for_exit(vcpu_of_link(link)) : NULL;

	if (slot)
		slow_note_site(slot, record);
	return KEEP_EVENT;
}

static __always_inline __u32 current_pid_if_measured(void)
{
	const struct task_struct *thread = (const struct task_struct *)bpf_get_current_task();
	struct process_id id = {};

	return identify_process(&id, BPF_CORE_READ(thread, group_leader)) ? id.pid : 0;
}

static __always_inline int on_note(enum hook hook, const __u64 *record)
{
	struct slot *slot = current_slot();
	const __u64 inode = slot ? vm_inode((const struct kvm_vcpu *)slot->owner) : 0;

	/* These fire before a vCPU's first entry too, when the slot may still be a dead one's. */
	return note_take(inode && !slot_is_of_vm(slot, inode) ? NULL : slot, hook, record);
}

static __noinline void current_vcpu_leave(__u32 result)
{
	struct slot *slot = slot_of_ioctl();
	const __u64 address = slot ? slot->owner : 0;

	if (!slot)
		return;
	/* It has left once already, unless this is a new vCPU that has yet to enter. */
	if (event_is_on(EVENT_USERSPACE) && slot->marked >> EVENT_USERSPACE & 1 &&
	    slot_disown(slot, address))
		return;
	vcpu_leave(slot, result);
}

static __always_inline int on_leave(enum hook hook, const __u64 *args)
{
	const __u32 result = run_result_of((__u32)argument(args, 0), (__s32)argument(args, 1));

	if (unlikely(leave_matters(result)))
		current_vcpu_leave(result);
	return 0;
}

static __always_inline int on_return(enum hook hook, const __u64 *args)
{
	struct slot *slot = current_slot();

	if (slot && unlikely(return_matters(slot)))
		vcpu_return(slot, (__u32)argument(args, 0));
	return 0;
}

static __always_inline int on_wakeup(enum hook hook, const __u64 *args)
{
	struct slot *slot = current_slot();

	if (slot)
		stopwatch_note_polling(slot, vcpu_polled_ns(slot->owner));
	return 0;
}

static __noinline void vcpu_switch_out(__u64 link, const __u64 *args)
{
	const struct task_struct *thread = (const struct task_struct *)args[1];
	const bool sleeps_now = !argument(args, 0) && thread->__state;
	struct slot *slot = slot_of_link(link);

	if (slot && stopwatch_switch_out(slot, sleeps_now ? ASLEEP : PREEMPTED) && sleeps_now)
		slow_note_sleep(slot, args);
}

static __noinline void vcpu_switch_in(__u64 link)
{
	const struct slot *slot = slot_of_link(link);

	if (slot)
		slow_note_waking(slot, stopwatch_switch_in(slot));
}

/* sched_switch(is_preempted, previous, next) */
static __always_inline int on_switch(enum hook hook, const __u64 *args)
{
	const __u64 out = vcpu_link_of((const struct task_struct *)args[1]);
	const __u64 in = vcpu_link_of((const struct task_struct *)args[2]);

	/* The one comparison that the host's other tasks pay. */
	if (likely(!(out | in)))
		return 0;
	vcpu_switch_out(out, args);
	vcpu_switch_in(in);
	return 0;
}
