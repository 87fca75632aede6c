/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Filters and resets intervals, and sums ended VMs to bound memory as VMs come and go. */
#pragma once

#include "src/model/interval.h"
#include "src/model/selection.h"

enum {
	/* This many ended VMs keep their own rows. Earlier ones are summed as one VM. */
	MAX_ENDED_VMS = 16,
	/* The summed VM keeps this many keys of each event; the rest are summed as "other". */
	MAX_ENDED_VM_KEYS = 1024,
};

struct ended_vms {
	uint32_t ids[MAX_ENDED_VMS]; /* ended VMs that keep their rows, the latest first */
	struct vm *others;	     /* "earlier VMs", the sum of the rest */
};

/*
 * Applies @selection to a new interval, but keeps halts, which the user can show or hide at any
 * time. --reason is only for the first @nr_filtered_events. Also adds a status for each vCPU that
 * has a row, so the statuses list every vCPU.
 */
int interval_select(struct interval *interval, const struct selection *selection,
		    size_t nr_filtered_events);

/* Zeroes the sums but keeps the rows and statuses, so that a VM with no exits stays listed. */
void interval_reset(struct interval *interval);

/* Adds the VMs that have just ended, in place of the oldest. @spared keeps its rows in any case. */
void ended_vms_update(struct ended_vms *ended_vms, const struct interval *interval,
		      const struct vm *spared);

/* Moves the rows and statuses of all other ended VMs to ended_vms->others. */
int ended_vms_fold(const struct ended_vms *ended_vms, struct interval *interval,
		   const struct vm *spared);
