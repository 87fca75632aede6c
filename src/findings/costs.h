/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Divides the time that a VM's vCPUs have lost into costs, so that each nanosecond is in one cost
 * at most. A cost is either a wait, or the work for one kind of exit.
 */
#pragma once

#include "src/findings/observation.h"

enum cost_kind {
	COST_ORDINARY,	  /* every healthy guest has it, as it has a timer tick */
	COST_UNEXPLAINED, /* no rule knows it */

	/* Waits. */
	COST_QUOTA,
	COST_CPU_WAIT,
	COST_SIBLING_WAIT, /* for a CPU that another of the VM's vCPUs has */
	COST_HELPER_WAIT,  /* for one that another of its threads has */
	COST_MEMORY_WAIT,
	COST_THROTTLED,
	COST_PAUSED,
	COST_STUCK,
	COST_FAILED_POLLING,
	COST_SHORT_HALT, /* the sleep and the wake-up, which a little more polling would spare */

	/* Exits. */
	COST_INSTRUCTION,
	COST_TIMER,
	COST_IPI,
	COST_APIC, /* other exits that APICv or AVIC would spare */
	COST_SPIN,
	COST_NESTED,
	COST_CLOCK,
	COST_DEVICE,
	COST_SLOW_VMM,
	COST_DEVICE_IRQ,
	COST_SYSTEM_IRQ, /* the host's timer or IPIs, or an interrupt that is not known */
	COST_FAULT,	 /* a read, or an access that is not known */
	COST_WRITE_FAULT,
	COST_FETCH_FAULT,
	COST_DIRTY_LOG_FULL,
	COST_SPLIT_LOCK,
	NR_COST_KINDS,
};

/* A set of kinds. */
#define COST_BIT(kind) (1U << (kind))
#define COSTS_OF_FAULTS \
	(COST_BIT(COST_FAULT) | COST_BIT(COST_WRITE_FAULT) | COST_BIT(COST_FETCH_FAULT))
_Static_assert(NR_COST_KINDS <= 32, "a set of kinds is a mask of 32 bits");

struct cost {
	enum cost_kind kind;
	const struct observed_vcpu *vcpu;
	const struct reason *reason; /* the exit's, the key's or the task's; NULL if there is none */
	double ns;
	double samples;
	double vmm_ns;	       /* of ns */
	double elapsed_ns;     /* of these exits, with the waits in them */
	enum event_kind event; /* that the reason is from, if it is an exit's */
	bool is_guess;	       /* its kind follows only from how long the exits took */
};

/* The costs of one vCPU are side by side. */
struct costs {
	const struct observation *seen;
	struct cost *items;
	size_t nr_items;
};

/* The caller frees costs->items even if this fails. */
int costs_build(struct costs *costs, const struct observation *seen);

/* The sum of the costs of these kinds. It has no kind, vCPU or reason. */
struct cost costs_sum(const struct costs *costs, uint32_t kinds);

static inline double costs_ns(const struct costs *costs, uint32_t kinds)
{
	return costs_sum(costs, kinds).ns;
}

/* The rest is for costs.c and exit_costs.c. */

/*
 * A guest's tick, at 1,000 Hz at most, makes up to two exits of one kind. Emulated CPUs apart,
 * so few exits cannot cost much unless each is slow.
 */
enum { MAX_TICK_EXITS_PER_SECOND = 2500 };

/* Ignores a cost without time. */
int costs_add(struct costs *costs, struct cost cost);

/* Adds the work for the vCPU's exits. Without a time budget, it also adds the waits in them. */
int costs_add_exits(struct costs *costs, const struct observed_vcpu *vcpu);
