/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_guest_exit, kvm_guest_enter, kvm_hcall_enter and kvm_hcall_exit: each (vcpu, ...). */
#pragma once

#include "arch/ppc64le/keys.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return (const struct kvm_vcpu *)args[0];
}

/* sum_exits omits cedes, so also test the CFAR, which is set once the guest has taken a branch. */
static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return unlikely(!vcpu->stat.sum_exits) && !vcpu->arch.cfar;
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	/* @vcpu is never NULL, but from Linux 6.13 the verifier requires the check. */
	if (!vcpu)
		return;
	*code = arch_reason(hook, (__u32)vcpu->arch.trap, vcpu->arch.ceded);
	if (unlikely(vcpu->arch.nested))
		*code |= PPC64_NESTED;
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_HYPERCALL_A) {
		out->first = BPF_CORE_READ(vcpu, arch.regs.gpr[3]);
	} else if (hook == HOOK_FAULT) {
		out->first = BPF_CORE_READ(vcpu, arch.fault_gpa);
		out->second = BPF_CORE_READ(vcpu, arch.fault_dsisr);
	}
}

static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
	facts->is_blocked = BPF_CORE_READ(vcpu, arch.ceded);
	facts->has_reason = true;
	facts->reason = arch_reason(HOOK_EXIT, (__u32)BPF_CORE_READ(vcpu, arch.trap),
				    facts->is_blocked);
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_gpr3;
}
