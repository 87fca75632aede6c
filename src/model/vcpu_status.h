/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Stuck vCPUs, paused and throttled VMs, and the time budget. Rows lack these, as they count
 * finished exits.
 */
#pragma once

#include "bpf/shared/budget.h"
#include "src/base/index.h"
#include "src/model/reason.h"
#include "src/model/vm.h"

/* The status of one vCPU, or the stops of a whole VM. */
struct vcpu_status {
	struct vm *vm;
	uint32_t vcpu; /* ALL_VCPUS for a VM */

	/* These add up over intervals. A vCPU has the first three, and only with the breakdown. */
	uint64_t watched_ns;
	uint64_t guest_ns;
	uint64_t budget_ns[NR_BUDGET_SUMS]; /* but for BUDGET_GUEST and BUDGET_UNKNOWN */
	uint64_t paused_ns;    /* in stops of MIN_PAUSE_NS or more, throttling or not */
	uint64_t throttled_ns; /* in stops that were throttling, however short */

	/* The rest is as of the interval's end. */
	uint64_t stalled_ns; /* for how long the vCPU had been stuck, or the VM paused; or 0 */
	struct reason stuck_in;
	enum vcpu_state state;
	bool began_unseen;  /* the stall began before we attached, so it may be longer */
	bool may_be_paused; /* nothing tells whether this stuck vCPU's VMM has paused it */
	bool is_throttled;
};

/* As JSON and recordings spell them. */
extern const char *const vcpu_state_names[NR_VCPU_STATES];

/* Zeroed, it is empty. A vCPU that has rows may be left out if it has nothing else to report. */
struct vcpu_statuses {
	struct vcpu_status *items; /* in no order */
	size_t nr_items;
	struct index index;
};

void statuses_free(struct vcpu_statuses *statuses);

/* Adds to the same vCPU's entry and replaces its stall. A new entry takes a reference to its VM. */
int statuses_add(struct vcpu_statuses *statuses, const struct vcpu_status *status);

/*
 * Adds the next interval's statuses. A stall on @host that @next lacks has ended. A NULL @host
 * stands for any.
 */
int statuses_extend(struct vcpu_statuses *statuses, const struct vcpu_statuses *next,
		    const char *host);

/* Forgets what held only at the end of an earlier interval. */
void status_clear_stall(struct vcpu_status *status);

static inline bool status_is_stuck(const struct vcpu_status *status)
{
	return status->vcpu != ALL_VCPUS && status->stalled_ns;
}

/* Whether the VM was paused during the interval. It is still paused if stalled_ns is set. */
static inline bool status_was_paused(const struct vcpu_status *status)
{
	return status->vcpu == ALL_VCPUS && (status->paused_ns || status->stalled_ns);
}

/* The share of time spent in the guest, from 0 to 1. watched_ns must not be 0. */
static inline double status_guest_share(const struct vcpu_status *status)
{
	return (double)status->guest_ns / (double)status->watched_ns;
}
