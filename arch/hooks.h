/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The parts that a tracepoint can play. Each hook is one BPF program, loaded only if it is used.
 * Two that share a tracepoint run in this order.
 */
#pragma once

enum hook {
	HOOK_SITE, /* for "trace" and "profile": the exit's guest instruction pointer and
		      qualification */
	HOOK_EXIT, /* starts the clock, and gives the reason */
	/* Between an exit and its entry, these replace the reason with a more precise one. */
	HOOK_DETAIL_A,
	HOOK_DETAIL_B,
	HOOK_DETAIL_C,
	HOOK_DETAIL_D,
	HOOK_ENTRY, /* stops the clock */
	HOOK_REENTRY,
	/* Something new may have a dead one's place: a vCPU (raw path), or a process (classic). */
	HOOK_BIRTH,

	/* For the breakdown. */
	HOOK_SWITCH,
	HOOK_WAKEUP,

	HOOK_LEAVE,  /* KVM_RUN returns to the VMM */
	HOOK_RETURN, /* it is called again; without this hook, the next entry stands for that */

	/* Each of these makes a mark (arch/keys.h). */
	HOOK_MMIO,
	HOOK_DOORBELL,
	HOOK_IOPORT,
	HOOK_MSR,
	HOOK_CPUID,
	HOOK_HYPERCALL_A,
	HOOK_HYPERCALL_B,
	HOOK_FAULT,
	HOOK_SYSREG,

	/* Each of these gives a clue, from which the entry may make a mark. */
	HOOK_INTR_INFO,
	HOOK_IRQ_LINE,
	HOOK_IRQ_VECTOR_A,
	HOOK_IRQ_VECTOR_B,
	HOOK_IRQ_VECTOR_C,
	HOOK_IRQ_VECTOR_D,
	HOOK_IRQ_VECTOR_E,

	HOOK_TICK, /* a timer on each CPU, and no tracepoint */
	/* Each of these makes a note (bpf/inside/layout.h). */
	HOOK_EMULATE,
	HOOK_NESTED_EXIT,
	HOOK_NESTED_INJECTION,
	HOOK_MMU_GET,
	HOOK_MMU_SYNC,
	HOOK_MMU_UNSYNC,
	HOOK_MMU_ZAP,
	NR_HOOKS,

	/* From here on, the raw path needs no types, so it spares the search for them. */
	FIRST_UNTYPED_HOOK = HOOK_WAKEUP,
};

/* What a detail's code is if it has nothing to add. */
enum { NO_DETAIL = 0 };

/* The fields that the classic path reads of a record. */
enum record_field {
	RECORD_VCPU_ID,
	RECORD_FIRST, /* these two are what arch_code() and arch_mark() get */
	RECORD_SECOND,
	NR_RECORD_FIELDS,
};
