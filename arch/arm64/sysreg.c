// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The system registers and instructions that KVM traps. */
#include <stdio.h>

#include "arch/arm64/arm64.h"
#include "arch/arm64/marks.h"

static const struct reason_name registers[] = {
	{ .code = ARM64_SYSREG(3, 0, 12, 11, 5), .name = "ICC_SGI1R_EL1" },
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
	STYLES(READS_AND_WRITES(.names = REASON_TABLE(registers), .spell = spell_encoding)),
};
