/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exit's code is its exception code, but for sensitive instructions, which all share one. */
#pragma once

#include "arch/hooks.h"
#include "bpf/compiler.h"

enum {
	LOONGARCH_INTERRUPT = 0,
	LOONGARCH_SENSITIVE = 22,
	LOONGARCH_CPUCFG = 0x10000,
	LOONGARCH_CSR,
	LOONGARCH_CACHE,
	LOONGARCH_IOCSR,
	LOONGARCH_IDLE,
	LOONGARCH_OTHERS,
};

static __always_inline __u32 loongarch_instruction_code(__u32 word)
{
	if (word >> 10 == 0x1b)
		return LOONGARCH_CPUCFG;
	if (word >> 24 == 0x04)
		return LOONGARCH_CSR;
	if (word >> 22 == 0x18)
		return LOONGARCH_CACHE;
	if (word >> 15 == 0xc90)
		return LOONGARCH_IOCSR;
	return word >> 15 == 0xc91 ? LOONGARCH_IDLE : LOONGARCH_OTHERS;
}

static __always_inline __u32 arch_code(enum hook hook, __u64 field, __u64 unused)
{
	return hook == HOOK_EXIT ? (__u32)field : loongarch_instruction_code((__u32)field);
}
