/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The steps by which collector.c reads the BPF maps into an interval, each in a file of its own. */
#pragma once

#include "src/collector/programs.h"
#include "src/collector/vcpu_table.h"

/* rows.c is the collector's side of bpf/rows.bpf.h. Each known row is in its VM's known_vm. */
struct rows {
	const struct programs *programs;
	bool *is_known; /* for each index in "counters" */
	uint32_t pool_sizes[NR_ROW_POOLS];
	uint32_t nr_known[NR_ROW_POOLS];
	uint32_t nr_retired;
};

/* Call it before the programs count. The caller frees @rows even if this fails. */
int rows_start(struct rows *rows, const struct programs *programs);
void rows_free(struct rows *rows);

/* Finds the new rows. A row whose vCPU is not yet in @vcpus waits for the next call. */
int rows_refresh(struct rows *rows, const struct vcpu_table *vcpus);

/* Adds to @interval what each known row has gained since it was last read. */
int rows_read(const struct plan *plan, const struct vcpu_table *vcpus, uint64_t now_ns,
	      struct interval *interval);

/*
 * Takes a row away from its vCPU, which lives on. A program may be adding to it just now, so it is
 * read for another second before it is freed.
 */
int rows_retire(struct rows *rows, struct known_row *row, uint64_t now_ns);

/*
 * Frees the rows of ended vCPUs, and those that were retired. Call it after the read at @now_ns,
 * and before vcpu_table_remove_ended().
 */
int rows_remove_ended(struct rows *rows, const struct vcpu_table *vcpus, uint64_t now_ns);

/* statuses.c looks at the exits that are pending in the slots, and at the quiet vCPUs. */
struct status_reader {
	const struct programs *programs;
	const struct event *exits;
	struct vcpu_table *vcpus;
	uint64_t now_ns;      /* on the programs' clock */
	uint64_t duration_ns; /* since the last read */
	bool has_budget;
};

/* In vcpu_reading.c. Replaces vcpu->reading. */
void vcpu_read(const struct status_reader *reader, struct known_vcpu *vcpu);

/* In vcpu_reading.c. The table's entry for the reason in vcpu->reading, or else one of zeros. */
const struct reason_name *vcpu_last_reason(const struct event *exits,
					   const struct known_vcpu *vcpu);

/* In budget.c. Sets the budget in vcpu->reading. @slot is a copy, or NULL for a quiet vCPU. */
void budget_read(const struct status_reader *reader, struct known_vcpu *vcpu,
		 const struct slot *slot, enum vcpu_state last_state);

/* In budget.c. Makes parts that add up of that budget, once the vCPU's VM has been read. */
void budget_finish(const struct known_vcpu *vcpu, struct vcpu_status *status);

/* Call it after vcpu_table_mark_ended(). It also marks the vCPUs whose VM has been destroyed. */
int statuses_read(const struct status_reader *reader, struct vcpu_statuses *statuses);

/* drops.c reads how many samples are in no row. */
#define PREEMPTED_PROGRAM \
	"this kernel skips our program on a CPU where a vCPU was preempted inside it; give each vCPU a CPU of its own, or use --attach classic"

struct drops {
	uint64_t totals[NR_EVENT_KINDS][NR_DROP_CAUSES];
	bool has_warned[NR_ROW_POOLS][NR_DROP_CAUSES];
};

/* Adds the event's new drops to @snapshot, and warns once of each cause. */
int drops_read(struct drops *drops, const struct programs *programs, struct snapshot *snapshot);

/* One of the counts in the map "drops", summed over the CPUs. */
int drops_read_count(const struct programs *programs, uint32_t index, uint64_t *sum);
