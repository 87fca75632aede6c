/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sorts all that an interval has by VM and vCPU, so that one VM can be judged at a time. */
#pragma once

#include "src/model/file_metadata.h"
#include "src/model/time_budget.h"

struct observed_vcpu {
	uint32_t id;
	const struct group *groups[NR_EVENT_KINDS]; /* NULL for an event without samples */
	const struct vcpu_status *status;	    /* may be NULL */
	uint64_t failed_polling_ns;		    /* by KVM's counters */
};

/* One VM's part of an interval. */
struct observation {
	const struct file_metadata *metadata;
	uint32_t events; /* the EVENT_BIT() of each event that was measured */
	const struct event *exits;
	const struct vm *vm;
	double duration_ns; /* for which the VM was watched; never 0 */
	struct time_budget budget;
	bool has_budget;
	bool has_facts;
	const struct vm_facts *facts;	 /* zeros without has_facts */
	const struct vcpu_status *stops; /* may be NULL */
	const struct group *unmaps;	 /* may be NULL */
	struct observed_vcpu *vcpus;
	size_t nr_vcpus;
	struct index vcpu_index;
	const struct counter **counters;
	size_t nr_counters;
};

/* Borrows the interval and the metadata, and must not be moved. */
struct observations {
	struct observation *items;
	size_t nr_items;
	struct index index;
	struct observation blank; /* what each item starts as */
	struct view_spec spec;
	struct view views[NR_EVENT_KINDS];
};

/*
 * Has an item for each VM in @selection that has rows or statuses. The rows of @interval must be
 * for each vCPU. The caller frees @all even if this fails.
 */
int observations_build(struct observations *all, const struct interval *interval,
		       const struct file_metadata *metadata, const struct selection *selection);
void observations_free(struct observations *all);

static inline bool observation_has_event(const struct observation *seen, enum event_kind kind)
{
	return seen->events & EVENT_BIT(kind);
}

/* One of KVM's counters, summed over the vCPUs. 0 if it is missing. */
uint64_t observed_counter(const struct observation *seen, const char *name);

static inline double observed_rate(const struct observation *seen, double samples)
{
	return samples * 1e9 / seen->duration_ns;
}
