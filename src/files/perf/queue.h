/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Puts samples in time order. What outgrows its memory is sorted in a temporary file. */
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

/* The caller frees @queue even if it fails. */
int queue_init(struct queue *queue, size_t capacity);
void queue_free(struct queue *queue);

/* To add up to QUEUE_ROOM samples, make them here and commit them. That spares a copy. */
static inline struct perf_sample *queue_room(const struct queue *queue)
{
	return &queue->samples[queue->nr_samples];
}

int queue_commit(struct queue *queue, size_t count);

/* Hands over those up to @limit_ns. Equal times keep the order in which they were added. */
int queue_release(struct queue *queue, uint64_t limit_ns, sample_handler *handle, void *context);
