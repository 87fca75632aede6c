/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One event's sums, which only grow: the host's, and those of each VM for as long as it lives.
 * A guest chooses its own keys, so their number is capped, and the rest are summed as REASON_OTHER.
 * What a VM gets for itself never depends on the others.
 */
#pragma once

#include "src/commands/serve/series.h"
#include "src/model/view.h"

enum {
	/* With two more for the rest, a VM has 98 series at most, and one for each stuck vCPU. */
	MAX_VM_REASONS = 38,

	/* A boot probes many keys once, so half the places are kept for those that are busy. */
	MAX_VM_KEYS = 64,
	MAX_RARE_KEYS = MAX_VM_KEYS / 2,
	BUSY_KEY_SAMPLES = 100, /* in one snapshot */

	/* The host keeps these for good. Those with a name are as few as the tables. */
	MAX_UNNAMED_KEYS = 256,
};

struct times {
	struct stats stats;
	struct breakdown_sums breakdown; /* unlike that of the stats, no part of it ever shrinks */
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
	uint32_t owner_vm; /* the id of the VM that brought a key with no name; else 0 */
};

/* Zeroed, it is empty. */
struct event_totals {
	const struct event *event;
	bool is_of_exits; /* so its keys are called reasons */
	struct series_list series;
	struct host_total *host_totals; /* one for each entry */
	size_t nr_host_totals;
	struct vm_totals *vms; /* by VM and vCPU */
	size_t nr_vms;
	struct index index;
	uint64_t drops[NR_DROP_CAUSES];
};

void event_totals_free(struct event_totals *totals);

/*
 * Books what is new, then closes the accounts of VMs that have ended. The rows must have their
 * VMs, and have been through view_reduce_row().
 */
int event_totals_add(struct event_totals *totals, const struct view_spec *spec,
		     const struct snapshot *delta);

/* Orders by VM, then by vCPU. */
static inline uint64_t vcpu_rank(const struct vm *vm, uint32_t vcpu)
{
	return (uint64_t)vm->id << 32 | vcpu;
}
