/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The s390x half of vmlinux.h. The tracepoints' arguments suffice, so no vCPU field is needed. */
#pragma once

struct kvm_vcpu_arch {
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
} __relocated;

struct pt_regs {
	unsigned long gprs[16];
	unsigned long orig_gpr2;
} __relocated;

#define FIRST_ARGUMENT gprs[2]
#define SECOND_ARGUMENT gprs[3]
