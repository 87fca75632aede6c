// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* x86's back ends, and the events that need no table of names. */
#include "arch/x86/x86.h"

#include "arch/x86/keys.h"

static const struct event fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { KVM_TRACEPOINT("kvm_page_fault", "fault_address", "error_code") },
	FAULT_MMIO_HOOK,
	FAULT_STYLES,
};

#define MMU_TRACEPOINT(tracepoint, ...) \
	.system = "kvmmmu", .name = (tracepoint), .fields = { NULL, "role", __VA_ARGS__ }

static const struct event emulate = {
	EVENT(EVENT_EMULATE, "emulate", "Instruction"),
	.hooks[HOOK_EMULATE] = { KVM_TRACEPOINT("kvm_emulate_insn", "len", "failed") },
};

static const struct event nested = {
	EVENT(EVENT_NESTED, "nested", "Nested Exit"),
	.hooks = {
		[HOOK_NESTED_EXIT] = { KVM_TRACEPOINT("kvm_nested_vmexit", "exit_reason") },
		[HOOK_NESTED_INJECTION] = { KVM_TRACEPOINT("kvm_nested_vmexit_inject", "exit_code") },
	},
};

static const struct event mmu = {
	EVENT(EVENT_MMU, "mmu", "Shadow Page"),
	.hooks = {
		[HOOK_MMU_GET] = { MMU_TRACEPOINT("kvm_mmu_get_page", "created") },
		[HOOK_MMU_SYNC] = { MMU_TRACEPOINT("kvm_mmu_sync_page") },
		[HOOK_MMU_UNSYNC] = { MMU_TRACEPOINT("kvm_mmu_unsync_page") },
		[HOOK_MMU_ZAP] = { MMU_TRACEPOINT("kvm_mmu_prepare_zap_page") },
	},
};

/* The events that are the same for every back end. */
#define X86_EVENTS &x86_mmio, &x86_ioport, &x86_msr, &x86_cpuid, &x86_hypercall, &common_userspace

const struct backend backend_vmx = {
	.name = "Intel VMX",
	.module = "kvm_intel",
	.exit_precedes_irqs = true,
	.cpu_flag = "vmx",
	.isa = 1,
	.blind_spot.text =
		"entries after TSC-deadline writes and PREEMPTION_TIMER, as Linux 5.10 does",
	.blind_spot.fixed_with = { .system = "kvm", .name = "kvm_xen_hypercall" },
	.encryption = "tdx",
	.events = EVENTS(&vmx_exits, X86_EVENTS, &vmx_exception, &vmx_irq, &fault, &emulate,
			 &nested, &mmu),
};

const struct backend backend_svm = {
	.name = "AMD SVM",
	.module = "kvm_amd",
	.cpu_flag = "svm",
	.isa = 2,
	.encryption = "sev_es",
	.events = EVENTS(&svm_exits, X86_EVENTS, &svm_exception, &svm_irq, &fault, &emulate,
			 &nested, &mmu),
};

/* A paravirtual back end, such as PVM. Its exits' names can only come from the format file. */
static const struct event other_exits = {
	VMEXIT,
	.hooks = { X86_HOOKS(2) },
	.code_mask = 0xffffffff,
};

const struct backend backend_other = {
	.name = "neither VMX nor SVM",
	.module = "kvm",
	.raw_unsupported = "the raw programs know only VMX and SVM; use --attach classic",
	.events = EVENTS(&other_exits, X86_EVENTS),
};

/* The older arguments are those up to Linux 5.15, and for kvm_page_fault before 6.1. */
static const struct prototype prototypes[] = {
	{ "kvm_exit", "kvm_vcpu ...", "int kvm_vcpu int" },
	{ "kvm_nested_vmexit", "kvm_vcpu ...", "int kvm_vcpu int" },
	{ "kvm_page_fault", "kvm_vcpu int int", "int int" },
	{ "kvm_entry", "kvm_vcpu ...", NULL },
	{ "kvm_vmgexit_enter", "int ghcb", NULL },
	{ "kvm_fpu", "int", NULL },
	{ "kvm_fast_mmio", "int", NULL },
	{ "kvm_pio", "int int int int void", NULL },
	{ "kvm_msr", "int int int int", NULL },
	{ "kvm_cpuid", "int int int int int int int int", NULL },
	{ "kvm_hypercall", "int int int int int", NULL },
	{ "kvm_hv_hypercall", "int int ...", NULL },
	{ "local_timer_entry", "int", NULL },
	{ "reschedule_entry", "int", NULL },
	{ "call_function_entry", "int", NULL },
	{ "call_function_single_entry", "int", NULL },
	{ "irq_work_entry", "int", NULL },
	{},
};

const struct arch arch_x86 = {
	ARCHITECTURE("x86", &backend_vmx, &backend_svm, &backend_other),
	.guest_layout = { .image_start = 0xffffffff80000000, .image_end = 0xffffffffc0000000 },
};
