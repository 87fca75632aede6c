/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The events other than "vmexit" have a key in place of a reason: an address, a register, a call.
 * A tracepoint that fires during an exit makes a mark, which gives the key and says what to time.
 */
#pragma once

#include <stdbool.h>

#include "arch/hooks.h"
#include "bpf/compiler.h"

enum event_kind {
	EVENT_VMEXIT,
	EVENT_MMIO,
	EVENT_IOPORT,
	EVENT_MSR,
	EVENT_CPUID,
	EVENT_HYPERCALL,
	EVENT_EXCEPTION,
	EVENT_IRQ,
	EVENT_FAULT,
	EVENT_USERSPACE,
	EVENT_SYSREG,
	/* These look inside. Their keys have a detail, and a decoder names them (src/inside). */
	EVENT_CODE,
	EVENT_CYCLES, /* from here on, the ring has notes of them and not slow exits */
	EVENT_EMULATE,
	EVENT_NESTED,
	EVENT_MMU,
	NR_EVENT_KINDS,

	FIRST_DECODED_EVENT = EVENT_CODE,
	FIRST_NOTED_EVENT = EVENT_CYCLES,
};

/* A key is a code, and above it one of the event's variants. */
#define KEY_CODE_BITS 56
#define KEY_CODE_MASK ((1ULL << KEY_CODE_BITS) - 1)
/* Stands for all those that a VM has beyond its share. */
#define KEY_OTHER (~0ULL)

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_FETCH, NR_ACCESSES };
enum irq_source { IRQ_UNSEEN, IRQ_VECTOR, IRQ_LINE, NR_IRQ_SOURCES };

static __always_inline __u64 key_with(__u32 variant, __u64 code)
{
	return (__u64)variant << KEY_CODE_BITS | (code & KEY_CODE_MASK);
}

enum mark_role {
	MARK_NONE,
	/* Times the whole exit. A second one in the same exit takes over from the first. */
	MARK_CAUSE,
	MARK_SOLE_CAUSE, /* the same, but a second one is only the first again */
	/* The rest are perf's rules. --whole-exit takes the first two as causes. */
	MARK_BEGIN,  /* times what follows; replaces one that has not ended */
	MARK_ANSWER, /* ends what has begun; if it is the exit's first, times what came before */
	MARK_END,
};

struct mark {
	enum event_kind kind;
	enum mark_role role;
	__u64 key;
	__u64 detail;
};

#define NO_MARK ((struct mark){})
#define MARK(kind, role, variant, code) ((struct mark){ kind, role, key_with(variant, code), 0 })

/* What a mark is made from. */
struct clues {
	__u64 first; /* the tracepoint's fields; at the entry, HOOK_INTR_INFO's and an IRQ's key */
	__u64 second;
	__u32 reason; /* of the exit */
	__u32 reader; /* as in struct event */
};

/* From kvm_mmio's "gpa" and "type". A read is traced once before its answer, and once with it. */
static __always_inline struct mark mmio_mark(const struct clues *clues)
{
	enum { ANSWERED_READ = 1, WRITE };

	if (clues->second == WRITE)
		return MARK(EVENT_MMIO, MARK_BEGIN, ACCESS_WRITE, clues->first);
	if (clues->second == ANSWERED_READ)
		return MARK(EVENT_MMIO, MARK_ANSWER, ACCESS_READ, clues->first);
	return NO_MARK;
}

static __always_inline struct mark fault_mark(enum access access, __u64 address)
{
	const __u64 region_size = 2ULL << 20;

	return MARK(EVENT_FAULT, MARK_CAUSE, access, address / region_size * region_size);
}

static __always_inline struct mark irq_mark_if(bool is_interrupt, __u64 key)
{
	return is_interrupt ? (struct mark){ EVENT_IRQ, MARK_CAUSE, key, 0 } : NO_MARK;
}

/* Why KVM_RUN returned: a KVM_EXIT_ number, or one of the last two. */
enum run_result {
	RUN_DEBUG = 4,
	RUN_SHUTDOWN = 8,
	RUN_FAIL_ENTRY = 9,
	RUN_INTERRUPTED = 10,
	RUN_INTERNAL_ERROR = 17,
	RUN_SYSTEM_EVENT = 24,
	RUN_MEMORY_FAULT = 39,
	RUN_AGAIN = 0x10000,
	RUN_FAILED,
};

/* From kvm_userspace_exit's fields. With an error, the reason is that of an earlier return. */
static __always_inline __u32 run_result_of(__u32 reason, __s32 error)
{
	enum { INTERRUPTED = -4, AGAIN = -11, BAD_ADDRESS = -14 };

	/* This one reason comes with an error. The VMM converts the memory, and goes on. */
	if (error >= 0 || (error == BAD_ADDRESS && reason == RUN_MEMORY_FAULT))
		return reason;
	if (error == INTERRUPTED)
		return RUN_INTERRUPTED;
	return error == AGAIN ? RUN_AGAIN : RUN_FAILED;
}

/* Whether the VMM has nothing to emulate, so that the vCPU waits only for its word to go on. */
static __always_inline bool run_result_is_a_stop(__u32 result)
{
	const __u32 stops = 1 << RUN_DEBUG | 1 << RUN_SHUTDOWN | 1 << RUN_FAIL_ENTRY |
			    1 << RUN_INTERRUPTED | 1 << RUN_INTERNAL_ERROR | 1 << RUN_SYSTEM_EVENT;

	if (unlikely(result >= 32))
		return result >= RUN_AGAIN;
	return stops >> result & 1;
}
