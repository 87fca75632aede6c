/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(trap) and kvm_entry(vcpu). The trap is on the stack, not in struct kvm_vcpu. */
#pragma once

#include "arch/riscv64/keys.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return hook == HOOK_ENTRY ? (const struct kvm_vcpu *)args[0] : current_vcpu();
}

static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return !vcpu->stat.exits;
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	const struct kvm_cpu_trap *trap = (const struct kvm_cpu_trap *)args[0];

	/* @trap is never NULL, but from Linux 6.13 the verifier requires the check. */
	if (hook != HOOK_EXIT)
		*code = arch_reason(hook, 0, 0);
	else if (trap)
		*code = arch_reason(hook, trap->scause, trap->stval);
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_MMIO) { /* (vcpu_id, sepc, insn, address, is_write, len) */
		hook_args_from(out, args, 3, 4);
	} else if (hook == HOOK_FAULT) {
		const struct kvm_cpu_trap *trap = (const struct kvm_cpu_trap *)args[0];

		out->first = BPF_CORE_READ(trap, htval);
	} else if (hook == HOOK_HYPERCALL_A && out->reason == RISCV64_SBI_CALL) {
		out->first = BPF_CORE_READ(vcpu, arch.guest_context.a7);
		out->second = BPF_CORE_READ(vcpu, arch.guest_context.a6);
	}
}

static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
	facts->mp_state = READ_OR_0(vcpu, arch.mp_state.mp_state);
	facts->awaits_io = !READ_OR_0(vcpu, arch.mmio_decode.return_handled);
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_a0;
}
