// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* KVM's exception codes, then the exception classes of traps. */
#include "arch/arm64/arm64.h"

#include "arch/arm64/codes.h"
#include "arch/arm64/marks.h"

static const struct reason_name reasons[] = {
	{ .code = ARM64_NOT_A_TRAP | 0, .name = "IRQ" },
	{ .code = ARM64_NOT_A_TRAP | 1, .name = "SERROR" },
	{ .code = ARM64_ANY_TRAP, .name = "TRAP" },
	{ .code = ARM64_NOT_A_TRAP | 3, .name = "IL" },
	{ .code = ARM64_NOT_A_TRAP | 0xbadca11, .name = "HYP_GONE" },
	{ .code = ARM64_WFE, .name = "WFE" },
	{ .code = 0x00, .name = "UNKNOWN" },
	{ .code = 0x01, .name = "WFx", .is_idle = true },
	{ .code = 0x03, .name = "CP15_32" },
	{ .code = 0x04, .name = "CP15_64" },
	{ .code = 0x05, .name = "CP14_MR" },
	{ .code = 0x06, .name = "CP14_LS" },
	{ .code = 0x07, .name = "FP_ASIMD" },
	{ .code = 0x08, .name = "CP10_ID" },
	{ .code = 0x09, .name = "PAC" },
	{ .code = 0x0a, .name = "OTHER" },
	{ .code = 0x0c, .name = "CP14_64" },
	{ .code = 0x0d, .name = "BTI" },
	{ .code = 0x0e, .name = "ILL" },
	{ .code = 0x11, .name = "SVC32" },
	{ .code = 0x12, .name = "HVC32", .may_power_off = true },
	{ .code = 0x13, .name = "SMC32", .may_power_off = true },
	{ .code = 0x15, .name = "SVC64" },
	{ .code = 0x16, .name = "HVC64", .may_power_off = true },
	{ .code = 0x17, .name = "SMC64", .may_power_off = true },
	{ .code = 0x18, .name = "SYS64" },
	{ .code = 0x19, .name = "SVE" },
	{ .code = 0x1a, .name = "ERET" },
	{ .code = 0x1c, .name = "FPAC" },
	{ .code = 0x1d, .name = "SME" },
	{ .code = 0x1f, .name = "IMP_DEF" },
	{ .code = 0x20, .name = "IABT_LOW" },
	{ .code = 0x21, .name = "IABT_CUR" },
	{ .code = 0x22, .name = "PC_ALIGN" },
	{ .code = 0x24, .name = "DABT_LOW" },
	{ .code = 0x25, .name = "DABT_CUR" },
	{ .code = 0x26, .name = "SP_ALIGN" },
	{ .code = 0x27, .name = "MOPS" },
	{ .code = 0x28, .name = "FP_EXC32" },
	{ .code = 0x2c, .name = "FP_EXC64" },
	{ .code = 0x2d, .name = "GCS" },
	{ .code = 0x2f, .name = "TRAP_SERROR" }, /* the kernel has two of that name */
	{ .code = 0x30, .name = "BREAKPT_LOW" },
	{ .code = 0x31, .name = "BREAKPT_CUR" },
	{ .code = 0x32, .name = "SOFTSTP_LOW" },
	{ .code = 0x33, .name = "SOFTSTP_CUR" },
	{ .code = 0x34, .name = "WATCHPT_LOW" },
	{ .code = 0x35, .name = "WATCHPT_CUR" },
	{ .code = 0x38, .name = "BKPT32" },
	{ .code = 0x3a, .name = "VECTOR32" },
	{ .code = 0x3c, .name = "BRK64" },
};

static uint32_t coarsen(uint32_t code)
{
	return code & ARM64_NOT_A_TRAP ? code : ARM64_ANY_TRAP;
}

static const struct event exits = {
	VMEXIT,
	.hooks = {
		COMMON_HOOKS,
		[HOOK_SITE] = { KVM_TRACEPOINT("kvm_exit", "vcpu_pc") },
		[HOOK_EXIT] = {
			.system = "kvm",
			.name = "kvm_exit",
			.fields = { NULL, "ret", "esr_ec" },
			.symbols.field = "esr_ec",
		},
		[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry" },
		[HOOK_DETAIL_A] = {
			.system = "kvm",
			.name = "kvm_wfx_arm64",
			.fields = { NULL, "is_wfe" },
		},
	},
	.code_mask = 0xffffffff,
	.coarsen = coarsen,
	.reasons = REASON_TABLE(reasons),
};

static const struct event fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { KVM_TRACEPOINT("kvm_guest_fault", "ipa", "hsr") },
	FAULT_STYLES,
};

static const struct backend backend = {
	.name = "arm64",
	.module = "kvm",
	.events = EVENTS(&exits, &common_mmio, &arm64_hypercall, &common_userspace, &common_irq,
			 &fault, &arm64_sysreg),
};

const struct arch arch_arm64 = ARCHITECTURE("arm64", &backend);
