/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(ret, esr_ec, pc), kvm_entry(pc) and kvm_wfx_arm64(pc, is_wfe). None has a vCPU. */
#pragma once

#include "arch/arm64/keys.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return current_vcpu();
}

static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return !BPF_CORE_READ(vcpu, stat.exits);
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	*code = hook == HOOK_EXIT ? arch_reason(hook, args[0], args[1]) :
				    arch_reason(hook, args[1], 0);
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_MMIO) /* (type, len, gpa, val) */
		hook_args_from(out, args, 2, 0);
	else if (hook == HOOK_FAULT) /* (pc, esr, far, ipa) */
		hook_args_from(out, args, 3, 1);
	else if (hook == HOOK_HYPERCALL_A) /* (pc, x0, imm) */
		out->first = args[1];
	else if (hook == HOOK_SYSREG)
		out->first = args[0];
}

/* The reason is that of the last trap. esr_el2 has 32 bits before Linux 5.19. */
static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
	enum { ESR_CLASS_SHIFT = 26, ESR_CLASS_MASK = 0x3f };

	facts->mp_state = READ_OR_0(vcpu, arch.mp_state.mp_state);
	facts->has_reason = true;
	facts->reason = BPF_CORE_READ_BITFIELD_PROBED(vcpu, arch.fault.esr_el2) >> ESR_CLASS_SHIFT &
			ESR_CLASS_MASK;
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_x0;
}
