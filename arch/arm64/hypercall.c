// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The functions of PSCI and of the SMC calling convention, when they are called by HVC. */
#include "arch/arm64/arm64.h"

static const struct reason_name functions[] = {
	{ .code = 0x84000000, .name = "PSCI_VERSION" },
};

const struct event arm64_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_hvc_arm64", "r0") },
	STYLES({ .names = REASON_TABLE(functions) }),
};
