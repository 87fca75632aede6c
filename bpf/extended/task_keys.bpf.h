/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The key of the events "preempt" and "unmap": which task holds a VM up. Only the raw mode has it. */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/raw_identity.bpf.h"

/* The number of a thread in the collector's namespace, or 0. It is global to be verified once. */
__noinline __u32 task_number(__u64 address)
{
	const struct task_struct *task = (const struct task_struct *)address;
	const int level = collector_level(task);

	return level < 0 ? 0 : process_pid(task, level);
}

static __always_inline void task_key_read(union task_key_words *key, const struct task_struct *task,
					  const struct kvm *kvm)
{
	const __u64 link = (__u64)BPF_CORE_READ(task, preempt_notifiers.first);
	const struct kvm_vcpu *vcpu = vcpu_of_link(link);

	*key = (union task_key_words){};
	if (!BPF_CORE_READ(task, pid)) {
		key->task.relation = TASK_IS_IDLE;
		return;
	}
	if (link && BPF_CORE_READ(vcpu, kvm) == kvm) {
		key->task.relation = TASK_IS_SIBLING;
		key->task.id = BPF_CORE_READ(vcpu, vcpu_id);
		return;
	}
	if (!link && BPF_CORE_READ(task, mm) == BPF_CORE_READ(kvm, mm)) {
		key->task.relation = TASK_IS_OWN;
	} else {
		key->task.relation = link ? TASK_OF_OTHER_VM : TASK_OF_HOST;
		task = BPF_CORE_READ(task, group_leader);
	}
	key->task.id = task_number((__u64)task);
	bpf_core_read(key->task.comm, sizeof(key->task.comm), &task->comm);
}
