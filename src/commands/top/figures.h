/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The data behind the screen, for each event: the last interval, the total, and the history. */
#pragma once

#include "src/commands/top/browser.h"
#include "src/commands/top/history.h"
#include "src/commands/top/intervals.h"

/* What the intervals have. An event is identified by its index in events[]. */
struct measured {
	struct file_metadata metadata;
	const struct event *events[NR_EVENT_KINDS];
	size_t nr_events;
};

struct figures {
	struct measured measured;
	struct interval latest;
	struct interval total; /* includes every VM and vCPU of "latest" */
	uint64_t latest_step;  /* the step at which "latest" ends; 0 until there is one */
	struct ended_vms ended_vms;

	/* Of recordings, this gives the history, and all that follows is unused. */
	struct browser *browser;

	const struct selection *selection;
	size_t nr_filtered_events; /* --reason is for those that the command line gave */
	struct interval backlog;   /* not yet added to "latest" or "total" */
	uint64_t backlog_step;	   /* the step at which the last interval ended */
	struct history histories[NR_EVENT_KINDS];
	/* The total up to the last figures_extend(). It may lack the breakdown, and some events. */
	struct interval earlier;
	uint64_t earlier_ns[NR_EVENT_KINDS]; /* how much of it each event has */
};

/* Borrows @selection. The caller frees @figures even if it fails. */
int figures_init(struct figures *figures, const struct measured *measured,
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

/* The intervals that follow have the events of those so far, and more. */
int figures_extend(struct figures *figures, const struct measured *measured,
		   const struct focus *focus);

/* Takes the browser's interval as the latest. Only with @sums is the total more than that. */
int figures_take_recorded(struct figures *figures, bool sums);

/* Starts every total again from nothing, or in a recording from the latest interval. */
void figures_reset(struct figures *figures);

/* The index of an event, or nr_events if the intervals lack it. */
size_t figures_find_event(const struct figures *figures, enum event_kind kind);

/* Fills @map, up to the latest interval. */
void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map);
