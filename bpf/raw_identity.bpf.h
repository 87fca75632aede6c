/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the process and the VM of a new vCPU, and whether to measure it. It runs once per vCPU. */
#pragma once

#include "bpf/raw_args.bpf.h"

enum {
	MAX_PID_NS_LEVEL = 32,
	MAX_ANCESTORS = 128,
};

/* The last thread that called KVM_RUN for @vcpu. NULL if none has, or if that one has ended. */
static __always_inline const struct task_struct *vcpu_thread(const struct kvm_vcpu *vcpu)
{
	const char *link = (const char *)BPF_CORE_READ(vcpu, pid, tasks[0].first);
	const struct task_struct *thread = NULL;

	if (!link)
		return NULL;
	return (const struct task_struct *)(link - bpf_core_field_offset(thread->pid_links));
}

/* Not "current": on POWER8 one thread enters the guest for the vCPUs of several processes. */
static __always_inline const struct task_struct *vcpu_process(const struct kvm_vcpu *vcpu)
{
	const struct task_struct *thread = vcpu_thread(vcpu);

	return BPF_CORE_READ(thread, group_leader);
}

/* A process has one number in its own pid namespace, and one in each namespace above. */
static __always_inline const struct upid *process_number(const struct task_struct *process,
							 __u32 level)
{
	const struct pid *pid = BPF_CORE_READ(process, thread_pid);
	const __u64 offset = bpf_core_field_offset(pid->numbers) +
			     (__u64)level * bpf_core_type_size(struct upid);

	if (level > BPF_CORE_READ(pid, level))
		return NULL;
	return (const struct upid *)((const char *)pid + offset);
}

/* Returns the depth of the collector's pid namespace, or -1 if the process is outside it. */
static __always_inline int collector_level(const struct task_struct *process)
{
	/* The collector is in the host's namespace. Testing that first spares the verifier the
	 * loop. */
	if (!config.pid_namespace_device)
		return 0;
	for (int level = 0; level <= MAX_PID_NS_LEVEL; level++) {
		const struct upid *number = process_number(process, level);

		if (!number)
			break;
		if (BPF_CORE_READ(number, ns, ns.inum) == config.pid_namespace)
			return level;
	}
	return -1;
}

/* Returns 0 for a process above that level. */
static __always_inline __u32 process_pid(const struct task_struct *process, __u32 level)
{
	const struct upid *number = process_number(process, level);

	return number ? BPF_CORE_READ(number, nr) : 0;
}

/* The collector is a subreaper, so even a daemon that its command left has it as an ancestor. */
static __always_inline bool descends_from_collector(const struct task_struct *process, __u32 level)
{
	for (int i = 0; i < MAX_ANCESTORS; i++) {
		__u32 pid;

		process = BPF_CORE_READ(process, real_parent, group_leader);
		pid = process_pid(process, level);
		if (pid == config.collector_pid)
			return true;
		if (!pid)
			break;
	}
	return false;
}

/* Whether @process is new, and its first ancestor that is not new is listed. */
static __always_inline bool descends_from_listed(const struct task_struct *process, __u32 level)
{
	if (BPF_CORE_READ(process, start_time) < config.children_from_ns)
		return false;
	for (int i = 0; i < MAX_ANCESTORS; i++) {
		__u32 pid;

		process = BPF_CORE_READ(process, real_parent, group_leader);
		if (BPF_CORE_READ(process, start_time) >= config.children_from_ns)
			continue;
		pid = process_pid(process, level);
		return bpf_map_lookup_elem(&listed, &pid);
	}
	return false;
}

static __always_inline bool is_in_scope(const struct task_struct *process, __u32 level,
					const struct process_id *id)
{
	const __u64 *listed_start;

	if (config.scope == SCOPE_DESCENDANTS)
		return descends_from_collector(process, level);
	if (config.children_from_ns && descends_from_listed(process, level))
		return true;
	listed_start = bpf_map_lookup_elem(&listed, &id->pid);
	return (listed_start && *listed_start == id->start_ticks) == (config.scope == SCOPE_LISTED);
}

/* The inode number of the VM's folder in debugfs, which no later VM reuses. 0 without debugfs. */
static __always_inline __u64 vm_inode(const struct kvm_vcpu *vcpu)
{
	return BPF_CORE_READ(vcpu, kvm, debugfs_dentry, d_inode, i_ino);
}

/* Returns whether it is measured. Leaves @id as it is if the process is outside our namespace. */
static __always_inline bool process_identify(struct process_id *id,
					     const struct task_struct *process)
{
	const int level = collector_level(process);

	if (level < 0)
		return false;
	id->pid = process_pid(process, level);
	id->start_ticks = ticks_of(BPF_CORE_READ(process, start_boottime));
	return is_in_scope(process, level, id);
}

static __always_inline void vcpu_identify(struct vcpu_identity *identity, __u64 address,
					  const struct task_struct *process)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)address;

	*identity = (struct vcpu_identity){
		.address = address,
		.first_seen_ns = bpf_ktime_get_ns(),
		.vm_key = (__u64)BPF_CORE_READ(vcpu, kvm),
		.vm_generation = vm_inode(vcpu) ?: BPF_CORE_READ(process, start_boottime),
		.vcpu_id = BPF_CORE_READ(vcpu, vcpu_id),
	};
	identity->is_measured = process_identify(&identity->process, process);
	BPF_CORE_READ_STR_INTO(&identity->comm, process, comm);
}
