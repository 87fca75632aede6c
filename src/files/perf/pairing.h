/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Follows the rules of bpf/shared/pairing.h over a file's samples, and cuts what it counts into
 * intervals.
 */
#pragma once

#include "src/files/perf/formats.h"
#include "src/files/perf/tasks.h"
#include "src/files/reader.h"

struct pairing {
	struct file_reader *file_reader;
	const struct input *input;
	const struct formats *formats;
	uint64_t realtime_offset_ns;
	struct perf_tasks perf_tasks;
	const struct event *events[NR_EVENT_KINDS]; /* in the order asked for */
	size_t nr_events;
	uint32_t kinds;				    /* a bit for each of them */
	struct kernel_names *names[NR_EVENT_KINDS]; /* NULL until a code needs them */

	struct interval interval;
	uint64_t cut_ns; /* 0 before the first sample */
	uint64_t nr_losses;
	uint32_t nr_taken; /* it wraps */
	/* What is not yet in the interval. */
	struct perf_row *counts;
	size_t nr_counts;
	struct index index;
	struct bucket_table bucket_table;
	int error; /* from the rules, which cannot return one */
};

/* Call it once the reading has the file's origin. The caller frees @pairing even if it fails. */
int pairing_begin(struct pairing *pairing);
void pairing_free(struct pairing *pairing);

/* A sample_handler. */
int pairing_take(void *context, const struct perf_sample *sample);

/* Hands over the last interval. */
int pairing_end(struct pairing *pairing, uint64_t nr_lost);
