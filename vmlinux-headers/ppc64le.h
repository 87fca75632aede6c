/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ppc64le half of vmlinux.h. */
#pragma once

struct pt_regs {
	unsigned long gpr[32];
	unsigned long orig_gpr3;
} __relocated;

#define FIRST_ARGUMENT gpr[3]
#define SECOND_ARGUMENT gpr[4]

struct kvm_vcpu_arch {
	struct pt_regs regs;
	unsigned long cfar;
	unsigned long fault_gpa;
	__u32 fault_dsisr;
	int trap;
	__u8 ceded;
	struct kvm_nested_guest *nested;
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
	__u64 sum_exits;
} __relocated;
