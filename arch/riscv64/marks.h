/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/riscv64/codes.h"

enum {
	RISCV64_SBI_CALL = 10,
	RISCV64_FETCH_FAULT = 20,
	RISCV64_LOAD_FAULT = 21,
	RISCV64_STORE_FAULT = 23,
	/* Those below take no function number. */
	RISCV64_FIRST_MODERN_EXTENSION = 0x10,
};

#define RISCV64_SBI(extension, function) ((__u64)(extension) << 16 | (function))

static __always_inline struct mark riscv64_sbi_mark(__u32 extension, __u16 function)
{
	return MARK(EVENT_HYPERCALL, MARK_CAUSE, 0,
		    RISCV64_SBI(extension,
				extension < RISCV64_FIRST_MODERN_EXTENSION ? 0 : function));
}

static __always_inline struct mark riscv64_fault_mark(__u32 cause, __u64 htval)
{
	if (cause == RISCV64_STORE_FAULT)
		return fault_mark(ACCESS_WRITE, htval << 2);
	if (cause == RISCV64_LOAD_FAULT)
		return fault_mark(ACCESS_READ, htval << 2);
	return cause == RISCV64_FETCH_FAULT ? fault_mark(ACCESS_FETCH, htval << 2) : NO_MARK;
}

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	switch (hook) {
	case HOOK_MMIO: /* nothing traces a read's answer */
		return clues->second ? MARK(EVENT_MMIO, MARK_BEGIN, ACCESS_WRITE, clues->first) :
				       MARK(EVENT_MMIO, MARK_CAUSE, ACCESS_READ, clues->first);
	case HOOK_HYPERCALL_A:
		return clues->reason == RISCV64_SBI_CALL ?
			       riscv64_sbi_mark((__u32)clues->first, (__u16)clues->second) :
			       NO_MARK;
	case HOOK_FAULT:
		return riscv64_fault_mark(clues->reason, clues->first);
	case HOOK_ENTRY:
		return irq_mark_if(clues->reason & RISCV64_INTERRUPT, clues->second);
	default:
		return NO_MARK;
	}
}
