/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the screen can show: the last interval, the total, and the history. */
#pragma once

#include "src/commands/top/history.h"

/* Earlier ones are summed, so that memory does not grow as VMs come and go. */
enum { MAX_ENDED_VMS = 16 };

struct figures {
	struct snapshot latest;
	struct snapshot total;	 /* has a row for each of latest's */
	struct snapshot backlog; /* counted, and in neither of those yet */
	uint64_t latest_tick;
	struct history history;
	const struct name_list *reasons;
	uint32_t ended_ids[MAX_ENDED_VMS]; /* the last to end first */
	struct vm *departed;		   /* stands for the VMs that ended before those */
};

/* Borrows @reasons, those of --reason. The caller frees @figures even if it fails. */
int figures_init(struct figures *figures, const struct name_list *reasons);
void figures_free(struct figures *figures);

/*
 * Adds @interval to the history and the backlog, and leaves it empty. The VM of @focus keeps its
 * own rows, here and in figures_publish(), however long ago it ended.
 */
int figures_add(struct figures *figures, struct snapshot *interval, uint64_t end_tick,
		const struct focus *focus);

/* Makes the backlog, if there is one, the latest interval. */
int figures_publish(struct figures *figures, const struct focus *focus);

/* Starts the total again from nothing. */
void figures_reset(struct figures *figures);

/* Fills @map, up to the latest interval. */
void figures_plot(const struct figures *figures, const struct focus *focus, bool omits_idle,
		  struct heatmap *map);
