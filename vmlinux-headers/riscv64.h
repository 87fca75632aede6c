/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The riscv64 half of vmlinux.h. */
#pragma once

struct kvm_cpu_trap {
	unsigned long scause;
	unsigned long stval;
	unsigned long htval;
} __relocated;

struct kvm_cpu_context {
	unsigned long a6;
	unsigned long a7;
} __relocated;

struct kvm_mmio_decode {
	int return_handled;
} __relocated;

struct kvm_vcpu_arch {
	struct kvm_mmio_decode mmio_decode;
	struct kvm_mp_state mp_state;
	struct kvm_cpu_context guest_context;
} __relocated;

struct kvm_vcpu_stat {
	struct kvm_vcpu_stat_generic generic;
	__u64 exits;
} __relocated;

struct pt_regs {
	unsigned long a0;
	unsigned long a1;
	unsigned long orig_a0;
} __relocated;

#define FIRST_ARGUMENT a0
#define SECOND_ARGUMENT a1
