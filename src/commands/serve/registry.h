/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the exporter remembers: a book for each event, and how each living VM stands. */
#pragma once

#include "src/commands/serve/event_totals.h"
#include "src/commands/serve/exposition.h"
#include "src/output/output.h"

/* Starts zeroed, but for the spec, which it borrows. */
struct registry {
	const struct view_spec *spec;
	struct event_totals
		events[NR_EVENT_KINDS]; /* by kind; one that is not in use has no event */
	/* By VM and vCPU. Each VM that has any series has one for ALL_VCPUS, after its others. */
	struct vcpu_statuses statuses;
};

void registry_free(struct registry *registry);

/* Adds an interval, and then forgets the VMs that have ended. */
int registry_add(struct registry *registry, const struct interval *interval);

/* The metrics of a ledger. Their names and labels are a promise to users: see docs/serve.md. */

/* @output says whether to show the breakdown and the names. */
void metrics_expose(struct exposition *out, const struct registry *registry,
		    const struct output *output);
