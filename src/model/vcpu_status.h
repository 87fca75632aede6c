/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Stuck vCPUs, paused VMs and time in the guest. Rows lack these, as they count finished exits. */
#pragma once

#include "src/base/index.h"
#include "src/model/reason.h"
#include "src/model/vm.h"

/* The status of one vCPU, or the pauses of a whole VM. */
struct vcpu_status {
	struct vm *vm;
	uint32_t vcpu; /* ALL_VCPUS for a VM */

	/* These add up over intervals. watched_ns and guest_ns are set only with the breakdown. */
	uint64_t watched_ns;
	uint64_t guest_ns;
	uint64_t paused_ns;

	/* How long the vCPU had been stuck, or the VM paused, when the interval ended; or 0. */
	uint64_t stalled_ns;
	struct reason stuck_in;
};

/* Zeroed, it is empty. It has only the vCPUs and VMs that have something to report. */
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

static inline bool status_is_stuck(const struct vcpu_status *status)
{
	return status->vcpu != ALL_VCPUS && status->stalled_ns;
}

/* Whether the VM was paused during the interval. It is still paused if stalled_ns is set. */
static inline bool status_was_paused(const struct vcpu_status *status)
{
	return status->vcpu == ALL_VCPUS;
}

/* The share of time spent in the guest, from 0 to 1. watched_ns must not be 0. */
static inline double status_guest_share(const struct vcpu_status *status)
{
	return (double)status->guest_ns / (double)status->watched_ns;
}
