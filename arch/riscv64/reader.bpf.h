/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(trap) and kvm_entry(vcpu). The trap is on the stack, and no part of the vCPU. */
#pragma once

#include "arch/riscv64/codes.h"
#include "bpf/vcpu.bpf.h"

#define WFI_INSTRUCTION 0x10500073

static __always_inline const struct kvm_vcpu *arch_exit_vcpu(const __u64 *args)
{
	return current_vcpu();
}

static __always_inline const struct kvm_vcpu *arch_entry_vcpu(const __u64 *args)
{
	return (const struct kvm_vcpu *)args[0];
}

static __always_inline bool arch_vcpu_is_new(const struct kvm_vcpu *vcpu)
{
	return !vcpu->stat.exits;
}

static __always_inline void arch_read_reason(__u32 *reason, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	const struct kvm_cpu_trap *trap = (const struct kvm_cpu_trap *)args[0];
	__u64 cause;

	/* Never true, but newer verifiers cannot tell. */
	if (!trap)
		return;
	cause = trap->scause;
	if (cause >> 63)
		*reason = RISCV64_INTERRUPT | (__u32)cause;
	else if (cause == RISCV64_VIRTUAL_INSTRUCTION && trap->stval == WFI_INSTRUCTION)
		*reason = RISCV64_WFI;
	else
		*reason = (__u32)cause;
}
