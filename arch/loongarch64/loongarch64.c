// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* LoongArch's events. Exits have perf's names where perf has one, or else the kernel's. */
#include "arch/events.h"
#include "arch/loongarch64/keys.h"

static const struct reason_name reasons[] = {
	{ .code = 0, .name = "Interrupt" },
	{ .code = 1, .name = "Mem Read", .is_fault = true },
	{ .code = 2, .name = "Mem Store", .is_fault = true },
	{ .code = 3, .name = "Inst Fetch", .is_fault = true },
	{ .code = 4, .name = "Mem Modify", .is_fault = true },
	{ .code = 5, .name = "TLBNR" },
	{ .code = 6, .name = "TLBNX" },
	{ .code = 7, .name = "TLBPE" },
	{ .code = 8, .name = "ADE" },
	{ .code = 9, .name = "ALE" },
	{ .code = 10, .name = "BCE" },
	{ .code = 11, .name = "SYS" },
	{ .code = 12, .name = "BP" },
	{ .code = 13, .name = "INE" },
	{ .code = 14, .name = "IPE" },
	{ .code = 15, .name = "FPU" },
	{ .code = 16, .name = "LSX" },
	{ .code = 17, .name = "LASX" },
	{ .code = 18, .name = "FPE" },
	{ .code = 19, .name = "WATCH" },
	{ .code = 20, .name = "BTDIS" },
	{ .code = 21, .name = "BTE" },
	{ .code = 22, .name = "Privilege Error" },
	{ .code = 23, .name = "Hypercall" },
	{ .code = 24, .name = "GCM" },
	{ .code = 25, .name = "SE" },
	{ .code = LOONGARCH_CPUCFG, .name = "CPUCFG" },
	{ .code = LOONGARCH_CSR, .name = "CSR" },
	{ .code = LOONGARCH_CACHE, .name = "CACHE" },
	{ .code = LOONGARCH_IOCSR, .name = "IOCSR" },
	{ .code = LOONGARCH_IDLE, .name = "Idle", .is_idle = true },
	{ .code = LOONGARCH_OTHERS, .name = "Others" },
};

static uint32_t coarsen(uint32_t code)
{
	return code >= LOONGARCH_CPUCFG ? LOONGARCH_SENSITIVE : code;
}

static const struct event exits = {
	VMEXIT,
	.hooks = {
		COMMON_HOOKS,
		[HOOK_EXIT_INFO] = { KVM_TRACEPOINT("kvm_exit", "pc") },
		[HOOK_EXIT] = {
			.system = "kvm",
			.name = "kvm_exit",
			.fields = { "vcpu_id", "reason" },
		},
		/* kvm_enter fires for an entry from the VMM; kvm_reenter after an exit in KVM. */
		[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_enter", .fields = { "vcpu_id" } },
		[HOOK_REENTRY] = {
			.system = "kvm",
			.name = "kvm_reenter",
			.fields = { "vcpu_id" },
		},
		[HOOK_REFINE_A] = {
			.system = "kvm",
			.name = "kvm_exit_gspr",
			.fields = { "vcpu_id", "inst_word" },
		},
	},
	.code_mask = 0xffffffff,
	.coarsen = coarsen,
	.reasons = REASON_TABLE(reasons),
};

static const struct backend backend = {
	.name = "loongarch64",
	.module = "kvm",
	.events = EVENTS(&exits, &common_mmio, &common_userspace, &common_irq),
};

static const struct prototype prototypes[] = {
	{ "kvm_exit", "kvm_vcpu int", NULL },
	{ "kvm_exit_gspr", "kvm_vcpu int", NULL },
	{ "kvm_enter", "kvm_vcpu ...", NULL },
	{ "kvm_reenter", "kvm_vcpu ...", NULL },
	{},
};

const struct arch arch_loongarch64 = {
	ARCHITECTURE("loongarch64", &backend),
};
