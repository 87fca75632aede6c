/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads a raw tracepoint's arguments, and finds the vCPU if it is not among them. */
#pragma once

#include "bpf/config.bpf.h"
#include "vmlinux-headers/vmlinux.h"

/* For a member that only some kernels have. */
#define READ_OR_0(object, member) \
	(bpf_core_field_exists((object)->member) ? BPF_CORE_READ(object, member) : 0)

/*
 * Turns a typed pointer into a number, which the verifier allows us to hash. It takes the result of
 * a byte swap for a number, and a swap to the CPU's own byte order costs no machine instruction.
 */
static __always_inline __u64 address_of(const void *pointer)
{
	__u64 address = (__u64)pointer;

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	asm("%0 = le64 %0" : "+r"(address));
#else
	asm("%0 = be64 %0" : "+r"(address));
#endif
	return address;
}

/*
 * vcpu_load() links the vCPU's preempt notifier to the thread, and KVM is the only user of those.
 * Returns the address of that link, or 0 if the thread has no vCPU loaded.
 */
static __always_inline __u64 vcpu_link_of(const struct task_struct *thread)
{
	return address_of(thread->preempt_notifiers.first);
}

static __always_inline const struct kvm_vcpu *vcpu_of_link(__u64 link)
{
	const struct kvm_vcpu *vcpu = NULL;

	return (const struct kvm_vcpu *)(link - bpf_core_field_offset(vcpu->preempt_notifier.link));
}

static __always_inline const struct kvm_vcpu *current_vcpu(void)
{
	return vcpu_of_link(vcpu_link_of(bpf_get_current_task_btf()));
}

/*
 * The verifier allows only a whole load of an argument, at a constant offset. Left alone, clang
 * would load a part, or merge two loads into one at an offset that it works out.
 */
static __always_inline __u64 argument(const volatile __u64 *args, int place)
{
	__u64 value = args[place];

	opaque(value);
	return value;
}

/* Whether the hook's tracepoint has the older_arguments of its struct prototype (arch/arch.h). */
static __always_inline bool has_older_arguments(enum hook hook)
{
	return config.has_older_arguments[hook];
}

static __always_inline void hook_args_from(struct hook_args *out, const __u64 *args, int first,
					   int second)
{
	out->first = argument(args, first);
	out->second = argument(args, second);
}

/* The run queue of the thread's CPU, or NULL on a kernel without CONFIG_FAIR_GROUP_SCHED. */
static __always_inline const struct rq *thread_rq(const struct task_struct *thread)
{
	return bpf_core_field_exists(thread->se.cfs_rq) ? BPF_CORE_READ(thread, se.cfs_rq, rq) :
							  NULL;
}
