/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An interval is everything that was counted over a period of time. A source (the collector or the
 * reader of a file) produces intervals. Views, outputs and the recorder consume them.
 */
#pragma once

#include <jansson.h>

#include "bpf/shared/layout.h"
#include "src/base/index.h"
#include "src/model/counters.h"
#include "src/model/stats.h"
#include "src/model/vcpu_status.h"
#include "src/model/vm_facts.h"

/* Explains why an interval may have no rows. */
enum source_state {
	SOURCE_COUNTING,
	SOURCE_WAITING, /* no vCPU that is to be measured has run yet, even before the start */
	SOURCE_SILENT,	/* vCPUs have run, but KVM's tracepoints never fired */
	NR_SOURCE_STATES,
};

struct row {
	struct vm *vm;	 /* NULL if summed over VMs */
	uint32_t vcpu;	 /* ALL_VCPUS if summed over vCPUs */
	uint64_t reason; /* from reason_canonical(); for the other events, the key */
	struct stats stats;
};

/* One event's counts in an interval: a hash table from (VM, vCPU, reason) to statistics. */
struct snapshot {
	const struct event *event;
	uint64_t drops[NR_DROP_CAUSES];
	struct row *rows; /* in no order; one for each key */
	size_t nr_rows;
	size_t max_rows; /* 0 for no limit; see snapshot_add_row() */
	struct index index;
};

/* Zeroed, it is empty. */
struct interval {
	uint64_t start_ns; /* start_ns and end_ns are since 1970 */
	uint64_t end_ns;
	uint64_t duration_ns; /* the time measured; less than end_ns - start_ns if there are gaps */
	enum source_state state;
	const char *host; /* as in its VMs; NULL will do if that is empty */
	struct snapshot snapshots[NR_EVENT_KINDS]; /* in the order in which they are reported */
	size_t nr_events;
	struct vcpu_statuses statuses;
	struct counters counters; /* empty unless they were asked for */
	struct fact_list facts;	  /* only "why" has them */
};

/* As JSON and recordings spell them. */
extern const char *const source_state_names[NR_SOURCE_STATES];
extern const char *const drop_cause_names[NR_DROP_CAUSES];

/* Leaves @interval empty. */
void interval_free(struct interval *interval);

/* Returns NULL if @interval lacks that event. */
struct snapshot *interval_find(struct interval *interval, enum event_kind kind);

/* Returns the snapshot of @event, which is added if @interval lacks it. */
struct snapshot *interval_snapshot_of(struct interval *interval, const struct event *event);

/* Extends @sum by the interval that followed it. */
int interval_add(struct interval *sum, const struct interval *next);

/* interval_add() that frees @next as it goes, to save memory. @next ends empty even on failure. */
int interval_merge(struct interval *sum, struct interval *next);

void snapshot_free(struct snapshot *snapshot);

/*
 * Adds @row's statistics to the row with the same key. A new row takes a reference to its VM. Past
 * max_rows, new keys go to KEY_OTHER; past twice that, their samples are dropped.
 */
int snapshot_add_row(struct snapshot *snapshot, const struct row *row);

/*
 * Passes each row to @keep, which may change the row's key, and returns false to remove the row.
 * Rows that then have the same key become one.
 */
typedef bool row_filter(struct row *row, const struct event *event, const void *context);
int snapshot_filter(struct snapshot *snapshot, row_filter *keep, const void *context);

uint64_t snapshot_dropped(const struct snapshot *snapshot);

/* A JSON object with the number of drops for each cause, or NULL if memory is out. */
json_t *snapshot_drops_json(const struct snapshot *snapshot);
