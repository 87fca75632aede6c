/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Pairs the exits and entries in a perf.data file by the rules of bpf/shared/pairing.h, as the BPF
 * programs do live, and cuts the counts into intervals.
 */
#pragma once

#include "src/files/perf/cycles.h"
#include "src/files/perf/formats.h"
#include "src/files/perf/tasks.h"
#include "src/files/reader.h"

struct pairing {
	struct file_reader *file_reader;
	const struct selection *selection;
	const struct formats *formats;
	uint64_t realtime_offset_ns;
	struct perf_tasks perf_tasks;
	struct cycles cycles;
	const struct event *events[NR_EVENT_KINDS]; /* in the order asked for */
	size_t nr_events;
	uint32_t kinds;				    /* the EVENT_BIT() of each of those events */
	struct kernel_names *names[NR_EVENT_KINDS]; /* NULL until a code needs them */

	struct interval interval;
	uint64_t cut_ns;	  /* when the current interval ends; 0 before the first sample */
	uint64_t nr_losses;	  /* SAMPLE_LOSS samples so far */
	uint32_t nr_taken;	  /* samples so far; each wrap flushes the counts */
	uint64_t nr_lone_entries; /* that follow an entry, with no loss of perf's between */
	/* Row counters that have not been flushed to the interval yet. */
	struct perf_row *counts;
	size_t nr_counts;
	struct index index;
	struct bucket_table bucket_table;
	int error; /* from a flush in row_of(), whose callers cannot return an error */
};

/* Call this after file_reader_set_metadata(). The caller frees @pairing even if this fails. */
int pairing_begin(struct pairing *pairing);
void pairing_free(struct pairing *pairing);

/* A sample_handler whose @context is the pairing. Samples should come in time order. */
int pairing_take(void *context, const struct perf_sample *sample);

/* Passes the last interval to take(). @nr_lost counts losses that no SAMPLE_LOSS reported. */
int pairing_end(struct pairing *pairing, uint64_t nr_lost);
