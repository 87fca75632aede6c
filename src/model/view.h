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
	double (*value)(
		const struct stats *stats); /* the greatest comes first; NULL to go by name */
};

/* The first is the default, and a NULL name ends them. */
extern const struct sort_key sort_keys[];

struct view_spec {
	struct selection selection;
	enum grouping grouping;
	const struct sort_key *sort_key;
	bool is_coarse; /* refined reasons are summed under what they refine */
};

struct line {
	struct reason reason;
	const struct stats *stats; /* never without samples */
	struct stats *sum;	   /* the same, or NULL if they are borrowed from a lone row */
	double sort_value;
};

/* One table. */
struct group {
	const struct vm *vm; /* NULL if summed over VMs */
	bool has_vcpu;
	uint32_t vcpu;
	uint64_t samples;
	unsigned __int128 total_ns;
	struct line *lines; /* never empty */
	size_t nr_lines;
};

/* Borrows its interval and its spec, which must not change while it is in use. */
struct view {
	const struct interval *interval;
	const struct snapshot *snapshot; /* of its event */
	const struct view_spec *spec;
	uint64_t samples;
	struct group *groups; /* by pid, VM and vCPU */
	size_t nr_groups;
	const struct vcpu_status **statuses; /* in the same order, whatever the grouping */
	size_t nr_statuses;
};

/*
 * Lets a source keep no more than a view needs. Returns false if @spec leaves out the VM or the
 * vCPU of @row, and otherwise blanks the parts of its key that @spec sums over. A snapshot of such
 * rows gives the same view, and is good for no other spec.
 */
bool view_reduce_row(const struct view_spec *spec, struct row *row);

/* Does that to each row of @interval. */
int view_reduce(const struct view_spec *spec, struct interval *interval);

/* Of the snapshot at @index. The view needs view_free() whether or not this succeeds. */
int view_build(struct view *view, const struct interval *interval, size_t index,
	       const struct view_spec *spec);
void view_free(struct view *view);
