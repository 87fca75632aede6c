/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* POWER's exit codes and event keys. An exit's code is its trap vector. */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

/* The trap is 0 if KVM handled the exit before the tracepoint fired. */
#define PPC64_NO_TRAP 0U
/* Our code for a halt (H_CEDE). Its trap is 0 from POWER9 on, and the wakeup's on POWER8. */
#define PPC64_CEDED 0x10000U
#define PPC64_NESTED 0x40000000U

static __always_inline __u32 arch_reason(enum hook hook, __u64 trap, __u64 ceded)
{
	return ceded ? PPC64_CEDED : (__u32)trap;
}

enum {
	PPC64_EXTERNAL = 0x500,
	PPC64_HV_DECREMENTER = 0x980,
	PPC64_DATA_STORAGE = 0xe00,
	PPC64_INSTRUCTION_STORAGE = 0xe20,
	PPC64_HV_DOORBELL = 0xe80,
	PPC64_HV_VIRTUALIZATION = 0xea0,
};

static __always_inline struct event_hit ppc64_fault_hit(__u32 trap, __u64 address, __u64 dsisr)
{
	const __u32 is_store = 0x02000000;

	if (trap == PPC64_DATA_STORAGE)
		return fault_hit(dsisr & is_store ? ACCESS_WRITE : ACCESS_READ, address);
	return trap == PPC64_INSTRUCTION_STORAGE ? fault_hit(ACCESS_FETCH, address) : NO_HIT;
}

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	const __u32 trap = args->reason & ~PPC64_NESTED;

	switch (hook) {
	case HOOK_HYPERCALL_A:
		return EVENT_HIT(EVENT_HYPERCALL, HIT_BEGIN, 0, (__u32)args->first);
	case HOOK_HYPERCALL_B:
		return EVENT_HIT(EVENT_HYPERCALL, HIT_END, 0, 0);
	case HOOK_FAULT:
		return ppc64_fault_hit(trap, args->first, args->second);
	case HOOK_ENTRY:
		return irq_hit_if(trap == PPC64_EXTERNAL || trap == PPC64_HV_DECREMENTER ||
					  trap == PPC64_HV_DOORBELL ||
					  trap == PPC64_HV_VIRTUALIZATION,
				  args->second ?: key_with(IRQ_VECTOR, trap));
	default:
		return NO_HIT;
	}
}
