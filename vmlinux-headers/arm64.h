/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The arm64 half of vmlinux.h. */
#pragma once

struct kvm_vcpu_fault_info {
	__u64 esr_el2;
} __relocated;

struct kvm_vcpu_arch {
	struct kvm_vcpu_fault_info fault;
} __relocated;

struct kvm_vcpu_stat {
	__u64 exits;
} __relocated;
