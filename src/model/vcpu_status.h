/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What no row tells, as rows have only the exits that ended: who is stuck, paused, or at work. */
#pragma once

#include "src/base/index.h"
#include "src/model/reason.h"
#include "src/model/vm.h"

/* Of a vCPU, or for a pause, of a whole VM. */
struct vcpu_status {
	struct vm *vm;
	uint32_t vcpu; /* ALL_VCPUS for a VM */

	/* These add up over time. Only the breakdown has the first two. */
	uint64_t watched_ns;
	uint64_t guest_ns;
	uint64_t paused_ns;

	/* How long the vCPU had been stuck, or the VM paused, at the end; 0 if it was not. */
	uint64_t stalled_ns;
	struct reason stuck_in;
};

/* Zeroed, it is empty. It has only those with something to tell. */
struct vcpu_statuses {
	struct vcpu_status *items; /* in no order */
	size_t nr_items;
	struct index index;
};

void statuses_free(struct vcpu_statuses *statuses);

/* Adds to the one for the same vCPU, whose stall it replaces. A new one holds on to its VM. */
int statuses_add(struct vcpu_statuses *statuses, const struct vcpu_status *status);

/* Extends @statuses by those that followed. */
int statuses_extend(struct vcpu_statuses *statuses, const struct vcpu_statuses *next);

static inline bool status_is_stuck(const struct vcpu_status *status)
{
	return status->vcpu != ALL_VCPUS && status->stalled_ns;
}

/* At any time in what it covers. It still is if it has stalled_ns. */
static inline bool status_was_paused(const struct vcpu_status *status)
{
	return status->vcpu == ALL_VCPUS;
}

/* From 0 to 1. It must have watched_ns. */
static inline double status_guest_share(const struct vcpu_status *status)
{
	return (double)status->guest_ns / (double)status->watched_ns;
}
