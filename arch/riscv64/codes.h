/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exception's code is its cause. The others are for interrupts, and for halts. */
#pragma once

#include "arch/hooks.h"
#include "bpf/compiler.h"

/* Plus the interrupt's cause: bit 63 of scause, moved to fit. */
#define RISCV64_INTERRUPT 0x80000000U

#define RISCV64_VIRTUAL_INSTRUCTION 22U
/* A halt has no cause of its own. */
#define RISCV64_WFI (0x10000U | RISCV64_VIRTUAL_INSTRUCTION)
#define RISCV64_WFI_INSTRUCTION 0x10500073

static __always_inline __u32 arch_code(enum hook hook, __u64 scause, __u64 stval)
{
	if (scause >> 63)
		return RISCV64_INTERRUPT | (__u32)scause;
	if (scause == RISCV64_VIRTUAL_INSTRUCTION && stval == RISCV64_WFI_INSTRUCTION)
		return RISCV64_WFI;
	return (__u32)scause;
}
