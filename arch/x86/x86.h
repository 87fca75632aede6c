/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/arch.h"

/* The back ends share their tracepoints. The format file has a table of names for each. */
#define X86_HOOKS(nr_tables_before) \
	[HOOK_EXIT] = { \
		.system = "kvm", \
		.name = "kvm_exit", \
		.fields = { "vcpu_id", "exit_reason" }, \
		.symbols = { .field = "exit_reason", .nr_skipped = (nr_tables_before) }, \
	}, \
	[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry", .fields = { "vcpu_id" } }

extern const struct arch arch_x86;
extern const struct backend backend_vmx, backend_svm, backend_other;
extern const struct event vmx_exits, svm_exits;
