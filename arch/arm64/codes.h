/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A trap's code is its exception class. The others are for what is no trap, or not only a class. */
#pragma once

#include "arch/hooks.h"
#include "bpf/compiler.h"

#define ARM_EXCEPTION_TRAP 2U
#define ARM_SERROR_PENDING 0x80000000U

/* Plus KVM's ARM_EXCEPTION_ number. */
#define ARM64_NOT_A_TRAP 0x80000000U
#define ARM64_IRQ (ARM64_NOT_A_TRAP | 0)
#define ARM64_ANY_TRAP (ARM64_NOT_A_TRAP | ARM_EXCEPTION_TRAP)

/* It has WFI's class, but it is a spin, not a halt. */
#define ARM64_WFE 0x10001U

static __always_inline __u32 arm64_exit_code(__u32 ret, __u32 class)
{
	const __u32 exception = ret & ~ARM_SERROR_PENDING;

	/* Only a trap has a class. The others come with that of the last trap. */
	return exception == ARM_EXCEPTION_TRAP ? class : ARM64_NOT_A_TRAP | exception;
}

/* The exit has "ret" and "esr_ec". The detail has "is_wfe". */
static __always_inline __u32 arch_code(enum hook hook, __u64 first, __u64 second)
{
	if (hook == HOOK_EXIT)
		return arm64_exit_code((__u32)first, (__u32)second);
	return first ? ARM64_WFE : NO_DETAIL;
}
