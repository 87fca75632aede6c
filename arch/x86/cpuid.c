// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/x86.h"

static const struct landmark leaves[] = {
	{ 0, 1, "vendor" },
};

const struct event x86_cpuid = {
	EVENT(EVENT_CPUID, "cpuid", "CPUID Leaf"),
	.hooks[HOOK_CPUID] = { KVM_TRACEPOINT("kvm_cpuid", "function") },
	STYLES({ .landmarks = LANDMARK_TABLE(leaves) }),
};
