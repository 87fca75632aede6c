/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The lines of one level of the screen, summed, filtered and sorted. */
#pragma once

#include "src/commands/top/figures.h"
#include "src/model/time_budget.h"

/* The levels of detail. Enter goes down a level, and Esc goes back up. */
enum level {
	LEVEL_VMS,
	LEVEL_VCPUS,
	LEVEL_REASONS,
	LEVEL_HISTOGRAM,
	LEVEL_HEATMAP,
	NR_LEVELS,
};

struct table_spec {
	size_t event; /* index in struct measured */
	enum level level;
	struct focus focus;		 /* the cursor; fields below the level mean "all" */
	const struct sort_key *sort_key; /* NULL to sort by name */
	const char *filter;
	bool is_cumulative;
	bool omits_idle;
	bool shows_descriptions;
	bool shows_parts;
};

struct table_entry {
	struct focus focus;
	struct stats stats;
	struct time_budget budget; /* of its vCPUs */
	double sort_value;
	uint64_t commonest_reason;
	uint64_t commonest_samples;
	const char *stall;	 /* "stuck", "paused", "throttled" or NULL */
	const char *description; /* of its key, or NULL */
	char name[VM_NAME_SIZE];
};

/* Borrows VMs from struct figures, so it must be rebuilt after figures_publish(). */
struct table {
	const struct event *event;
	enum level level;
	bool is_cumulative;
	bool shows_parts;
	uint64_t duration_ns;
	/* Entry 0 is the total of all the others, including those that the filter hides. */
	struct table_entry *entries;
	size_t nr_entries;
	size_t nr_hidden;
	size_t nr_live_vms; /* if it lists VMs */
};

/* The table needs table_free() whether or not this succeeds. */
int table_build(struct table *table, const struct figures *figures, const struct table_spec *spec);
void table_free(struct table *table);

/* The index of the entry with this focus, or 0 if there is none. */
size_t table_find(const struct table *table, const struct focus *focus);

/* Whether the table leaves out halts. It does not if the user has opened a single reason. */
bool table_omits_idle(const struct table_spec *spec);

/* What the samples of @event are called. */
static inline const char *event_noun(const struct event *event)
{
	return event->kind == EVENT_VMEXIT ? "exits" : "events";
}

/* What the entry for @focus is called at @level. */
void focus_name(char name[VM_NAME_SIZE], const struct focus *focus, enum level level,
		const struct event *event);
