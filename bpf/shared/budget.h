/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The time budget: where each second of a vCPU went, whether or not its exits have ended. The
 * extended raw programs add up a vCPU's stays outside KVM, and the collector does the rest.
 */
#pragma once

#include "bpf/shared/breakdown.h"
#include "bpf/shared/pairing.h"

enum budget_part {
	BUDGET_GUEST,
	BUDGET_KVM,
	BUDGET_VMM,
	BUDGET_RUNQUEUE,
	BUDGET_QUOTA,
	BUDGET_MEMORY,
	BUDGET_ASLEEP,
	BUDGET_POLLING,
	BUDGET_IDLE,
	BUDGET_THROTTLED, /* the programs count it as paused, and the collector tells it apart */
	BUDGET_PAUSED,
	BUDGET_UNKNOWN,
	NR_BUDGET_PARTS,
	/* That much of BUDGET_MEMORY was spent in halts. The programs count it only here. */
	BUDGET_MEMORY_IN_HALT = NR_BUDGET_PARTS,
	NR_BUDGET_SUMS,
};

/* Where a vCPU's thread is during an exit. */
enum thread_state { IN_KVM, IN_VMM, ASLEEP, PREEMPTED };

/* How long a thread has waited on run queues in its life. It is up to date while the thread runs. */
struct run_delay {
	__u64 ns;
	__u32 thread;
	__u32 zero;
};

/* One for each slot. Up to polled_ns, it is valid only while the slot's has_breakdown is set. */
struct breakdown_state {
	struct breakdown parts;
	__u64 since_ns;	  /* the last change of thread_state, by unpaused_ns() */
	__u64 changed_ns; /* the same, by the clock */
	__u64 slept_ns;	  /* not yet in the parts; includes the wait for a CPU after the wake-up */
	__u32 thread_state;
	__u32 away_part; /* the enum budget_part of the latest time off the CPU */
	struct run_delay run_delay;

	__u64 polled_ns; /* KVM's own sum of the vCPU's halt polling, at the last wake-up */
	__u64 cfs_rq;	 /* the address of the thread's, when it last left KVM or its CPU */
	__u64 cfs_rq_throttled_ns; /* for how long that had been throttled by then */
	__u64 sequence;		   /* odd while a program changes the rest */
	__u64 budget_ns[NR_BUDGET_SUMS];
};

_Static_assert(sizeof(struct breakdown_state) == 120 + 8 * NR_BUDGET_SUMS,
	       "struct breakdown_state has padding");

/* The part for a stay of @ns in the VMM. A VMM without KVM's interrupt controller handles halts. */
static __always_inline enum budget_part budget_part_in_vmm(const struct slot *slot, __u64 ns,
							   bool is_halt)
{
	if (slot_was_stopped(slot) && ns >= MIN_STOP_NS)
		return BUDGET_PAUSED;
	return is_halt ? BUDGET_IDLE : BUDGET_VMM;
}
