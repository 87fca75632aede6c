/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The collector's side of the programs in bpf/extended/. A plain report uses none of this. */
#pragma once

#include "src/collector/maps.h"

/* Whether the plan takes the extended programs in place of the core's. */
bool plan_is_extended(const struct plan *plan);

struct extended_config extended_config_of(const struct plan *plan, bool is_raw);

struct map_size {
	const char *name;
	uint32_t nr_entries; /* 0 if the map is not to be created */
};

enum { MAX_SIZED_MAPS = 32 };

/* A NULL name ends them. */
struct map_sizes {
	struct map_size maps[MAX_SIZED_MAPS + 1];
};

/* The sizes of the extended maps, and new sizes for the core's maps of rows. */
struct map_sizes extended_map_sizes(const struct plan *plan, const struct extended_config *config);

/* Sets filtered_events and wanted, from the --reason of the plan's view. */
void key_filter_compile(struct extended_config *config, const struct plan *plan);

/* These two are for programs that have keyed rows. The first makes room for hot keys. */
int quotas_retire_idle_rows(struct rows *rows, const struct vcpu_table *vcpus, uint64_t now_ns);

/* Gives back the shared rows of the VMs that vcpu_table_remove_ended() has left without vCPUs. */
void quotas_return_of_ended(const struct programs *programs, const struct vcpu_table *vcpus);

/* Reads the ring buffer of slow exits and event records. */
struct ring_reader;

/*
 * Call it before the programs count. It borrows its arguments, and sets @result to NULL if the plan
 * needs no ring buffer. The caller frees @result even if this fails.
 */
int ring_reader_new(const struct plan *plan, const struct programs *programs,
		    struct vcpu_table *vcpus, struct ring_reader **result);
void ring_reader_free(struct ring_reader *reader);

/* Hands the plan's trace handler all that has ended by now, and counts the event records. */
int ring_reader_drain(struct ring_reader *reader);

/* Moves the counts of the event records to @interval. */
int ring_reader_flush(struct ring_reader *reader, struct interval *interval);

/* How many selected exits were slow enough, but over the rate limit or the ring buffer's size. */
uint64_t ring_reader_left_out(const struct ring_reader *reader);
