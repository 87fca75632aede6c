/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the files in arch/x86 share: the hooks of both back ends, and the events' declarations. */
#pragma once

#include "arch/events.h"

/* The back ends share their tracepoints. kvm_exit's format file has a table of names for each. */
#define X86_HOOKS(nr_tables_before) \
	COMMON_HOOKS, \
	[HOOK_FPU] = { KVM_TRACEPOINT("kvm_fpu", "load"), .is_optional = true }, \
	[HOOK_EXIT_INFO] = { KVM_TRACEPOINT("kvm_exit", "guest_rip", "info1") }, \
	[HOOK_EXIT] = { \
		.system = "kvm", \
		.name = "kvm_exit", \
		.fields = { "vcpu_id", "exit_reason" }, \
		.symbols = { .field = "exit_reason", .nr_skipped = (nr_tables_before) }, \
	}, \
	[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry", .fields = { "vcpu_id" } }

/* Fires after kvm_exit for an exit from a nested guest, so other exits pay nothing for the flag. */
#define X86_NESTED_HOOK                                               \
	[X86_HOOK_NESTED] = { .system = "kvm",                        \
			      .name = "kvm_nested_vmexit",            \
			      .fields = { "vcpu_id", "exit_reason" }, \
			      .is_optional = true }

extern const struct arch arch_x86;
extern const struct backend backend_vmx, backend_svm, backend_other;
extern const struct event vmx_exits, vmx_exception, vmx_irq;
extern const struct event svm_exits, svm_exception, svm_irq;
extern const struct event x86_mmio, x86_ioport, x86_msr, x86_cpuid, x86_hypercall;
