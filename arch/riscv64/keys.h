/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* riscv64's exit codes and event keys. An exception's code is its scause. */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

/* An interrupt's code is its cause plus this flag, which is bit 63 of scause moved to bit 31. */
#define RISCV64_INTERRUPT 0x80000000U

#define RISCV64_VIRTUAL_INSTRUCTION 22U
/* Our code for a halt. WFI traps as a virtual instruction, and has no cause of its own. */
#define RISCV64_WFI (0x10000U | RISCV64_VIRTUAL_INSTRUCTION)
#define RISCV64_WFI_INSTRUCTION 0x10500073

/* A CPU may leave stval 0. The end of the halt, HOOK_REFINE_A, then shows that it was a WFI. */
static __always_inline __u32 arch_reason(enum hook hook, __u64 scause, __u64 stval)
{
	if (hook == HOOK_REFINE_A)
		return RISCV64_WFI;
	if (scause >> 63)
		return RISCV64_INTERRUPT | (__u32)scause;
	if (scause == RISCV64_VIRTUAL_INSTRUCTION && stval == RISCV64_WFI_INSTRUCTION)
		return RISCV64_WFI;
	return (__u32)scause;
}

enum {
	RISCV64_SBI_CALL = 10,
	RISCV64_FETCH_FAULT = 20,
	RISCV64_LOAD_FAULT = 21,
	RISCV64_STORE_FAULT = 23,
	/* The legacy SBI extensions, with ids below this, take no function number. */
	RISCV64_FIRST_MODERN_EXTENSION = 0x10,
};

#define RISCV64_SBI(extension, function) ((__u64)(extension) << 16 | (function))

static __always_inline struct event_hit riscv64_sbi_hit(__u32 extension, __u16 function)
{
	return EVENT_HIT(EVENT_HYPERCALL, HIT_WHOLE_EXIT, 0,
			 RISCV64_SBI(extension,
				     extension < RISCV64_FIRST_MODERN_EXTENSION ? 0 : function));
}

static __always_inline struct event_hit riscv64_fault_hit(__u32 cause, __u64 htval)
{
	if (cause == RISCV64_STORE_FAULT)
		return fault_hit(ACCESS_WRITE, htval << 2);
	if (cause == RISCV64_LOAD_FAULT)
		return fault_hit(ACCESS_READ, htval << 2);
	return cause == RISCV64_FETCH_FAULT ? fault_hit(ACCESS_FETCH, htval << 2) : NO_HIT;
}

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	switch (hook) {
	case HOOK_MMIO: /* no tracepoint fires when a read completes */
		return args->second ?
			       EVENT_HIT(EVENT_MMIO, HIT_BEGIN, ACCESS_WRITE, args->first) :
			       EVENT_HIT(EVENT_MMIO, HIT_WHOLE_EXIT, ACCESS_READ, args->first);
	case HOOK_HYPERCALL_A:
		return args->reason == RISCV64_SBI_CALL ?
			       riscv64_sbi_hit((__u32)args->first, (__u16)args->second) :
			       NO_HIT;
	case HOOK_FAULT:
		return riscv64_fault_hit(args->reason, args->first);
	case HOOK_ENTRY:
		return irq_hit_if(args->reason & RISCV64_INTERRUPT, args->second);
	default:
		return NO_HIT;
	}
}
