/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(vcpu, isa), kvm_entry(vcpu, ...) and kvm_vmgexit_enter(vcpu_id, ghcb). */
#pragma once

#include "arch/x86/codes.h"
#include "bpf/vcpu.bpf.h"

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	return hook == HOOK_DETAIL_A ? current_vcpu() : (const struct kvm_vcpu *)args[0];
}

/* Neither test will do alone: debugfs can clear the counter, and the fast path skips the CPU. */
static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return unlikely(!vcpu->stat.exits) && vcpu->arch.last_vmentry_cpu == -1;
}

static __always_inline void vmx_read_reason(__u32 *reason, const struct kvm_vcpu *vcpu)
{
	const struct vcpu_vmx___before_tdx *old = (const struct vcpu_vmx___before_tdx *)vcpu;
	const struct vcpu_vmx *vmx = (const struct vcpu_vmx *)vcpu;

	if (bpf_core_field_exists(vmx->vt))
		bpf_core_read(reason, sizeof(*reason), &vmx->vt.exit_reason);
	else
		bpf_core_read(reason, sizeof(*reason), &old->exit_reason);
}

/* Where exit_code has 64 bits, this takes the low half, as the kernel's trace record does. */
static __always_inline void svm_read_reason(__u32 *reason, const struct kvm_vcpu *vcpu)
{
	const struct vmcb *vmcb = BPF_CORE_READ((const struct vcpu_svm *)vcpu, vmcb);

	bpf_core_read(reason, sizeof(*reason), &vmcb->control.exit_code);
}

static __always_inline __u64 svm_read_request(const __u64 *args)
{
	const struct ghcb *ghcb = (const struct ghcb *)args[1];

	/* Never NULL, but newer verifiers cannot tell. */
	return ghcb ? BPF_CORE_READ(ghcb, save.sw_exit_code) : 0;
}

static __always_inline void arch_read_code(__u32 *code, enum hook hook, const __u64 *args,
					   const struct kvm_vcpu *vcpu)
{
	if (hook != HOOK_EXIT) {
		*code = arch_code(hook, svm_read_request(args), 0);
		return;
	}

	/* The verifier removes the other back end's branch, whose types need not exist. */
	if (config.reader == X86_VMX)
		vmx_read_reason(code, vcpu);
	else
		svm_read_reason(code, vcpu);
	if (bpf_core_field_exists(vcpu->stat.guest_mode) && unlikely(vcpu->stat.guest_mode))
		*code |= X86_NESTED;
}
