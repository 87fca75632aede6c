/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sorts samples by time. If they outgrow memory, sorted runs are spilled to a temporary file. */
#pragma once

#include <stddef.h>

#include "src/files/perf/sample.h"

enum {
	QUEUE_CAPACITY = 1 << 18,
	QUEUE_ROOM = 1 + NR_HOOKS,
};

struct queue {
	struct perf_sample *samples;
	struct perf_sample *spare; /* to merge into */
	size_t nr_samples;
	size_t nr_sorted;
	size_t capacity;
	uint64_t oldest_unsorted_ns;
	struct sorted_run **runs; /* in the file; a heap, by their next samples */
	size_t nr_runs;
	int fd;
	uint64_t file_size;
};

/* The caller frees @queue even if this fails. */
int queue_init(struct queue *queue, size_t capacity);
void queue_free(struct queue *queue);

/* To add up to QUEUE_ROOM samples without a copy, build them here and call queue_commit(). */
static inline struct perf_sample *queue_room(const struct queue *queue)
{
	return &queue->samples[queue->nr_samples];
}

int queue_commit(struct queue *queue, size_t count);

/* Dequeues the samples up to @limit_ns into @handle, by time and then by order of arrival. */
int queue_release(struct queue *queue, uint64_t limit_ns, sample_handler *handle, void *context);
