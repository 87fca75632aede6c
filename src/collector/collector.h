/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The live source: turns what the BPF programs count into snapshots. */
#pragma once

#include "src/collector/programs.h"
#include "src/model/view.h"

#define SILENT_TRACEPOINTS \
	"vCPUs are running, but KVM's tracepoints never fire, as on some paravirtual back ends; measure on a host whose KVM runs on the CPU's own virtualization"

struct collector;

/* Counting starts before this returns. The caller frees @result even if it fails. */
int collector_new(const struct plan *plan, struct collector **result);
void collector_free(struct collector *collector);

/*
 * Makes snapshots keep only what a view with @spec tells apart, so that they need not grow with
 * every vCPU that has ever run. Borrows @spec. Call it before the first sweep.
 */
void collector_reduce_to(struct collector *collector, const struct view_spec *spec);

/* Puts each row through histogram_join(), which makes it quicker to sum. */
void collector_join_buckets(struct collector *collector, uint32_t step);

/*
 * The collector has work between snapshots. Call collector_tend() when its descriptor is
 * readable, and when the monotonic clock reaches its due time.
 */
int collector_fd(const struct collector *collector);
uint64_t collector_due_ns(const struct collector *collector);
int collector_tend(struct collector *collector);

/* Merges all that was counted since the last call into @snapshots: one for each of the plan's
 * events. */
int collector_take(struct collector *collector, struct snapshot *snapshots);

/* How many selected exits were slow enough, but beyond the rate limit or the ring's room. */
uint64_t collector_left_out(const struct collector *collector);

/* Ends counting, so that the next snapshot is the last. */
void collector_stop(struct collector *collector);

const struct plan *collector_plan(const struct collector *collector);
const struct programs *collector_programs(const struct collector *collector);

/* How full the maps were at the last sweep. */
struct collector_fill {
	size_t rows;
	size_t max_rows;
	size_t keyed_rows; /* of the events other than "vmexit" */
	size_t max_keyed_rows;
	size_t vcpus;
	size_t max_vcpus;
};

struct collector_fill collector_fill(const struct collector *collector);

/* When counting began, on the monotonic clock. */
uint64_t collector_started_ns(const struct collector *collector);

/* Whether any vCPU, measured or not, has reached the programs. */
bool collector_has_seen_vcpus(const struct collector *collector);
