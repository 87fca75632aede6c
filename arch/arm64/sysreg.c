// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The system registers and instructions that KVM traps. */
#include <stdio.h>

#include "arch/arm64/arm64.h"
#include "arch/arm64/marks.h"

static const struct reason_name registers[] = {
	/* Cache maintenance by set and way, and the controls that KVM then watches. */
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

/* Registers that come in rows keep their encodings for names. */
static const struct landmark families[] = {
	{ ARM64_SYSREG(2, 0, 0, 0, 0), 128, "debug" },
	{ ARM64_SYSREG(3, 0, 0, 1, 0), 56, "ID register" },
	{ ARM64_SYSREG(3, 0, 2, 1, 0), 18, "pointer authentication key" },
	{ ARM64_SYSREG(3, 3, 14, 8, 0), 31, "PMEVCNTRn_EL0" },
	{ ARM64_SYSREG(3, 3, 14, 12, 0), 31, "PMEVTYPERn_EL0" },
};

/* As an assembler takes a register that it has no name for. */
static void spell_encoding(char name[REASON_NAME_SIZE], uint64_t code)
{
	const uint16_t bits = (uint16_t)code;

	snprintf(name, REASON_NAME_SIZE, "S%d_%d_C%d_C%d_%d", bits >> 14, bits >> 11 & 7,
		 bits >> 7 & 15, bits >> 3 & 15, bits & 7);
}

const struct event arm64_sysreg = {
	EVENT(EVENT_SYSREG, "sysreg", "SYSREG Access"),
	.hooks[HOOK_SYSREG] = { KVM_TRACEPOINT("kvm_handle_sys_reg", "hsr") },
	STYLES(READS_AND_WRITES(.names = REASON_TABLE(registers), .spell = spell_encoding,
				.landmarks = LANDMARK_TABLE(families))),
};
