// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/x86.h"

#include "arch/x86/marks.h"

const struct event x86_fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { KVM_TRACEPOINT("kvm_page_fault", "fault_address", "error_code") },
	FAULT_STYLES,
};

/* A paravirtual back end, such as PVM. Any names that its exits get are its kernel's. */
static const struct event other_exits = {
	VMEXIT,
	.hooks = { X86_HOOKS(2) },
	.code_mask = 0xffffffff,
};

const struct backend backend_other = {
	.name = "neither VMX nor SVM",
	.module = "kvm",
	.raw_obstacle = "the raw programs know only VMX and SVM; use --attach classic",
	.events = EVENTS(&other_exits, X86_EVENTS),
};

const struct arch arch_x86 = ARCHITECTURE("x86", &backend_vmx, &backend_svm, &backend_other);
