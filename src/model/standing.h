/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What no row tells, as rows have only the exits that ended: who is stuck, paused, or at work. */
#pragma once

#include "arch/arch.h"
#include "src/base/index.h"
#include "src/model/vm.h"

/* Of a vCPU, or for a pause, of a whole VM. */
struct standing {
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
struct standings {
	struct standing *items; /* in no order */
	size_t nr_items;
	struct index index;
};

void standings_free(struct standings *standings);

/* Adds to the one for the same vCPU, whose stall it replaces. A new one holds on to its VM. */
int standings_add(struct standings *standings, const struct standing *standing);

/* Extends @standings by those that followed. */
int standings_extend(struct standings *standings, const struct standings *next);

static inline bool standing_is_stuck(const struct standing *standing)
{
	return standing->vcpu != ALL_VCPUS && standing->stalled_ns;
}

/* At any time in what it covers. It still is if it has stalled_ns. */
static inline bool standing_was_paused(const struct standing *standing)
{
	return standing->vcpu == ALL_VCPUS;
}

/* From 0 to 1. It must have watched_ns. */
static inline double standing_guest_share(const struct standing *standing)
{
	return (double)standing->guest_ns / (double)standing->watched_ns;
}
