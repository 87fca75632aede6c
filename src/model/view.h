/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One event of an interval as the user wants to see it: filtered, grouped, named and sorted. */
#pragma once

#include "src/model/interval.h"
#include "src/model/selection.h"

enum grouping {
	BY_NOTHING,
	BY_VM,
	BY_VCPU,
};

struct sort_key {
	const char *name;
	/* Lines are sorted by this, the greatest first. NULL sorts them by name. */
	double (*value)(const struct stats *stats);
};

/* The first is the default. An entry with a NULL name ends the array. */
extern const struct sort_key sort_keys[];

struct view_spec {
	struct selection selection;
	enum grouping grouping;
	const struct sort_key *sort_key;
	bool is_coarse; /* refinements are summed under the reason that they refine */
};

struct line {
	struct reason reason;
	const struct stats *stats; /* never without samples */
	struct stats *sum;	   /* owns "stats"; NULL if "stats" is borrowed from one row */
	double sort_value;
};

/* One table of a report: the lines of a vCPU, of a VM, or of everything. */
struct group {
	const struct vm *vm; /* NULL if summed over VMs */
	bool has_vcpu;
	uint32_t vcpu;
	uint64_t samples;
	unsigned __int128 total_ns;
	struct line *lines; /* never empty */
	size_t nr_lines;
	size_t nr_omitted; /* by view_keep_top(); the sums above include them */
};

/* Borrows its interval and its spec, which must not change while it is in use. */
struct view {
	const struct interval *interval;
	const struct snapshot *snapshot; /* of its event */
	const struct view_spec *spec;
	uint64_t samples;
	struct group *groups; /* sorted by pid, VM and vCPU */
	size_t nr_groups;
	const struct vcpu_status **statuses; /* in the same order, whatever the grouping */
	size_t nr_statuses;
};

/*
 * Lets a source save memory. Returns false if @spec filters out the VM or the vCPU of @row, and
 * otherwise clears the parts of the row's key that @spec sums over. A snapshot of such rows gives
 * the same view with @spec, but cannot be used with another spec.
 */
bool view_reduce_row(const struct view_spec *spec, struct row *row);

/* Adds @counter to @counters, as view_reduce_row() leaves it, unless that filters it out. */
int view_add_counter(const struct view_spec *spec, struct counters *counters,
		     struct counter counter);

/* Applies view_reduce_row() to each row of @interval. */
int view_reduce(const struct view_spec *spec, struct interval *interval);

/* Builds the view of interval->snapshots[@index]. Call view_free() even if this fails. */
int view_build(struct view *view, const struct interval *interval, size_t index,
	       const struct view_spec *spec);
void view_free(struct view *view);

/* Keeps only the first @max_lines of each group, which must be at least 1. */
void view_keep_top(struct view *view, size_t max_lines);
