/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/ppc64le/codes.h"

enum {
	PPC64_EXTERNAL = 0x500,
	PPC64_HV_DECREMENTER = 0x980,
	PPC64_DATA_STORAGE = 0xe00,
	PPC64_INSTRUCTION_STORAGE = 0xe20,
	PPC64_HV_DOORBELL = 0xe80,
	PPC64_HV_VIRTUALIZATION = 0xea0,
};

static __always_inline struct mark ppc64_fault_mark(__u32 trap, __u64 address, __u64 dsisr)
{
	const __u32 is_store = 0x02000000;

	if (trap == PPC64_DATA_STORAGE)
		return fault_mark(dsisr & is_store ? ACCESS_WRITE : ACCESS_READ, address);
	return trap == PPC64_INSTRUCTION_STORAGE ? fault_mark(ACCESS_FETCH, address) : NO_MARK;
}

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	const __u32 trap = clues->reason & ~PPC64_NESTED;

	switch (hook) {
	case HOOK_HYPERCALL_A:
		return MARK(EVENT_HYPERCALL, MARK_BEGIN, 0, (__u32)clues->first);
	case HOOK_HYPERCALL_B:
		return MARK(EVENT_HYPERCALL, MARK_END, 0, 0);
	case HOOK_FAULT:
		return ppc64_fault_mark(trap, clues->first, clues->second);
	case HOOK_ENTRY:
		return irq_mark_if(trap == PPC64_EXTERNAL || trap == PPC64_HV_DECREMENTER ||
					   trap == PPC64_HV_DOORBELL ||
					   trap == PPC64_HV_VIRTUALIZATION,
				   clues->second ?: key_with(IRQ_VECTOR, trap));
	default:
		return NO_MARK;
	}
}
