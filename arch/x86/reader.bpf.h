/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads x86's tracepoints, whose arguments are in prototypes[] in x86.c. */
#pragma once

#include "arch/x86/keys.h"
#include "bpf/raw_args.bpf.h"

extern void *bpf_rdonly_cast(const void *object, __u32 type_id) __ksym __weak;

/*
 * The verifier allows no direct load past the end of struct kvm_vcpu, where vcpu_vmx and vcpu_svm
 * continue. From Linux 6.2, bpf_rdonly_cast() allows one, which saves a helper call. The cast takes
 * only vmlinux's types, not a module's, so struct timespec64 stands in for a plain word.
 */
#define CAN_CAST bpf_core_enum_value_exists(enum special_kfunc_type, KF_bpf_rdonly_cast)
#define CAST_TO_WORD(field) bpf_rdonly_cast(field, bpf_core_type_id_kernel(struct timespec64))

static __always_inline const struct kvm_vcpu *arch_vcpu(enum hook hook, const __u64 *args)
{
	if (hook == X86_HOOK_VMGEXIT)
		return current_vcpu();
	if ((hook == HOOK_EXIT || hook == X86_HOOK_NESTED) && has_older_arguments(hook))
		return (const struct kvm_vcpu *)argument(args, 1);
	return (const struct kvm_vcpu *)argument(args, 0);
}

/*
 * Both tests are needed: debugfs can reset stat.exits, and KVM sets last_vmentry_cpu only after it
 * has left the fast path.
 */
static __always_inline bool arch_vcpu_is_new(enum hook hook, const struct kvm_vcpu *vcpu)
{
	return unlikely(!vcpu->stat.exits) && vcpu->arch.last_vmentry_cpu == -1;
}

static __always_inline void vmx_read_reason(__u32 *reason, const struct kvm_vcpu *vcpu)
{
	const struct vcpu_vmx___before_tdx *old = (const struct vcpu_vmx___before_tdx *)vcpu;
	const struct vcpu_vmx *vmx = (const struct vcpu_vmx *)vcpu;

	if (!CAN_CAST)
		bpf_probe_read_kernel(reason, sizeof(*reason), &old->exit_reason);
	else if (bpf_core_field_exists(vmx->vt))
		*reason = *(const __u32 *)CAST_TO_WORD(&vmx->vt.exit_reason);
	else
		*reason = *(const __u32 *)CAST_TO_WORD(&old->exit_reason);
}

/* Where exit_code has 64 bits, this takes the low half, as the kernel's trace record does. */
static __always_inline void svm_read_reason(__u32 *reason, const struct kvm_vcpu *vcpu)
{
	const struct vcpu_svm *svm = (const struct vcpu_svm *)vcpu;
	const struct vmcb *vmcb;

	if (CAN_CAST) {
		vmcb = *(const struct vmcb **)CAST_TO_WORD(&svm->vmcb);
		*reason = *(const __u32 *)CAST_TO_WORD(&vmcb->control.exit_code);
	} else {
		vmcb = BPF_CORE_READ(svm, vmcb);
		bpf_probe_read_kernel(reason, sizeof(*reason), &vmcb->control.exit_code);
	}
}

/*
 * The BTF test takes one instruction. config.backend_id takes two, and is needed only for kernels
 * that have both back ends built in.
 */
static __always_inline bool is_vmx(void)
{
	return !bpf_core_type_exists(struct vcpu_svm) || config.backend_id == X86_VMX;
}

static __always_inline __u64 svm_read_request(const __u64 *args)
{
	const struct ghcb *ghcb = (const struct ghcb *)args[1];

	/* @ghcb is never NULL, but from Linux 6.13 the verifier requires the check. */
	return ghcb ? BPF_CORE_READ(ghcb, save.sw_exit_code) : 0;
}

static __always_inline void arch_read_reason(__u32 *code, enum hook hook, const __u64 *args,
					     const struct kvm_vcpu *vcpu)
{
	if (hook == X86_HOOK_VMGEXIT) {
		*code = arch_reason(hook, svm_read_request(args), 0);
		return;
	}
	/* As a plain number @vcpu needs no NULL check. Both the cast and the helper accept it. */
	vcpu = (const struct kvm_vcpu *)address_of(vcpu);
	/* The verifier removes the other back end's branch, whose types need not exist. */
	if (is_vmx())
		vmx_read_reason(code, vcpu);
	else
		svm_read_reason(code, vcpu);
	if (hook != HOOK_EXIT)
		*code = arch_reason(hook, *code, 0);
}

/* KVM caches exit_intr_info on demand. For exit reasons 0 and 1, it has by the next entry. */
static __always_inline __u32 vmx_read_intr_info(const struct hook_args *out,
						const struct kvm_vcpu *vcpu)
{
	const struct vcpu_vmx___before_tdx *old = (const struct vcpu_vmx___before_tdx *)vcpu;
	const struct vcpu_vmx *vmx = (const struct vcpu_vmx *)vcpu;

	if (config.backend_id != X86_VMX || x86_exit_code(out) > VMX_EXTERNAL_INTERRUPT)
		return 0;
	return bpf_core_field_exists(vmx->vt) ? BPF_CORE_READ(vmx, vt.exit_intr_info) :
						BPF_CORE_READ(old, exit_intr_info);
}

static __always_inline void arch_read_hook_args(struct hook_args *out, enum hook hook,
						const __u64 *args, const struct kvm_vcpu *vcpu)
{
	if (hook == HOOK_ENTRY)
		out->first = vmx_read_intr_info(out, vcpu);
	else if (hook == HOOK_MMIO) /* (type, len, gpa, val) */
		hook_args_from(out, args, 2, 0);
	else if (hook == HOOK_IOPORT || hook == HOOK_MSR) /* (is_write, port or index, ...) */
		hook_args_from(out, args, 1, 0);
	else if (hook != HOOK_FAULT)
		out->first = args[0];
	else if (!has_older_arguments(hook)) /* (vcpu, address, error) */
		hook_args_from(out, args, 1, 2);
	else
		hook_args_from(out, args, 0, 1);
}

static __always_inline void arch_read_facts(struct vcpu_facts *facts, const struct kvm_vcpu *vcpu)
{
	const struct vcpu_vmx___before_tdx *old = (const struct vcpu_vmx___before_tdx *)vcpu;
	const struct vcpu_vmx *vmx = (const struct vcpu_vmx *)vcpu;
	const struct vcpu_svm *svm = (const struct vcpu_svm *)vcpu;

	facts->mp_state = BPF_CORE_READ(vcpu, arch.mp_state);
	facts->awaits_io = BPF_CORE_READ(vcpu, arch.complete_userspace_io);
	facts->has_reason = true;
	if (!is_vmx())
		facts->reason = BPF_CORE_READ(svm, vmcb, control.exit_code);
	else if (bpf_core_field_exists(vmx->vt))
		facts->reason = BPF_CORE_READ(vmx, vt.exit_reason.full);
	else
		facts->reason = BPF_CORE_READ(old, exit_reason.full);
}

static __always_inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->di;
}
