// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/queue.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/files/input.h"

enum { RUN_BUFFER = 256 };

/* A run of sorted samples in the temporary file, with a buffer for the next few. */
struct sorted_run {
	uint64_t start;
	uint64_t position;
	uint64_t end;
	size_t next;
	size_t nr_buffered;
	struct perf_sample buffer[RUN_BUFFER];
};

int queue_init(struct queue *queue, size_t capacity)
{
	*queue = (struct queue){
		.samples = malloc((capacity + QUEUE_ROOM) * sizeof(struct perf_sample)),
		.spare = malloc((capacity + QUEUE_ROOM) * sizeof(struct perf_sample)),
		.capacity = capacity,
		.oldest_unsorted_ns = UINT64_MAX,
		.fd = -1,
	};
	return queue->samples && queue->spare ? 0 : fail_no_memory();
}

void queue_free(struct queue *queue)
{
	for (size_t i = 0; i < queue->nr_runs; i++)
		free(queue->runs[i]);
	free(queue->runs);
	free(queue->samples);
	free(queue->spare);
	if (queue->fd >= 0)
		close(queue->fd);
}

static const struct perf_sample *end_of_ascent(const struct perf_sample *next,
					       const struct perf_sample *end)
{
	if (next < end)
		while (++next < end && next[-1].ns <= next->ns)
			;
	return next;
}

/*
 * The CPU cannot predict the comparisons, so they index arrays; gcc would make a branch of "?:".
 * Each step then waits for the last, so this merges from both ends, whose steps the CPU overlaps.
 */
static void merge(struct perf_sample *to, const struct perf_sample *left,
		  const struct perf_sample *middle, const struct perf_sample *end)
{
	const struct perf_sample *right = middle;
	const struct perf_sample *left_end = middle;
	struct perf_sample *to_end = to + (end - left);

	while (left < left_end && right < end) {
		const struct perf_sample *firsts[] = { left, right };
		const struct perf_sample *lasts[] = { end - 1, left_end - 1 };
		const size_t right_is_first = right->ns < left->ns;
		const size_t left_is_last = end[-1].ns < left_end[-1].ns;

		*to++ = *firsts[right_is_first];
		*--to_end = *lasts[left_is_last];
		left += 1 - right_is_first;
		right += right_is_first;
		left_end -= left_is_last;
		end -= 1 - left_is_last;
	}
	to = mempcpy(to, left, (size_t)(left_end - left) * sizeof(*to));
	memcpy(to, right, (size_t)(end - right) * sizeof(*to));
}

/* Each CPU's samples come in order, so this natural merge sort is several times qsort()'s speed. */
static void sort_stretches(struct perf_sample *samples, struct perf_sample *spare, size_t count)
{
	struct perf_sample *from = samples;
	struct perf_sample *to = spare;

	while (end_of_ascent(from, from + count) < from + count) {
		struct perf_sample *merged = to;

		for (const struct perf_sample *left = from, *end; left < from + count; left = end) {
			const struct perf_sample *middle = end_of_ascent(left, from + count);

			end = end_of_ascent(middle, from + count);
			merge(to + (left - from), left, middle, end);
		}
		to = from;
		from = merged;
	}
	if (from != samples)
		memcpy(samples, from, count * sizeof(*samples));
}

/* Most samples sorted last time are older than all the new ones, and need no sorting again. */
static void sort(struct queue *queue)
{
	size_t first = queue->nr_sorted;

	while (first && queue->samples[first - 1].ns > queue->oldest_unsorted_ns)
		first--;
	sort_stretches(queue->samples + first, queue->spare, queue->nr_samples - first);
	queue->oldest_unsorted_ns = UINT64_MAX;
}

static bool is_before(const struct sorted_run *a, const struct sorted_run *b)
{
	return (COMPARE(a->buffer[a->next].ns, b->buffer[b->next].ns) ?:
			COMPARE(a->start, b->start)) < 0;
}

static void sift_down(struct queue *queue, size_t place)
{
	struct sorted_run **runs = queue->runs;

	for (size_t child; (child = 2 * place + 1) < queue->nr_runs; place = child) {
		struct sorted_run *run = runs[place];

		child += child + 1 < queue->nr_runs && is_before(runs[child + 1], runs[child]);
		if (!is_before(runs[child], run))
			break;
		runs[place] = runs[child];
		runs[child] = run;
	}
}

static int refill(const struct queue *queue, struct sorted_run *run)
{
	const size_t size = MIN(run->end - run->position, sizeof(run->buffer));

	run->next = 0;
	run->nr_buffered = size / sizeof(struct perf_sample);
	run->position += size;
	return temporary_read(queue->fd, run->buffer, size, run->position - size);
}

static int spill(struct queue *queue)
{
	const size_t size = queue->nr_samples * sizeof(struct perf_sample);
	struct sorted_run **added;
	struct sorted_run *run;
	int err;

	if (queue->fd < 0)
		queue->fd = temporary_open();
	if (queue->fd < 0)
		return queue->fd;
	run = calloc(1, sizeof(*run));
	added = run ? array_push(queue->runs, queue->nr_runs) : NULL;
	if (!added) {
		free(run);
		return fail_no_memory();
	}
	*added = run;
	run->start = run->position = queue->file_size;
	run->end = queue->file_size += size;

	sort(queue);
	queue->nr_samples = queue->nr_sorted = 0;
	err = temporary_write(queue->fd, queue->samples, size, run->start) ?: refill(queue, run);
	for (size_t place = queue->nr_runs / 2; place--;)
		sift_down(queue, place);
	return err;
}

int queue_commit(struct queue *queue, size_t count)
{
	for (; count; count--, queue->nr_samples++)
		queue->oldest_unsorted_ns = MIN(queue->oldest_unsorted_ns, queue_room(queue)->ns);
	return queue->nr_samples >= queue->capacity ? spill(queue) : 0;
}

static int advance_first_run(struct queue *queue)
{
	struct sorted_run *run = queue->runs[0];
	int err = 0;

	if (++run->next == run->nr_buffered && run->position < run->end) {
		err = refill(queue, run);
	} else if (run->next == run->nr_buffered) {
		/* Free the run's disk space. If this fails, closing the file frees it. */
		fallocate(queue->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)run->start,
			  (off_t)(run->end - run->start));
		queue->runs[0] = queue->runs[--queue->nr_runs];
		free(run);
	}
	sift_down(queue, 0);
	return err;
}

int queue_release(struct queue *queue, uint64_t limit_ns, sample_handler *handle, void *context)
{
	size_t next = 0;
	int err = 0;

	sort(queue);
	while (!err) {
		const struct sorted_run *run = queue->nr_runs ? queue->runs[0] : NULL;
		const struct perf_sample *spilled = run ? &run->buffer[run->next] : NULL;
		const struct perf_sample *held = next < queue->nr_samples ? &queue->samples[next] :
									    NULL;

		if (spilled && spilled->ns <= limit_ns && (!held || spilled->ns <= held->ns))
			err = handle(context, spilled) ?: advance_first_run(queue);
		else if (held && held->ns <= limit_ns)
			err = handle(context, &queue->samples[next++]);
		else
			break;
	}
	queue->nr_sorted = queue->nr_samples -= next;
	if (next)
		memmove(queue->samples, queue->samples + next,
			queue->nr_samples * sizeof(struct perf_sample));
	return err;
}
