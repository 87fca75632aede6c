/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* arm64's exit codes and event keys. A trap's code is its exception class (ESR_ELx.EC). */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

#define ARM_EXCEPTION_TRAP 2U
#define ARM_SERROR_PENDING 0x80000000U

/* An exit that is not a trap has this flag plus KVM's ARM_EXCEPTION_ number as its code. */
#define ARM64_NOT_A_TRAP 0x80000000U
#define ARM64_IRQ (ARM64_NOT_A_TRAP | 0)
#define ARM64_ANY_TRAP (ARM64_NOT_A_TRAP | ARM_EXCEPTION_TRAP)

/* WFE has the exception class of WFI, but is a spin and not a halt, so it gets its own code. */
#define ARM64_WFE 0x10001U

static __always_inline __u32 arm64_exit_code(__u32 ret, __u32 class)
{
	const __u32 exception = ret & ~ARM_SERROR_PENDING;

	/* Only a trap has a class. For other exits, @class is stale from the last trap. */
	return exception == ARM_EXCEPTION_TRAP ? class : ARM64_NOT_A_TRAP | exception;
}

/* HOOK_EXIT passes "ret" and "esr_ec". HOOK_REFINE_A (kvm_wfx_arm64) passes "is_wfe". */
static __always_inline __u32 arch_reason(enum hook hook, __u64 first, __u64 second)
{
	if (hook == HOOK_EXIT)
		return arm64_exit_code((__u32)first, (__u32)second);
	return first ? ARM64_WFE : NO_REFINEMENT;
}

/* A system register's code, as the MRS and MSR instructions have it. */
#define ARM64_SYSREG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

static __always_inline struct event_hit arm64_sysreg_hit(__u64 esr)
{
	return EVENT_HIT(EVENT_SYSREG, HIT_WHOLE_EXIT, esr & 1 ? ACCESS_READ : ACCESS_WRITE,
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

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	switch (hook) {
	case HOOK_MMIO:
		return mmio_hit(args);
	case HOOK_HYPERCALL_A:
		return EVENT_HIT(EVENT_HYPERCALL, HIT_WHOLE_EXIT, 0, (__u32)args->first);
	case HOOK_FAULT:
		return fault_hit(arm64_fault_access(args->second), args->first);
	case HOOK_SYSREG:
		return arm64_sysreg_hit(args->first);
	case HOOK_ENTRY:
		return irq_hit_if(args->reason == ARM64_IRQ, args->second);
	default:
		return NO_HIT;
	}
}
