/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A plan says what to measure. From it follow the tracepoints, the settings and the maps' sizes. */
#pragma once

#include "src/collector/requirements.h"
#include "src/model/specs.h"
#include "src/model/traced.h"
#include "src/model/view.h"

/* For "trace", which sends single exits to user space in place of counting them. */
struct trace_spec {
	bool is_on;
	bool counts_too; /* then the exits have no breakdown, unless the plan needs one */
	bool has_stacks;
	uint32_t per_second; /* at most, from each vCPU */
	uint64_t min_ns;
	const struct selection *selection;
	struct trace_handler *handler; /* collector_poll() and collector_read() call it */
};

struct plan;
struct programs;
struct vcpu_table;

/* Adds KVM's own counters to the intervals. src/counters/kernel implements it. */
struct counter_source {
	/* Once the vCPUs that exist are in @vcpus. It borrows all three. */
	int (*start)(struct counter_source *source, const struct plan *plan,
		     const struct programs *programs, struct vcpu_table *vcpus);
	/* Adds to the empty @counters what is new since the last call. */
	int (*read)(struct counter_source *source, struct counters *counters);
	bool is_alone; /* nothing is attached to the exits, so every vCPU stays quiet */
};

struct plan {
	const struct backend *backend;
	const struct event *exits; /* "vmexit", whether or not it is among the events */
	const struct event *events[NR_EVENT_KINDS];
	size_t nr_events;
	enum scope scope;
	const struct process_id *listed;
	size_t nr_listed;
	struct source_spec source; /* by default, the rows do for 4 busy vCPUs on each CPU */

	/*
	 * Intervals keep only the rows that this view tells apart, so that they do not grow with
	 * every vCPU that has ever run. NULL keeps every row apart.
	 */
	const struct view_spec *view;
	uint32_t bucket_step; /* for histogram_join(), which makes rows quicker to sum; or 0 */

	/* These take the extended programs, as any event but "vmexit" does. */
	bool times_whole_exits;
	bool needs_breakdown;
	struct trace_spec trace;
	struct key_namer *namer; /* for the decoded events */

	struct counter_source *counters; /* may be NULL */

	/* What is measured only where the host allows it; see plan_fit_to_mode(). */
	bool wishes_breakdown;
	bool can_do_without_counters;
};

/* The plan of a plain report on every VM. */
struct plan plan_for_exits(const struct backend *backend);

static inline bool plan_attaches_nothing(const struct plan *plan)
{
	return plan->counters && plan->counters->is_alone;
}

/* The set of the plan's events, as EVENT_BIT()s. */
uint32_t plan_event_set(const struct plan *plan);

/* @kind must be among the plan's events. */
const struct event *plan_event(const struct plan *plan, enum event_kind kind);

/* The reason, or for the other events the key, under which a snapshot has the row with this @id. */
uint64_t plan_reason_of(const struct plan *plan, struct vm *vm, const struct row_id *id);

uint32_t plan_max_rows(const struct plan *plan);

/* Whether exits are split into parts. "trace" does that whenever the host allows it. */
bool plan_has_breakdown(const struct plan *plan, bool is_raw);

/* Says why the raw or the classic attach mode cannot carry out the plan, if it cannot. */
struct check_result plan_check(const struct plan *plan, bool is_raw);

/* Sets needs_breakdown if that is wished and the mode allows it, and drops optional counters. */
void plan_fit_to_mode(struct plan *plan, bool is_raw);

/* All of it but the places of the fields. */
struct config plan_config(const struct plan *plan);

/* Returns NULL for a hook that the plan does not need. */
const struct tracepoint *plan_tracepoint(const struct plan *plan, bool is_raw, enum hook hook);
