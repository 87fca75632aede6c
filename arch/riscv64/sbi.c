// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Calls of the supervisor binary interface. They have no tracepoint, so the registers tell. */
#include "arch/riscv64/sbi.h"

#include "arch/riscv64/marks.h"

static const struct reason_name functions[] = {
	{ .code = RISCV64_SBI(0x10, 0), .name = "BASE_GET_SPEC_VERSION" },
};

const struct event riscv64_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { .system = "kvm", .name = "kvm_exit", .needs_raw = true },
	STYLES({ .names = REASON_TABLE(functions) }),
};
