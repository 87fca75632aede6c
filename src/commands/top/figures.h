/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The data behind the screen, for each event: the last interval, the total, and the history. */
#pragma once

#include "src/collector/plan.h"
#include "src/commands/top/history.h"
#include "src/commands/top/intervals.h"

/* An event is identified by its index in plan->events. */
struct figures {
	const struct plan *plan;
	const struct selection *selection;
	struct interval latest;
	struct interval total;	 /* includes every VM and vCPU of "latest" */
	struct interval backlog; /* not yet added to "latest" or "total" */
	uint64_t latest_step;	 /* the step at which "latest" ends; 0 until there is one */
	struct history histories[NR_EVENT_KINDS];
	struct ended_vms ended_vms;
};

/* Borrows @plan and @selection. The caller frees @figures even if it fails. */
int figures_init(struct figures *figures, const struct plan *plan,
		 const struct selection *selection);
void figures_free(struct figures *figures);

/*
 * Adds @interval to the history and the backlog, and leaves it empty. The VM of
 * @focus keeps its own rows, here and in figures_publish(), however long ago it ended.
 */
int figures_add(struct figures *figures, struct interval *interval, uint64_t end_step,
		const struct focus *focus);

/* Makes the backlog, if there is one, the latest interval. */
int figures_publish(struct figures *figures, const struct focus *focus);

/* Starts every total again from nothing. */
void figures_reset(struct figures *figures);

/* Fills @map, up to the latest interval. */
void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map);
