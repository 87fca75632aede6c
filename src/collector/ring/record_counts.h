/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Counts the event records that no row in the kernel has counted: the samples of the timer, and
 * what a VM's process does outside its vCPUs.
 */
#pragma once

#include "src/collector/plan.h"
#include "src/collector/vcpu_table.h"

/* Zeroed, it is empty. */
struct record_counts {
	struct snapshot by_kind[NR_EVENT_KINDS];
	/* For the processes that had no known vCPU yet. They last until the next flush. */
	struct vm **placeholders;
	size_t nr_placeholders;
	uint32_t nr_placeholders_ever;
};

void record_counts_free(struct record_counts *counts);

/* The VM of a record that has no vCPU, or NULL if memory is out. */
struct vm *record_counts_find_vm(struct record_counts *counts, const struct vcpu_table *vcpus,
				 const struct event_record *record);

/* Counts one record. Only the key of @row is used. */
int record_counts_add(struct record_counts *counts, enum event_kind kind, struct row row);

/* Moves the counts to @interval, reduced for @view unless that is NULL. */
int record_counts_flush(struct record_counts *counts, const struct vcpu_table *vcpus,
			const struct view_spec *view, struct interval *interval);
