/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The loongarch64 half of vmlinux.h. */
#pragma once

struct kvm_vcpu_arch {
	unsigned long host_sp;
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
} __relocated;

struct pt_regs {
	unsigned long regs[32];
	unsigned long orig_a0;
} __relocated;

#define FIRST_ARGUMENT regs[4]
#define SECOND_ARGUMENT regs[5]
