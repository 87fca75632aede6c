/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The arm64 half of vmlinux.h. */
#pragma once

struct kvm_vcpu_arch {
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
	__u64 exits;
} __relocated;

struct pt_regs {
	unsigned long orig_x0;
} __relocated;
