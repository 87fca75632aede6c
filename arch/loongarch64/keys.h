/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * LoongArch's exit codes and event keys. An exit's code is its exception code. Sensitive
 * instructions all share one exception (GSPR), so they are refined by the instruction word.
 */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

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

static __always_inline __u32 arch_reason(enum hook hook, __u64 field, __u64 unused)
{
	return hook == HOOK_EXIT ? (__u32)field : loongarch_instruction_code((__u32)field);
}

/* Linux 7.3 traces KVM_TRACE_MMIO_READ both before and after a read completes. Count it once. */
static __always_inline struct event_hit loongarch_mmio_hit(const struct hook_args *args)
{
	struct event_hit hit = mmio_hit(args);

	if (hit.timing == HIT_COMPLETION)
		hit.timing = HIT_WHOLE_EXIT_ONCE;
	return hit;
}

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	if (hook == HOOK_MMIO)
		return loongarch_mmio_hit(args);
	return irq_hit_if(hook == HOOK_ENTRY && args->reason == LOONGARCH_INTERRUPT, args->second);
}
