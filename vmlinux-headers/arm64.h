/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The arm64 half of vmlinux.h. */
#pragma once

struct kvm_vcpu_fault_info {
	__u64 esr_el2;
} __relocated;

struct kvm_vcpu_arch {
	struct kvm_vcpu_fault_info fault;
	struct kvm_mp_state mp_state;
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
	__u64 exits;
} __relocated;

struct pt_regs {
	__u64 regs[31];
	unsigned long orig_x0;
} __relocated;

#define FIRST_ARGUMENT regs[0]
#define SECOND_ARGUMENT regs[1]
