/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of events, which are what --event chooses. "vmexit" times each exit, by its reason.
 * Each of the others times something within an exit, by a key: an address, a register or a call.
 * An event's name, its tracepoints and the names of its keys are in struct event (arch/arch.h).
 */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/hooks.h"

/* What an event needs beyond a hook that gives its key. */
enum event_trait {
	PLAIN_EVENT = 0,
	HIT_AT_ENTRY = 1 << 0,	   /* its key follows from the exit's reason and the IRQ state */
	NEEDS_EXIT_INFO = 1 << 1,  /* it needs the guest's instruction pointer, or its state */
	NEEDS_OWN_THREAD = 1 << 2, /* it is wrong if one thread runs the vCPUs of several VMs */
	IS_DECODED = 1 << 3,	   /* no table names its keys; src/decode does */
	SENDS_RECORDS = 1 << 4,	   /* it puts struct event_record on the ring, not slow exits */
	ENDS_AT_USERSPACE_EXIT = 1 << 5, /* as no entry follows when it has failed */
	NEEDS_BREAKDOWN = 1 << 6, /* it is a wait for a CPU, which the breakdown's programs see */
	IS_SAMPLED = 1 << 7,	  /* by a timer, so it is no part of an exit */
};

/* clang-format off */
#define EVENT_KINDS(X) \
	X(EVENT_VMEXIT,	   PLAIN_EVENT) \
	X(EVENT_MMIO,	   PLAIN_EVENT) \
	X(EVENT_IOPORT,	   PLAIN_EVENT) \
	X(EVENT_MSR,	   PLAIN_EVENT) \
	X(EVENT_CPUID,	   PLAIN_EVENT) \
	X(EVENT_HYPERCALL, PLAIN_EVENT) \
	X(EVENT_EXCEPTION, HIT_AT_ENTRY) \
	X(EVENT_IRQ,	   HIT_AT_ENTRY | NEEDS_OWN_THREAD) \
	X(EVENT_FAULT,	   NEEDS_OWN_THREAD) \
	X(EVENT_USERSPACE, PLAIN_EVENT) \
	X(EVENT_SYSREG,	   PLAIN_EVENT) \
	X(EVENT_CODE,	   IS_DECODED | NEEDS_EXIT_INFO | NEEDS_OWN_THREAD) \
	X(EVENT_CYCLES,	   IS_DECODED | NEEDS_EXIT_INFO | NEEDS_OWN_THREAD | SENDS_RECORDS | IS_SAMPLED) \
	X(EVENT_EMULATE,   IS_DECODED | SENDS_RECORDS | ENDS_AT_USERSPACE_EXIT) \
	X(EVENT_NESTED,	   IS_DECODED | SENDS_RECORDS | ENDS_AT_USERSPACE_EXIT) \
	X(EVENT_MMU,	   IS_DECODED | SENDS_RECORDS) \
	X(EVENT_WAKEUP,	   NEEDS_BREAKDOWN | NEEDS_OWN_THREAD) \
	X(EVENT_PREEMPT,   NEEDS_BREAKDOWN | NEEDS_OWN_THREAD | IS_DECODED) \
	X(EVENT_UNMAP,	   IS_DECODED | SENDS_RECORDS) \
	X(EVENT_HOST,	   IS_DECODED | NEEDS_EXIT_INFO | NEEDS_OWN_THREAD | SENDS_RECORDS | IS_SAMPLED)
/* clang-format on */

#define EVENT_ENUMERATOR(kind, traits) kind,
enum event_kind { EVENT_KINDS(EVENT_ENUMERATOR) NR_EVENT_KINDS };

enum { MAX_EVENT_KINDS = 32 };
_Static_assert((int)NR_EVENT_KINDS <= MAX_EVENT_KINDS, "a set of events is a mask of 32 bits");

#define EVENT_BIT(kind) (1U << (kind))

/* The set of the events that have @trait. */
static __always_inline __u32 events_with(enum event_trait trait)
{
#define ADD_IF_IT_HAS_TRAIT(kind, traits) | (trait & (traits) ? EVENT_BIT(kind) : 0)
	return 0 EVENT_KINDS(ADD_IF_IT_HAS_TRAIT);
}

static __always_inline bool event_has(__u32 kind, enum event_trait trait)
{
	return events_with(trait) >> kind & 1;
}

/* A key is a code, such as a port's number, and above it a variant, such as read or write. */
#define KEY_CODE_BITS 56
#define KEY_CODE_MASK ((1ULL << KEY_CODE_BITS) - 1)
/* The key of the row that sums all the keys for which there was no room. */
#define KEY_OTHER (~0ULL)

/* Variants. */
enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_FETCH, NR_ACCESSES };
enum { FAULT_MMIO = NR_ACCESSES };	/* its code is a page, and no region */
enum { ACCESS_DOORBELL = NR_ACCESSES }; /* the collector makes it of a row's is_doorbell */
enum irq_source { IRQ_UNSEEN, IRQ_VECTOR, IRQ_LINE, NR_IRQ_SOURCES };

/* The keys of the event "wakeup". */
enum { WOKEN_FROM_HALT, WOKEN_FROM_SLEEP };

static __always_inline __u64 key_with(__u32 variant, __u64 code)
{
	return (__u64)variant << KEY_CODE_BITS | (code & KEY_CODE_MASK);
}

/* Which stretch of time a hit stands for. */
enum hit_timing {
	HIT_NONE,
	/* From the exit to the entry. A second hit in the same exit takes over from the first. */
	HIT_WHOLE_EXIT,
	HIT_WHOLE_EXIT_ONCE, /* the same, but a second hit is ignored */
	/* The rest are perf's rules. --whole-exit makes HIT_WHOLE_EXIT of the first two. */
	HIT_BEGIN,	/* from the hit on; replaces an earlier one that has not ended */
	HIT_COMPLETION, /* ends what has begun; as an exit's first hit, times from the exit */
	HIT_END,	/* ends what has begun */
};

/* What one firing of a tracepoint means for an event. */
struct event_hit {
	enum event_kind kind;
	enum hit_timing timing;
	__u64 key;
	__u64 detail; /* the key's second half; only decoded events have one */
};

#define NO_HIT ((struct event_hit){})
#define EVENT_HIT(kind, timing, variant, code) \
	((struct event_hit){ kind, timing, key_with(variant, code), 0 })

/* The input of arch_event_hit(). */
struct hook_args {
	/* The tracepoint's fields. At HOOK_ENTRY: VMX's interrupt information, and an IRQ key. */
	__u64 first;
	__u64 second;
	__u32 reason;	  /* of the pending exit */
	__u32 backend_id; /* as in struct event */
};

/* From kvm_mmio's "gpa" and "type". A read is traced before the VMM answers it, and again after. */
static __always_inline struct event_hit mmio_hit(const struct hook_args *args)
{
	enum { KVM_TRACE_MMIO_READ = 1, KVM_TRACE_MMIO_WRITE };

	if (args->second == KVM_TRACE_MMIO_WRITE)
		return EVENT_HIT(EVENT_MMIO, HIT_BEGIN, ACCESS_WRITE, args->first);
	if (args->second == KVM_TRACE_MMIO_READ)
		return EVENT_HIT(EVENT_MMIO, HIT_COMPLETION, ACCESS_READ, args->first);
	return NO_HIT;
}

static __always_inline struct event_hit fault_hit(enum access access, __u64 address)
{
	const __u64 region_size = 2ULL << 20;

	return EVENT_HIT(EVENT_FAULT, HIT_WHOLE_EXIT, access, address / region_size * region_size);
}

static __always_inline struct event_hit irq_hit_if(bool is_interrupt, __u64 key)
{
	return is_interrupt ? (struct event_hit){ EVENT_IRQ, HIT_WHOLE_EXIT, key, 0 } : NO_HIT;
}
