/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The x86 half of vmlinux.h. Both vcpu_vmx and vcpu_svm begin with their kvm_vcpu. */
#pragma once

struct kvm_vcpu;

struct kvm_vcpu_arch {
	int last_vmentry_cpu;
	int mp_state;
	int (*complete_userspace_io)(struct kvm_vcpu *vcpu);
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
	__u64 exits;
} __relocated;

union vmx_exit_reason {
	__u32 full;
} __relocated;

struct vcpu_vt {
	union vmx_exit_reason exit_reason;
	__u32 exit_intr_info;
} __relocated;

struct vcpu_vmx {
	struct vcpu_vt vt;
} __relocated;

/* Until Linux 6.16 moved what VMX shares with TDX into vcpu_vt. */
struct vcpu_vmx___before_tdx {
	union vmx_exit_reason exit_reason;
	__u32 exit_intr_info;
} __relocated;

struct vmcb_control_area {
	__u32 exit_code;
} __relocated;

struct vmcb {
	struct vmcb_control_area control;
} __relocated;

struct vcpu_svm {
	struct vmcb *vmcb;
} __relocated;

struct ghcb_save_area {
	__u64 sw_exit_code;
} __relocated;

struct ghcb {
	struct ghcb_save_area save;
} __relocated;

struct pt_regs {
	unsigned long si;
	unsigned long di;
} __relocated;

#define FIRST_ARGUMENT di
#define SECOND_ARGUMENT si

/* The verifier's list of special kfuncs. CAN_CAST looks for bpf_rdonly_cast() in it. */
enum special_kfunc_type { KF_bpf_rdonly_cast };

/* Only its type id is used: see CAST_TO_WORD(). */
struct timespec64 {
} __relocated;
