/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Puts samples in time order. What outgrows its memory is sorted in a temporary file. */
#pragma once

#include <stddef.h>

#include "src/perf/sample.h"

enum { QUEUE_CAPACITY = 1 << 18 };

struct queue {
	struct sample *samples;
	struct sample *spare; /* to merge into */
	size_t nr_samples;
	size_t capacity;
	struct run **runs; /* in the file; a heap, by their next samples */
	size_t nr_runs;
	int fd;
	uint64_t file_size;
};

/* The caller frees @queue even if it fails. */
int queue_init(struct queue *queue, size_t capacity);
void queue_free(struct queue *queue);

int queue_add(struct queue *queue, const struct sample *sample);

/* Hands over those up to @limit_ns. Equal times keep the order in which they were added. */
int queue_release(struct queue *queue, uint64_t limit_ns, sample_handler *handle, void *context);
