/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The loongarch64 half of vmlinux.h. */
#pragma once

struct kvm_vcpu_arch {
	unsigned long host_sp;
} __relocated;

struct kvm_vcpu_stat {
} __relocated;
