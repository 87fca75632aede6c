// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Book3S's interrupt vectors, and the pseudo-vectors that KVM adds. */
#include "arch/ppc64le/codes.h"
#include "arch/ppc64le/marks.h"
#include "arch/ppc64le/hcalls.h"

#define HWCAP2_POWER9 0x00800000

static const struct reason_name reasons[] = {
	{ .code = PPC64_NO_TRAP, .name = "RETURN_TO_HOST" },
	{ .code = 0x100, .name = "SYSTEM_RESET" },
	{ .code = 0x200, .name = "MACHINE_CHECK" },
	{ .code = 0x300, .name = "DATA_STORAGE" },
	{ .code = 0x380, .name = "DATA_SEGMENT" },
	{ .code = 0x400, .name = "INST_STORAGE" },
	{ .code = 0x480, .name = "INST_SEGMENT" },
	{ .code = 0x500, .name = "EXTERNAL" },
	{ .code = 0x502, .name = "EXTERNAL_HV" },
	{ .code = 0x600, .name = "ALIGNMENT" },
	{ .code = 0x700, .name = "PROGRAM" },
	{ .code = 0x800, .name = "FP_UNAVAIL" },
	{ .code = 0x900, .name = "DECREMENTER" },
	{ .code = 0x980, .name = "HV_DECREMENTER" },
	{ .code = 0xa00, .name = "DOORBELL" },
	{ .code = 0xc00, .name = "SYSCALL" },
	{ .code = 0xd00, .name = "TRACE" },
	{ .code = 0xe00, .name = "H_DATA_STORAGE" },
	{ .code = 0xe20, .name = "H_INST_STORAGE" },
	{ .code = 0xe40, .name = "H_EMUL_ASSIST" },
	{ .code = 0xe60, .name = "HMI" },
	{ .code = 0xe80, .name = "H_DOORBELL" },
	{ .code = 0xea0, .name = "H_VIRT" },
	{ .code = 0xf00, .name = "PERFMON" },
	{ .code = 0xf20, .name = "ALTIVEC" },
	{ .code = 0xf40, .name = "VSX" },
	{ .code = 0xf60, .name = "FAC_UNAVAIL" },
	{ .code = 0xf80, .name = "H_FAC_UNAVAIL" },
	{ .code = 0x1500, .name = "HV_SOFTPATCH" },
	{ .code = 0x1980, .name = "NESTED_HV_DECREMENTER" },
	{ .code = 0x5555, .name = "HV_RM_HARD" },
	{ .code = PPC64_CEDED, .name = "H_CEDE", .is_idle = true },
};

static uint32_t coarsen(uint32_t code)
{
	return code == PPC64_CEDED ? PPC64_NO_TRAP : code;
}

static const struct event exits = {
	VMEXIT,
	.hooks = {
		COMMON_HOOKS,
		[HOOK_SITE] = { .system = "kvm_hv", .name = "kvm_guest_exit", .fields = { NULL, "pc" } },
		[HOOK_EXIT] = {
			.system = "kvm_hv",
			.name = "kvm_guest_exit",
			.fields = { "vcpu_id", "trap", "ceded" },
			.symbols.field = "trap",
		},
		[HOOK_ENTRY] = {
			.system = "kvm_hv",
			.name = "kvm_guest_enter",
			.fields = { "vcpu_id" },
		},
	},
	.code_mask = 0xffffffff,
	.nested_flag = PPC64_NESTED,
	.coarsen = coarsen,
	.reasons = REASON_TABLE(reasons),
};

/* The timer and the doorbells have no IRQ, but traps of their own. */
static const struct event irq = {
	IRQ,
	.hooks = { IRQ_LINE_HOOK },
	IRQ_STYLES(.names = REASON_TABLE(reasons)),
};

static const struct event fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { .system = "kvm_hv", .name = "kvm_guest_exit", .needs_raw = true },
	FAULT_STYLES,
};

static const struct backend backend_hv = {
	.name = "POWER HV",
	.module = "kvm_hv",
	.own_thread_hwcap2 = HWCAP2_POWER9,
	.events = EVENTS(&exits, &ppc64_hcall, &ppc64_hypercall, &common_userspace, &irq, &fault),
};

static const struct backend backend_pr = {
	.name = "POWER PR",
	.module = "kvm_pr",
	.obstacle =
		"KVM runs in PR mode, which lacks the tracepoints kvm_hv:kvm_guest_exit and kvm_hv:kvm_guest_enter; run 'sudo modprobe kvm_hv' on a host that has HV mode",
	.events = (const struct event *const[]){ NULL },
};

const struct arch arch_ppc64le = ARCHITECTURE("ppc64le", &backend_hv, &backend_pr);
