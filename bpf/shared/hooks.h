/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of hooks. A hook is one BPF program and the part that it plays. Which tracepoint it
 * attaches to depends on the architecture: see "hooks" in struct event (arch/arch.h). A program is
 * loaded only if the chosen events name a tracepoint for its hook.
 */
#pragma once

/* What a hook's program does. */
enum hook_role {
	ROLE_EXIT,	   /* saves the exit's reason and time */
	ROLE_REFINE,	   /* replaces that reason with a more precise one */
	ROLE_ENTRY,	   /* adds the time since the exit to a row */
	ROLE_IDENTITY,	   /* sees a new vCPU or process, which may reuse an address or a pid */
	ROLE_PAUSE,	   /* sees KVM_RUN return or begin */
	ROLE_BREAKDOWN,	   /* sees a vCPU sleep, wake or lose its CPU */
	ROLE_EXIT_INFO,	   /* saves the guest's instruction pointer and the exit qualification */
	ROLE_EVENT_HIT,	   /* gives an event its key, through arch_event_hit() */
	ROLE_IRQ_STATE,	   /* saves an interrupt's number, for the event hit at the next entry */
	ROLE_EVENT_RECORD, /* counts an event whose key is decoded from the whole trace record */
	ROLE_SAMPLE,	   /* sees the timer of "profile --cycles" */
	ROLE_PREEMPT,	   /* sees which tasks run while a vCPU waits for their CPU */
	ROLE_UNMAP,	   /* sees a task take pages away from a guest */
};

/* What a hook's program is handed in the raw attach mode. In the classic mode, all get a record. */
enum hook_context {
	CONTEXT_TYPED,	 /* the tracepoint's arguments, with their BTF types */
	CONTEXT_UNTYPED, /* the same as plain numbers, which spares a search of the BTF */
	CONTEXT_RECORD,	 /* the trace record, as some values are only read to fill that in */
	CONTEXT_TIMER,	 /* a perf event's sample, in either mode; there is no tracepoint */
	CONTEXT_KPROBE, /* the registers at the start of a function, which the "tracepoint" names */
};

/*
 * Each row is X(hook, the program's name after "kvmstat_", role, context). Hooks that end in a
 * letter are alike, for an architecture that has several tracepoints with that role.
 */

/* clang-format off */
/* bpf/raw.bpf.c and bpf/classic.bpf.c write out the programs of these. */
#define CORE_HOOKS(X) \
	X(HOOK_EXIT,		 exit,		   ROLE_EXIT,	      CONTEXT_TYPED) \
	X(HOOK_ENTRY,		 entry,		   ROLE_ENTRY,	      CONTEXT_TYPED) \
	X(HOOK_REENTRY,		 reentry,	   ROLE_ENTRY,	      CONTEXT_TYPED) \
	X(HOOK_REFINE_A,	 refine_a,	   ROLE_REFINE,	      CONTEXT_TYPED) \
	X(HOOK_REFINE_B,	 refine_b,	   ROLE_REFINE,	      CONTEXT_TYPED) \
	X(HOOK_REFINE_C,	 refine_c,	   ROLE_REFINE,	      CONTEXT_TYPED) \
	X(HOOK_REFINE_D,	 refine_d,	   ROLE_REFINE,	      CONTEXT_TYPED) \
	X(HOOK_CREATE_VCPU,	 create_vcpu,	   ROLE_IDENTITY,     CONTEXT_TYPED) \
	X(HOOK_NEW_TASK,	 new_task,	   ROLE_IDENTITY,     CONTEXT_RECORD) \
	X(HOOK_USERSPACE_EXIT,	 userspace_exit,   ROLE_PAUSE,	      CONTEXT_UNTYPED) \
	X(HOOK_FPU,		 fpu,		   ROLE_PAUSE,	      CONTEXT_UNTYPED)

/* bpf/extended/ makes a program from each of these rows. */
#define EXTENDED_HOOKS(X) \
	X(HOOK_SCHED_SWITCH,	 sched_switch,	   ROLE_BREAKDOWN,    CONTEXT_TYPED) \
	X(HOOK_VCPU_WAKEUP,	 vcpu_wakeup,	   ROLE_BREAKDOWN,    CONTEXT_UNTYPED) \
	X(HOOK_EXIT_INFO,	 exit_info,	   ROLE_EXIT_INFO,    CONTEXT_RECORD) \
	X(HOOK_MMIO,		 mmio,		   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_FAST_MMIO,	 fast_mmio,	   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_IOPORT,		 ioport,	   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_MSR,		 msr,		   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_CPUID,		 cpuid,		   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_HYPERCALL_A,	 hypercall_a,	   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_HYPERCALL_B,	 hypercall_b,	   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_FAULT,		 fault,		   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_SYSREG,		 sysreg,	   ROLE_EVENT_HIT,    CONTEXT_UNTYPED) \
	X(HOOK_INTR_INFO,	 intr_info,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_LINE,	 irq_line,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_VECTOR_A,	 irq_vector_a,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_VECTOR_B,	 irq_vector_b,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_VECTOR_C,	 irq_vector_c,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_VECTOR_D,	 irq_vector_d,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_IRQ_VECTOR_E,	 irq_vector_e,	   ROLE_IRQ_STATE,    CONTEXT_UNTYPED) \
	X(HOOK_EMULATE,		 emulate,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_NESTED_EXIT,	 nested_exit,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_NESTED_INJECTION, nested_injection, ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_MMU_GET,		 mmu_get,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_MMU_SYNC,	 mmu_sync,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_MMU_UNSYNC,	 mmu_unsync,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_MMU_ZAP,		 mmu_zap,	   ROLE_EVENT_RECORD, CONTEXT_RECORD) \
	X(HOOK_PREEMPT_SWITCH,	 preempt_switch,   ROLE_PREEMPT,      CONTEXT_TYPED) \
	X(HOOK_PREEMPT_WAKEUP,	 preempt_wakeup,   ROLE_PREEMPT,      CONTEXT_TYPED) \
	X(HOOK_UNMAP_GFN,	 unmap_gfn,	   ROLE_UNMAP,	      CONTEXT_KPROBE) \
	X(HOOK_UNMAP_HVA,	 unmap_hva,	   ROLE_UNMAP,	      CONTEXT_RECORD) \
	X(HOOK_CPU_CLOCK,	 cpu_clock,	   ROLE_SAMPLE,	      CONTEXT_TIMER)
/* clang-format on */

#define HOOK_ENUMERATOR(hook, name, role, context) hook,
enum hook { CORE_HOOKS(HOOK_ENUMERATOR) EXTENDED_HOOKS(HOOK_ENUMERATOR) NR_HOOKS };

enum { MAX_HOOKS = 64 };
_Static_assert((int)NR_HOOKS <= MAX_HOOKS, "a set of hooks is a mask of 64 bits");

/* The fields that a classic program reads of a trace record. */
enum record_field {
	RECORD_VCPU_ID,
	RECORD_FIRST, /* these two are the input of arch_reason() and arch_event_hit() */
	RECORD_SECOND,
	NR_RECORD_FIELDS,
};

/* What arch_reason() returns for a ROLE_REFINE hook that leaves the reason as it is. */
enum { NO_REFINEMENT = 0 };
