/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a source counted over a stretch of time: (VM, vCPU, reason) to statistics. */
#pragma once

#include "arch/arch.h"
#include "bpf/layout.h"
#include "src/base/index.h"
#include "src/model/standing.h"
#include "src/model/stats.h"

/* What it means if there are no rows. */
enum source_state {
	SOURCE_COUNTING,
	SOURCE_WAITING, /* no vCPU in its scope has run yet */
	SOURCE_SILENT,	/* vCPUs have run, but KVM's tracepoints never fired */
};

struct row {
	struct vm *vm;	 /* NULL if summed over VMs */
	uint32_t vcpu;	 /* ALL_VCPUS if summed over them */
	uint64_t reason; /* canonical; or the event's key */
	struct stats stats;
};

/* Zeroed, it is empty. */
struct snapshot {
	const struct event *event;
	uint64_t end_realtime_ns;
	uint64_t duration_ns;
	enum source_state state;
	bool is_followed; /* by another event's, of the same time */
	uint64_t drops[NR_DROP_CAUSES];
	struct row *rows; /* in no order; one for each key */
	size_t nr_rows;
	size_t max_rows; /* 0 for no limit; see snapshot_add_row() */
	struct index index;
	struct standings standings; /* the same for every event */
};

/* Each drop cause as JSON names it. */
extern const char *const drop_cause_names[NR_DROP_CAUSES];

void snapshot_free(struct snapshot *snapshot);

/*
 * Adds the statistics to the row with the same key. A new row takes a reference to its VM. Past
 * max_rows, new keys go to KEY_OTHER; past twice that, their samples are dropped.
 */
int snapshot_add_row(struct snapshot *snapshot, const struct row *row);

/* Extends @snapshot by the one that followed it, and leaves @next empty, even if it fails. */
int snapshot_merge(struct snapshot *snapshot, struct snapshot *next);

uint64_t snapshot_dropped(const struct snapshot *snapshot);
