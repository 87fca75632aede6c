/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(vcpu, ecode), kvm_exit_gspr(vcpu, word), kvm_enter(vcpu) and kvm_reenter(vcpu). */
#pragma once

#include "arch/loongarch64/keys.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return (const struct kvm_vcpu *)args[0];
}

/* host_sp is 0 until the first switch to the guest, which comes just after kvm_enter. */
static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return hook == HOOK_ENTRY && !vcpu->arch.host_sp;
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	*code = arch_reason(hook, args[1], 0);
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_MMIO) /* (type, len, gpa, val) */
		hook_args_from(out, args, 2, 0);
}

static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_a0;
}
