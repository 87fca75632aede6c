// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* arm64's events, and the names of their keys. */
#include <stdio.h>

#include "arch/arm64/keys.h"
#include "arch/events.h"

/*
 * The PSCI and SMCCC functions that a guest calls with HVC. Bit 30 selects 64-bit arguments; where
 * a function has both forms, the 64-bit name ends in 64.
 */
static const struct reason_name functions[] = {
	{ .code = 0x80000000, .name = "SMCCC_VERSION" },
	{ .code = 0x80000001, .name = "SMCCC_ARCH_FEATURES" },
	{ .code = 0x80000002, .name = "SMCCC_ARCH_SOC_ID" },
	{ .code = 0x80003fff, .name = "SMCCC_ARCH_WORKAROUND_3" },
	{ .code = 0x80007fff, .name = "SMCCC_ARCH_WORKAROUND_2" },
	{ .code = 0x80008000, .name = "SMCCC_ARCH_WORKAROUND_1" },

	{ .code = 0x84000000, .name = "PSCI_VERSION" },
	{ .code = 0x84000001, .name = "PSCI_CPU_SUSPEND", .is_idle = true },
	{ .code = 0xc4000001, .name = "PSCI_CPU_SUSPEND_64", .is_idle = true },
	{ .code = 0x84000002, .name = "PSCI_CPU_OFF", .is_idle = true },
	{ .code = 0x84000003, .name = "PSCI_CPU_ON" },
	{ .code = 0xc4000003, .name = "PSCI_CPU_ON_64" },
	{ .code = 0x84000004, .name = "PSCI_AFFINITY_INFO" },
	{ .code = 0xc4000004, .name = "PSCI_AFFINITY_INFO_64" },
	{ .code = 0x84000005, .name = "PSCI_MIGRATE" },
	{ .code = 0xc4000005, .name = "PSCI_MIGRATE_64" },
	{ .code = 0x84000006, .name = "PSCI_MIGRATE_INFO_TYPE" },
	{ .code = 0x84000007, .name = "PSCI_MIGRATE_INFO_UP_CPU" },
	{ .code = 0xc4000007, .name = "PSCI_MIGRATE_INFO_UP_CPU_64" },
	{ .code = 0x84000008, .name = "PSCI_SYSTEM_OFF" },
	{ .code = 0x84000009, .name = "PSCI_SYSTEM_RESET" },
	{ .code = 0x8400000a, .name = "PSCI_FEATURES" },
	{ .code = 0x8400000e, .name = "PSCI_SYSTEM_SUSPEND", .is_idle = true },
	{ .code = 0xc400000e, .name = "PSCI_SYSTEM_SUSPEND_64", .is_idle = true },
	{ .code = 0x8400000f, .name = "PSCI_SET_SUSPEND_MODE" },
	{ .code = 0x84000012, .name = "PSCI_SYSTEM_RESET2" },
	{ .code = 0xc4000012, .name = "PSCI_SYSTEM_RESET2_64" },
	{ .code = 0x84000015, .name = "PSCI_SYSTEM_OFF2" },
	{ .code = 0xc4000015, .name = "PSCI_SYSTEM_OFF2_64" },

	/* PSCI 0.1 left the numbers to the hypervisor. */
	{ .code = 0x95c1ba5f, .name = "KVM_PSCI_CPU_OFF", .is_idle = true },
	{ .code = 0x95c1ba60, .name = "KVM_PSCI_CPU_ON" },

	{ .code = 0x84000050, .name = "TRNG_VERSION" },
	{ .code = 0x84000051, .name = "TRNG_FEATURES" },
	{ .code = 0x84000052, .name = "TRNG_GET_UUID" },
	{ .code = 0x84000053, .name = "TRNG_RND32" },
	{ .code = 0xc4000053, .name = "TRNG_RND64" },
	{ .code = 0xc5000020, .name = "PV_TIME_FEATURES" },
	{ .code = 0xc5000021, .name = "PV_TIME_ST" },

	{ .code = 0x86000000, .name = "KVM_FEATURES" },
	{ .code = 0x86000001, .name = "KVM_PTP" },
	{ .code = 0xc6000002, .name = "KVM_HYP_MEMINFO" },
	{ .code = 0xc6000003, .name = "KVM_MEM_SHARE" },
	{ .code = 0xc6000004, .name = "KVM_MEM_UNSHARE" },
	{ .code = 0xc6000007, .name = "KVM_MMIO_GUARD" },
	{ .code = 0xc6000040, .name = "KVM_DISCOVER_IMPL_VER" },
	{ .code = 0xc6000041, .name = "KVM_DISCOVER_IMPL_CPUS" },
	{ .code = 0x8600ff01, .name = "VENDOR_HYP_CALL_UID" },
};

static const struct event arm64_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_hvc_arm64", "r0") },
	STYLES({ .names = REASON_TABLE(functions) }),
};

/* The system registers and instructions that KVM traps. */
static const struct reason_name registers[] = {
	/* Cache maintenance by set and way, and the MMU registers that KVM traps after it. */
	{ .code = ARM64_SYSREG(1, 0, 7, 6, 2), .name = "DC_ISW" },
	{ .code = ARM64_SYSREG(1, 0, 7, 10, 2), .name = "DC_CSW" },
	{ .code = ARM64_SYSREG(1, 0, 7, 14, 2), .name = "DC_CISW" },
	{ .code = ARM64_SYSREG(3, 0, 1, 0, 0), .name = "SCTLR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 2, 0, 0), .name = "TTBR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 2, 0, 1), .name = "TTBR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 2, 0, 2), .name = "TCR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 5, 1, 0), .name = "AFSR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 5, 1, 1), .name = "AFSR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 5, 2, 0), .name = "ESR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 6, 0, 0), .name = "FAR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 10, 2, 0), .name = "MAIR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 10, 3, 0), .name = "AMAIR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 13, 0, 1), .name = "CONTEXTIDR_EL1" },

	/* Debug. */
	{ .code = ARM64_SYSREG(2, 0, 0, 2, 0), .name = "MDCCINT_EL1" },
	{ .code = ARM64_SYSREG(2, 0, 0, 2, 2), .name = "MDSCR_EL1" },
	{ .code = ARM64_SYSREG(2, 0, 1, 0, 4), .name = "OSLAR_EL1" },
	{ .code = ARM64_SYSREG(2, 0, 1, 1, 4), .name = "OSLSR_EL1" },
	{ .code = ARM64_SYSREG(2, 0, 1, 3, 4), .name = "OSDLR_EL1" },
	{ .code = ARM64_SYSREG(2, 3, 0, 1, 0), .name = "MDCCSR_EL0" },

	/* Features. */
	{ .code = ARM64_SYSREG(3, 0, 0, 0, 0), .name = "MIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 0, 6), .name = "REVIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 1, 0), .name = "ID_PFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 1, 1), .name = "ID_PFR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 1, 2), .name = "ID_DFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 4, 0), .name = "ID_AA64PFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 4, 1), .name = "ID_AA64PFR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 4, 2), .name = "ID_AA64PFR2_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 4, 4), .name = "ID_AA64ZFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 4, 5), .name = "ID_AA64SMFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 5, 0), .name = "ID_AA64DFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 5, 1), .name = "ID_AA64DFR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 6, 0), .name = "ID_AA64ISAR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 6, 1), .name = "ID_AA64ISAR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 6, 2), .name = "ID_AA64ISAR2_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 6, 3), .name = "ID_AA64ISAR3_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 7, 0), .name = "ID_AA64MMFR0_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 7, 1), .name = "ID_AA64MMFR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 7, 2), .name = "ID_AA64MMFR2_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 7, 3), .name = "ID_AA64MMFR3_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 0, 7, 4), .name = "ID_AA64MMFR4_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 1, 0, 1), .name = "ACTLR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 5, 3, 0), .name = "ERRIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 10, 4, 3), .name = "LORC_EL1" },
	{ .code = ARM64_SYSREG(3, 1, 0, 0, 0), .name = "CCSIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 1, 0, 0, 1), .name = "CLIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 1, 0, 0, 7), .name = "AIDR_EL1" },
	{ .code = ARM64_SYSREG(3, 2, 0, 0, 0), .name = "CSSELR_EL1" },
	{ .code = ARM64_SYSREG(3, 3, 0, 0, 1), .name = "CTR_EL0" },

	/* The interrupt controller. The three for SGIs send IPIs. */
	{ .code = ARM64_SYSREG(3, 0, 4, 6, 0), .name = "ICC_PMR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 11, 1), .name = "ICC_DIR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 11, 5), .name = "ICC_SGI1R_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 11, 6), .name = "ICC_ASGI1R_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 11, 7), .name = "ICC_SGI0R_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 12, 0), .name = "ICC_IAR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 12, 1), .name = "ICC_EOIR1_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 12, 4), .name = "ICC_CTLR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 12, 12, 5), .name = "ICC_SRE_EL1" },

	/* Timers. */
	{ .code = ARM64_SYSREG(3, 3, 14, 0, 1), .name = "CNTPCT_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 0, 2), .name = "CNTVCT_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 0, 5), .name = "CNTPCTSS_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 0, 6), .name = "CNTVCTSS_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 2, 0), .name = "CNTP_TVAL_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 2, 1), .name = "CNTP_CTL_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 2, 2), .name = "CNTP_CVAL_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 3, 0), .name = "CNTV_TVAL_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 3, 1), .name = "CNTV_CTL_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 3, 2), .name = "CNTV_CVAL_EL0" },

	/* The PMU. */
	{ .code = ARM64_SYSREG(3, 0, 9, 14, 1), .name = "PMINTENSET_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 9, 14, 2), .name = "PMINTENCLR_EL1" },
	{ .code = ARM64_SYSREG(3, 0, 9, 14, 6), .name = "PMMIR_EL1" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 0), .name = "PMCR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 1), .name = "PMCNTENSET_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 2), .name = "PMCNTENCLR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 3), .name = "PMOVSCLR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 4), .name = "PMSWINC_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 5), .name = "PMSELR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 6), .name = "PMCEID0_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 12, 7), .name = "PMCEID1_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 13, 0), .name = "PMCCNTR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 13, 1), .name = "PMXEVTYPER_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 13, 2), .name = "PMXEVCNTR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 14, 0), .name = "PMUSERENR_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 9, 14, 3), .name = "PMOVSSET_EL0" },
	{ .code = ARM64_SYSREG(3, 3, 14, 15, 7), .name = "PMCCFILTR_EL0" },
};

/* Numbered families of registers. Each member is named by its encoding, and described here. */
static const struct named_range families[] = {
	{ ARM64_SYSREG(2, 0, 0, 0, 0), 128, "debug" },
	{ ARM64_SYSREG(3, 0, 0, 1, 0), 56, "ID register" },
	{ ARM64_SYSREG(3, 0, 2, 1, 0), 18, "pointer authentication key" },
	{ ARM64_SYSREG(3, 3, 14, 8, 0), 31, "PMEVCNTRn_EL0" },
	{ ARM64_SYSREG(3, 3, 14, 12, 0), 31, "PMEVTYPERn_EL0" },
};

/* Formats a register that has no name in the assembler's syntax, such as S3_0_C15_C0_0. */
static void spell_encoding(char name[REASON_NAME_SIZE], uint64_t code)
{
	const uint16_t bits = (uint16_t)code;

	snprintf(name, REASON_NAME_SIZE, "S%d_%d_C%d_C%d_%d", bits >> 14, bits >> 11 & 7,
		 bits >> 7 & 15, bits >> 3 & 15, bits & 7);
}

static const struct event arm64_sysreg = {
	EVENT(EVENT_SYSREG, "sysreg", "SYSREG Access"),
	.hooks[HOOK_SYSREG] = { KVM_TRACEPOINT("kvm_handle_sys_reg", "hsr") },
	STYLES(READS_AND_WRITES(.names = REASON_TABLE(registers), .format = spell_encoding,
				.ranges = RANGE_TABLE(families))),
};

/* The exit reasons: KVM's exception codes, then the exception classes of traps. */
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
	{ .code = 0x12, .name = "HVC32", .may_be_idle = true },
	{ .code = 0x13, .name = "SMC32", .may_be_idle = true },
	{ .code = 0x15, .name = "SVC64" },
	{ .code = 0x16, .name = "HVC64", .may_be_idle = true },
	{ .code = 0x17, .name = "SMC64", .may_be_idle = true },
	{ .code = 0x18, .name = "SYS64" },
	{ .code = 0x19, .name = "SVE" },
	{ .code = 0x1a, .name = "ERET" },
	{ .code = 0x1c, .name = "FPAC" },
	{ .code = 0x1d, .name = "SME" },
	{ .code = 0x1f, .name = "IMP_DEF" },
	{ .code = 0x20, .name = "IABT_LOW", .is_fault = true },
	{ .code = 0x21, .name = "IABT_CUR" },
	{ .code = 0x22, .name = "PC_ALIGN" },
	{ .code = 0x24, .name = "DABT_LOW", .is_fault = true },
	{ .code = 0x25, .name = "DABT_CUR" },
	{ .code = 0x26, .name = "SP_ALIGN" },
	{ .code = 0x27, .name = "MOPS" },
	{ .code = 0x28, .name = "FP_EXC32" },
	{ .code = 0x2c, .name = "FP_EXC64" },
	{ .code = 0x2d, .name = "GCS" },
	{ .code = 0x2f, .name = "TRAP_SERROR" }, /* the kernel calls this SERROR too */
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
		[HOOK_EXIT_INFO] = { KVM_TRACEPOINT("kvm_exit", "vcpu_pc") },
		[HOOK_EXIT] = {
			.system = "kvm",
			.name = "kvm_exit",
			.fields = { NULL, "ret", "esr_ec" },
			.symbols.field = "esr_ec",
		},
		[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry" },
		[HOOK_REFINE_A] = {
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
	FAULT_MMIO_HOOK,
	FAULT_STYLES,
};

static const struct backend backend = {
	.name = "arm64",
	.module = "kvm",
	.events = EVENTS(&exits, &common_mmio, &arm64_hypercall, &common_userspace, &common_irq,
			 &fault, &arm64_sysreg),
};

static const struct prototype prototypes[] = {
	{ "kvm_exit", "int int int", NULL },
	{ "kvm_entry", "...", NULL },
	{ "kvm_wfx_arm64", "int int", NULL },
	{ "kvm_hvc_arm64", "int int int", NULL },
	{ "kvm_handle_sys_reg", "int", NULL },
	{ "kvm_guest_fault", "int int int int", NULL },
	{},
};

const struct arch arch_arm64 = {
	ARCHITECTURE("arm64", &backend),
};
