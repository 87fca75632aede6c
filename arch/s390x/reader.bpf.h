/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads kvm_s390_create_vcpu(id, vcpu, sie_block) and kvm_s390_intercept_instruction(vcpu, ipa,
 * ipb). The others are (vcpu, code, ...).
 */
#pragma once

#include "arch/s390x/codes.h"
#include "bpf/vcpu.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return (const struct kvm_vcpu *)args[hook == HOOK_BIRTH ? 1 : 0];
}

static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return hook == HOOK_BIRTH;
}

static __always_inline void arch_read_code(__u32 *code, enum hook hook, const __u64 *args,
					   const struct kvm_vcpu *vcpu)
{
	/* Or clang loads only the last bytes of an argument, which the verifier forbids. */
	const volatile __u64 *whole = args;
	__u64 field = whole[1];

	if (hook == S390_HOOK_INSTRUCTION)
		field = s390_instruction((__u16)field, (__u32)whole[2]);
	*code = arch_code(hook, field, 0);
}
