/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What "top" does to intervals, so that its memory does not grow as VMs come and go. */
#pragma once

#include "src/model/interval.h"
#include "src/model/selection.h"

enum {
	/* This many ended VMs keep their own rows. Earlier ones are summed as one VM. */
	MAX_ENDED_VMS = 16,
	/* That VM keeps this many keys of each event, and the rest are summed as "other". */
	MAX_ENDED_VM_KEYS = 1024,
};

struct ended_vms {
	uint32_t ids[MAX_ENDED_VMS]; /* of those that keep their rows, the last to end first */
	struct vm *others;	     /* stands for the rest */
};

/*
 * Leaves in a new interval only what @selection has, but keeps the halts, which a key can show or
 * hide. It gives each vCPU that has a row a status, so the statuses list every vCPU.
 */
int interval_select(struct interval *interval, const struct selection *selection);

/* Zeroes the sums. The rows and statuses stay, as they are how we know of a VM that is quiet. */
void interval_reset(struct interval *interval);

/* Adds the VMs that have just ended, in place of the oldest. @spared keeps its rows in any case. */
void ended_vms_update(struct ended_vms *ended_vms, const struct interval *interval,
		      const struct vm *spared);

/* Moves the rows and statuses of all other ended VMs to ended_vms->others. */
int ended_vms_fold(const struct ended_vms *ended_vms, struct interval *interval,
		   const struct vm *spared);
