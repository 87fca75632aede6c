/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(ret, esr_ec, pc) and kvm_entry(pc). Neither names the vCPU. */
#pragma once

#include "arch/arm64/codes.h"
#include "bpf/vcpu.bpf.h"

#define ARM_EXCEPTION_TRAP 2
#define ARM_SERROR_PENDING (1U << 31)
#define ESR_IS_WFE 1

static __always_inline const struct kvm_vcpu *arch_exit_vcpu(const __u64 *args)
{
	return current_vcpu();
}

static __always_inline const struct kvm_vcpu *arch_entry_vcpu(const __u64 *args)
{
	return current_vcpu();
}

static __always_inline bool arch_vcpu_is_new(const struct kvm_vcpu *vcpu)
{
	return !BPF_CORE_READ(vcpu, stat.exits);
}

static __always_inline void arch_read_reason(__u32 *reason, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	const __u32 exception = (__u32)args[0] & ~ARM_SERROR_PENDING;
	const __u32 class = (__u32)args[1];

	/* Only a trap has a class. The others come with that of the last trap. */
	if (exception != ARM_EXCEPTION_TRAP)
		*reason = ARM64_NOT_A_TRAP | exception;
	else if (class == ARM64_CLASS_WFX && BPF_CORE_READ(vcpu, arch.fault.esr_el2) & ESR_IS_WFE)
		*reason = ARM64_WFE;
	else
		*reason = class;
}
