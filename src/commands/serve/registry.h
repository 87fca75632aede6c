/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the exporter remembers: each event's totals, and the status of live VMs and vCPUs. */
#pragma once

#include "src/commands/serve/event_totals.h"
#include "src/commands/serve/exposition.h"
#include "src/output/output.h"

/* Starts zeroed, but for the spec, which it borrows. */
struct registry {
	const struct view_spec *spec;
	/* Indexed by enum event_kind. An unused entry has a NULL event. */
	struct event_totals events[NR_EVENT_KINDS];
	/* Sorted by VM and vCPU. Each VM with any series ends with an ALL_VCPUS status. */
	struct vcpu_statuses statuses;
	struct counters counters; /* of living VMs */
};

void registry_free(struct registry *registry);

/* Adds an interval, and then forgets the VMs that have ended. */
int registry_add(struct registry *registry, const struct interval *interval);

/* In metrics.c. @output says whether to show the breakdown and the names. */
void metrics_expose(struct exposition *out, const struct registry *registry,
		    const struct output *output);
