/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Macros and events that the architectures share. Where perf has an event, its heading is used. */
#pragma once

#include "arch/arch.h"

#define EVENT(event_kind, event_name, event_heading) \
	.kind = (event_kind), .name = (event_name), .heading = (event_heading)

#define VMEXIT EVENT(EVENT_VMEXIT, "vmexit", "VM-EXIT")
#define MMIO EVENT(EVENT_MMIO, "mmio", "MMIO Access")
#define HYPERCALL EVENT(EVENT_HYPERCALL, "hypercall", "HYPERCALL")
#define IRQ EVENT(EVENT_IRQ, "irq", "Host IRQ")
#define FAULT EVENT(EVENT_FAULT, "fault", "Guest Region")

/* A tracepoint of the system "kvm". The other arguments name the fields for struct hook_args. */
#define KVM_TRACEPOINT(tracepoint, ...) \
	.system = "kvm", .name = (tracepoint), .fields = { NULL, __VA_ARGS__ }

#define USERSPACE_EXIT_TRACEPOINT KVM_TRACEPOINT("kvm_userspace_exit", "reason", "errno")

/* The hooks that every architecture's "vmexit" has. */
#define COMMON_HOOKS                                                         \
	[HOOK_SCHED_SWITCH] = { .system = "sched", .name = "sched_switch" }, \
	[HOOK_VCPU_WAKEUP] = { .system = "kvm", .name = "kvm_vcpu_wakeup" }, \
	[HOOK_NEW_TASK] = { .system = "task",                                \
			    .name = "task_newtask",                          \
			    .fields = { NULL, "pid", "clone_flags" },        \
			    .only_classic = true },                          \
	[HOOK_USERSPACE_EXIT] = { USERSPACE_EXIT_TRACEPOINT, .is_optional = true }

#define MMIO_HOOK [HOOK_MMIO] = { KVM_TRACEPOINT("kvm_mmio", "gpa", "type") }
#define IRQ_LINE_HOOK                                    \
	[HOOK_IRQ_LINE] = { .system = "irq",             \
			    .name = "irq_handler_entry", \
			    .fields = { NULL, "irq" } }

/* One style for reads (":R") and one for writes (":W"). The arguments are members of both. */
#define READS_AND_WRITES(...)                                                               \
	[ACCESS_READ] = { .suffix = ":R", __VA_ARGS__ }, [ACCESS_WRITE] = { .suffix = ":W", \
									    __VA_ARGS__ }

/* The style of a write that KVM serves by an ioeventfd. */
#define DOORBELL "doorbell"
#define DOORBELL_STYLE(write_suffix) \
	[ACCESS_DOORBELL] = { .suffix = (write_suffix), .ranges = RANGE_TABLE(any_doorbell) }

extern const struct named_range any_doorbell[1];

/* "0x40200000+2M" */
void format_region(char name[REASON_NAME_SIZE], uint64_t address);

#define FAULT_STYLES                                                         \
	STYLES(READS_AND_WRITES(.format = format_region),                    \
	       [ACCESS_FETCH] = { .suffix = ":X", .format = format_region }, \
	       [FAULT_MMIO] = { .suffix = ":MMIO" })

/* For the event "fault", to tell which faults were for MMIO. */
#define FAULT_MMIO_HOOK \
	.hooks[HOOK_MMIO] = { KVM_TRACEPOINT("kvm_mmio", "gpa", "type"), .is_optional = true }

/* The styles of the event "irq". The arguments are members of the style for IRQ_VECTOR. */
#define IRQ_STYLES(...)                                              \
	STYLES([IRQ_UNSEEN] = { .names = REASON_TABLE(unseen_irq) }, \
	       [IRQ_VECTOR] = { __VA_ARGS__ }, [IRQ_LINE] = { .unnamed = "IRQ" })

extern const struct reason_name unseen_irq[1];

/* Events for the architectures that need no version of their own. */
extern const struct event common_irq, common_mmio, common_userspace;

/* Events keyed by the guest's instruction pointer, from HOOK_EXIT_INFO. EVENTS() appends them. */
extern const struct event common_code, common_cycles;

/* Events for what the host does to a vCPU. EVENTS() has them too. */
extern const struct event common_wakeup, common_preempt, common_unmap, common_host;

#define EVENTS(...)                                                                                \
	((const struct event *const[]){ __VA_ARGS__, &common_wakeup, &common_preempt,              \
					&common_unmap, &common_code, &common_cycles, &common_host, \
					NULL })
