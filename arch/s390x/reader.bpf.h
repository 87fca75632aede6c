/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads kvm_s390_create_vcpu(id, vcpu, sie_block) and kvm_s390_intercept_instruction(vcpu, ipa,
 * ipb). The other tracepoints take (vcpu, code, ...).
 */
#pragma once

#include "arch/s390x/keys.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return (const struct kvm_vcpu *)args[hook == HOOK_CREATE_VCPU ? 1 : 0];
}

static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return hook == HOOK_CREATE_VCPU;
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	__u64 field = argument(args, 1);

	if (hook == S390_HOOK_INSTRUCTION)
		field = s390_instruction((__u16)field, (__u32)argument(args, 2));
	*code = arch_reason(hook, field, 0);
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_HYPERCALL_A)
		out->first = argument(args, 1);
}

static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_gpr2;
}
