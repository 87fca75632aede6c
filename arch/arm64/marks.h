/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/arm64/codes.h"
#include "arch/keys.h"

/* A system register's code, as the MRS and MSR instructions have it. */
#define ARM64_SYSREG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

static __always_inline struct mark arm64_sysreg_mark(__u64 esr)
{
	return MARK(EVENT_SYSREG, MARK_CAUSE, esr & 1 ? ACCESS_READ : ACCESS_WRITE,
		    ARM64_SYSREG(esr >> 20 & 3, esr >> 14 & 7, esr >> 10 & 15, esr >> 1 & 15,
				 esr >> 17 & 7));
}

static __always_inline enum access arm64_fault_access(__u64 esr)
{
	enum { INSTRUCTION_ABORT = 0x20, WRITE_NOT_READ = 1 << 6 };

	if ((esr >> 26 & 0x3f) == INSTRUCTION_ABORT)
		return ACCESS_FETCH;
	return esr & WRITE_NOT_READ ? ACCESS_WRITE : ACCESS_READ;
}

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	switch (hook) {
	case HOOK_MMIO:
		return mmio_mark(clues);
	case HOOK_HYPERCALL_A:
		return MARK(EVENT_HYPERCALL, MARK_CAUSE, 0, (__u32)clues->first);
	case HOOK_FAULT:
		return fault_mark(arm64_fault_access(clues->second), clues->first);
	case HOOK_SYSREG:
		return arm64_sysreg_mark(clues->first);
	case HOOK_ENTRY:
		return irq_mark_if(clues->reason == ARM64_IRQ, clues->second);
	default:
		return NO_MARK;
	}
}
