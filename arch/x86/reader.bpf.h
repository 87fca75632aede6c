/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads kvm_exit(vcpu, isa) and kvm_entry(vcpu, ...). */
#pragma once

#include "arch/x86/backends.h"
#include "bpf/maps.bpf.h"

static __always_inline const struct kvm_vcpu *arch_exit_vcpu(const __u64 *args)
{
	return (const struct kvm_vcpu *)args[0];
}

static __always_inline const struct kvm_vcpu *arch_entry_vcpu(const __u64 *args)
{
	return (const struct kvm_vcpu *)args[0];
}

/* Neither test will do alone: debugfs can clear the counter, and the fast path skips the CPU. */
static __always_inline bool arch_vcpu_is_new(const struct kvm_vcpu *vcpu)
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

/* The verifier removes the other back end's branch, whose types need not exist. */
static __always_inline void arch_read_reason(__u32 *reason, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	if (config.backend == X86_VMX)
		vmx_read_reason(reason, vcpu);
	else
		svm_read_reason(reason, vcpu);
}
