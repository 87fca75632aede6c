/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One event's monotonic totals: the host's, and each VM's for as long as the VM lives. A guest
 * chooses its own keys, so their number is capped, and the rest are summed as REASON_OTHER. Which
 * series a VM gets never depends on other VMs. At a cap, a busy key takes the place of one that has
 * long been idle, whose series ends as those of an ended VM do.
 */
#pragma once

#include "src/base/clock.h"
#include "src/commands/serve/series.h"
#include "src/model/view.h"

enum {
	/* With the two for REASON_OTHER, a VM has at most 99 series, plus one per stuck vCPU. */
	MAX_VM_REASONS = 37,

	/* A booting guest probes many keys once, so half the series are reserved for busy keys. */
	MAX_VM_KEYS = 64,
	MAX_RARE_KEYS = MAX_VM_KEYS / 2,
	BUSY_KEY_SAMPLES = 100, /* in one snapshot */

	/* For the host. Named keys need no cap, as the name tables bound them. */
	MAX_UNNAMED_KEYS = 256,
};

#define MIN_IDLE_SERIES_NS (600 * NSEC_PER_SEC)

struct times {
	struct stats stats;
	struct breakdown_sums breakdown; /* unlike in stats_breakdown(), no part ever shrinks */
};

struct vm_totals {
	struct vm *vm;
	uint32_t vcpu; /* or ALL_VCPUS */
	struct series_list series;
	struct times busy;
	struct times idle;
};

struct host_total {
	struct times times;
	uint32_t owner_vm; /* for an unnamed key, the id of the VM that added it; else 0 */
};

/* Zeroed, it is empty. */
struct event_totals {
	const struct event *event;
	bool is_of_exits; /* exported in the exit metrics, with the label "reason" */
	struct series_list series;
	struct host_total *host_totals; /* parallel to series.items */
	size_t nr_host_totals;
	struct vm_totals *vms; /* by VM and vCPU */
	size_t nr_vms;
	struct index index;
	uint64_t drops[NR_DROP_CAUSES];
	uint64_t now_ns; /* the sum of the intervals' durations */
};

void event_totals_free(struct event_totals *totals);

/*
 * Adds @delta, then frees the totals of VMs that have ended. Each row must have a VM, and must have
 * been through view_reduce_row().
 */
int event_totals_add(struct event_totals *totals, const struct view_spec *spec,
		     const struct snapshot *delta, uint64_t duration_ns);

/* Orders by VM, then by vCPU. */
static inline uint64_t vcpu_rank(const struct vm *vm, uint32_t vcpu)
{
	return (uint64_t)vm->id << 32 | vcpu;
}
