/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ppc64le half of vmlinux.h. */
#pragma once

struct pt_regs {
	unsigned long gpr[32];
} __relocated;

struct kvm_vcpu_arch {
	struct pt_regs regs;
	unsigned long cfar;
	int trap;
	__u8 ceded;
	struct kvm_nested_guest *nested;
} __relocated;

struct kvm_vcpu_stat {
	__u64 sum_exits;
} __relocated;
