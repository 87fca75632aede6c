/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the vCPUs that exist, and reads their state. No exit runs any of this. */
#pragma once

#include "bpf/raw_slots.bpf.h"
#include "bpf/shared/pairing.h"

/* Returns 0 unless @file is the descriptor of a vCPU that @task's process can run. */
static __always_inline __u64 vcpu_of_file(const struct file *file, const struct task_struct *task)
{
	static const char prefix[] = "kvm-vcpu:";
	const struct kvm_vcpu *vcpu = BPF_CORE_READ(file, private_data);
	char name[sizeof(prefix) - 1];

	bpf_probe_read_kernel(name, sizeof(name), BPF_CORE_READ(file, f_path.dentry, d_name.name));
	for (__u32 i = 0; i < sizeof(name); i++)
		if (name[i] != prefix[i])
			return 0;
	/* A plain file may have that name too, and a child of the VMM may have inherited a vCPU's. */
	if (!BPF_CORE_READ(task, mm) || BPF_CORE_READ(vcpu, kvm, mm) != BPF_CORE_READ(task, mm))
		return 0;
	return (__u64)vcpu;
}

/* Reading freed memory here only fails, or gives values that do not match. */
static __always_inline bool vcpu_exists(const struct kvm_vcpu *vcpu, __u64 vm_key,
					__u64 vm_generation)
{
	const struct kvm *kvm = BPF_CORE_READ(vcpu, kvm);
	const __u64 inode = vm_inode(vcpu);
	__s32 nr_users = 0;

	bpf_core_read(&nr_users, sizeof(nr_users), &kvm->users_count);
	return (__u64)kvm == vm_key && nr_users > 0 && (!inode || inode == vm_generation);
}

/*
 * The scheduler has its own clocks, and that of an idle CPU stands still. So add how far the
 * thread's CPU lags behind the time at which we ourselves got a CPU.
 */
static __always_inline __u64 thread_off_cpu_ns(const struct task_struct *thread)
{
	const struct task_struct *self = (const struct task_struct *)bpf_get_current_task();
	const struct rq *rq = thread_rq(thread);

	if (!rq || BPF_CORE_READ(rq, curr) == thread)
		return 0;
	return elapsed_ns(BPF_CORE_READ(thread, se.exec_start), BPF_CORE_READ(rq, clock_task)) +
	       elapsed_ns(BPF_CORE_READ(rq, clock), READ_OR_0(self, sched_info.last_arrival));
}

static __always_inline void vcpu_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
	enum { PF_VCPU = 1 };
	const struct task_struct *thread = vcpu_thread(vcpu);
	const __u64 link = (__u64)BPF_CORE_READ(thread, preempt_notifiers.first);

	facts->off_cpu_ns = thread_off_cpu_ns(thread);
	facts->thread = BPF_CORE_READ(thread, pid);
	facts->nr_async_faults = READ_OR_0(vcpu, async_pf.queued);
	facts->run_reason = BPF_CORE_READ(vcpu, run, exit_reason);
	facts->is_loaded = link && vcpu_of_link(link) == vcpu;
	facts->is_in_guest = BPF_CORE_READ(thread, flags) & PF_VCPU;
	facts->is_blocked = READ_OR_0(vcpu, wait.task);
	facts->is_thread_runnable = !BPF_CORE_READ(thread, __state);
	facts->awaits_io = READ_OR_0(vcpu, mmio_needed);
	arch_read_facts(facts, vcpu);
}
