/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the screen can show of each event: the last interval, the total, and the history. */
#pragma once

#include "src/collector/plan.h"
#include "src/commands/top/history.h"
#include "src/commands/top/period.h"

/* An event is known by its place in the plan. */
struct figures {
	const struct plan *plan;
	const struct selection *selection;
	struct period latest;
	struct period total;   /* has every VM and vCPU of latest's */
	struct period backlog; /* counted, and in neither of those yet */
	uint64_t latest_tick;  /* 0 until there is an interval */
	struct history histories[NR_EVENT_KINDS];
	struct afterlife afterlife;
};

/* Borrows @plan and @selection. The caller frees @figures even if it fails. */
int figures_init(struct figures *figures, const struct plan *plan,
		 const struct selection *selection);
void figures_free(struct figures *figures);

/*
 * Adds a snapshot of each event to the history and the backlog, and leaves them empty. The VM of
 * @focus keeps its own rows, here and in figures_publish(), however long ago it ended.
 */
int figures_add(struct figures *figures, struct snapshot *snapshots, uint64_t end_tick,
		const struct focus *focus);

/* Makes the backlog, if there is one, the latest interval. */
int figures_publish(struct figures *figures, const struct focus *focus);

/* Starts every total again from nothing. */
void figures_reset(struct figures *figures);

/* Fills @map, up to the latest interval. */
void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map);
