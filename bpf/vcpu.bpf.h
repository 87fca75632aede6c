/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ways to a vCPU's address, for the slots and for the architectures' readers. */
#pragma once

#include "bpf/maps.bpf.h"
#include "vmlinux-headers/vmlinux.h"

/*
 * The verifier allows no arithmetic on a typed pointer, but takes the result of a byte swap for a
 * number. This one is to the CPU's own order, so the JIT has nothing to do.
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

/* KVM is the only user of preempt notifiers, and links a vCPU's to the thread that runs it. */
static __always_inline const struct kvm_vcpu *current_vcpu(void)
{
	const struct task_struct *thread = bpf_get_current_task_btf();
	const __u64 link = address_of(thread->preempt_notifiers.first);
	const struct kvm_vcpu *vcpu = NULL;

	return (const struct kvm_vcpu *)(link - bpf_core_field_offset(vcpu->preempt_notifier.link));
}
