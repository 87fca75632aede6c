// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/x86.h"

static const struct landmark registers[] = {
	{ 0x6e0, 1, "TSC_DEADLINE" },
};

const struct event x86_msr = {
	EVENT(EVENT_MSR, "msr", "MSR Access"),
	.hooks[HOOK_MSR] = { KVM_TRACEPOINT("kvm_msr", "ecx", "write") },
	STYLES(READS_AND_WRITES(.landmarks = LANDMARK_TABLE(registers))),
};
