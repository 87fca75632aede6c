/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counts the notes that no row in the kernel has: ticks, and what happens outside any vCPU. */
#pragma once

#include "src/collector/plan.h"
#include "src/collector/roster.h"
#include "src/model/view.h"

/* Zeroed, it is empty. */
struct notes {
	struct snapshot counted[NR_EVENT_KINDS];
	/* For the processes that had no known vCPU yet, until the next sweep. */
	struct vm **stand_ins;
	size_t nr_stand_ins;
	uint32_t nr_ever;
};

void notes_free(struct notes *notes);

/* The VM of a note that has no vCPU, or NULL if memory is out. */
struct vm *notes_find_vm(struct notes *notes, const struct roster *roster, const struct note *note);

/* @whose has no statistics. */
int notes_count(struct notes *notes, enum event_kind kind, struct row whose);

/* Moves the counts to the plan's @snapshots. @spec may be NULL. */
int notes_settle(struct notes *notes, const struct roster *roster, const struct plan *plan,
		 const struct view_spec *spec, struct snapshot *snapshots);
