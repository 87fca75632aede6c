/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every event counted over one stretch of time, in memory that no guest can make grow. */
#pragma once

#include "src/model/selection.h"
#include "src/model/snapshot.h"

enum {
	/* Earlier ones are summed, so that memory does not grow as VMs come and go. */
	MAX_ENDED_VMS = 16,
	/* Each of those may have made up keys of its own. Of an event's, the rest are "other". */
	MAX_DEPARTED_KEYS = 1024,
};

/* Zeroed, it is empty. */
struct period {
	struct snapshot snapshots[NR_EVENT_KINDS]; /* in the plan's order, and without standings */
	struct standings standings; /* one for each vCPU that has a row of any event, at least */
};

/* Which of the VMs that have ended keep their own rows. */
struct afterlife {
	uint32_t ids[MAX_ENDED_VMS]; /* the last to end first */
	struct vm *departed;	     /* stands for the others */
};

void period_free(struct period *period);

/* Moves into an empty @period what @selection has of the collector's snapshots, halts included. */
int period_fill(struct period *period, struct snapshot *snapshots, size_t nr_snapshots,
		const struct selection *selection);

/* Adds the period that followed, and leaves that as it is. */
int period_extend(struct period *period, const struct period *next);

/* Zeroes the sums. The rows and standings stay, as they are how we know of a VM that is quiet. */
void period_reset(struct period *period);

/* Gives the VMs that have just ended the places of the first to end. @spared needs no place. */
void period_place_ended(const struct period *period, struct afterlife *afterlife,
			const struct vm *spared);

/* Sums the ended VMs that have no place as one. */
int period_fold_ended(struct period *period, const struct afterlife *afterlife,
		      const struct vm *spared);
