// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/check/cost.h"

#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/macros.h"
#include "src/collector/collector.h"
#include "src/host/process.h"

/* A run lasts this long, unless that would be too few batches or too many. */
#define RUN_NS (200 * NSEC_PER_MSEC)

enum {
	MIN_BATCHES = 9,
	MAX_BATCHES = 512,
};

struct timed_run {
	uint64_t nr_exits;
	double exit_ns;
};

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

/* Sorts @times_ns. */
static double median_of(double *times_ns, size_t count)
{
	array_sort(times_ns, count, compare_times);
	return times_ns[count / 2];
}

/* The median leaves out the batches that had the guest's first faults, or lost the CPU. */
static int time_batches(const struct guest *guest, struct timed_run *run)
{
	const uint64_t end_ns = monotonic_ns() + RUN_NS;
	double exit_ns[MAX_BATCHES];
	size_t count = 0;

	while (count < MIN_BATCHES || (count < MAX_BATCHES && monotonic_ns() < end_ns)) {
		const uint64_t start_ns = monotonic_ns();
		const int err = guest_run_batch(guest);

		if (err)
			return err;
		exit_ns[count++] = (double)(monotonic_ns() - start_ns) / EXITS_PER_BATCH;
	}
	*run = (struct timed_run){ count * EXITS_PER_BATCH, median_of(exit_ns, count) };
	return 0;
}

/* Each run has a new VM, so that no exit is pending as the programs come and go. */
static int run_guest(struct timed_run *run)
{
	struct guest guest;
	const int err = guest_start(&guest) ?: time_batches(&guest, run);

	guest_free(&guest);
	return err;
}

static uint64_t samples_of_guest(const struct snapshot *snapshot)
{
	const struct reason_name *reason = reason_find(snapshot->event, guest_arch.reason);
	uint64_t samples = 0;

	for (size_t i = 0; reason && i < snapshot->nr_rows; i++)
		if (snapshot->rows[i].reason == reason->code)
			samples += snapshot->rows[i].stats.samples;
	return samples;
}

static int run_guest_attached(const struct plan *plan, struct timed_run *run, struct cost *cost)
{
	struct interval interval = {};
	struct collector *collector;
	int err = collector_new(plan, &collector);

	err = err ?: run_guest(run);
	err = err ?: collector_read(collector, &interval);
	if (!err) {
		cost->nr_exits += run->nr_exits;
		cost->nr_counted += samples_of_guest(interval.snapshots);
	}
	interval_free(&interval);
	collector_free(collector);
	return err;
}

/* An attached run is compared with the bare runs before and after it, which cancels a drift. */
int cost_measure(struct plan plan, struct cost *cost)
{
	double added_ns[NR_COST_ROUNDS];
	double bare_ns[NR_COST_ROUNDS];
	struct timed_run before = {};
	struct process self;
	int err = process_find(getpid(), &self) ?: run_guest(&before);

	if (err)
		return err;
	plan.scope = SCOPE_LISTED;
	plan.listed = &self.id;
	plan.nr_listed = 1;
	*cost = (struct cost){};
	for (size_t round = 0; round < NR_COST_ROUNDS; round++) {
		struct timed_run attached = {};
		struct timed_run after = {};

		err = run_guest_attached(&plan, &attached, cost) ?: run_guest(&after);
		if (err)
			return err;
		bare_ns[round] = (before.exit_ns + after.exit_ns) / 2;
		added_ns[round] = attached.exit_ns - bare_ns[round];
		before = after;
	}
	cost->bare_ns = median_of(bare_ns, NR_COST_ROUNDS);
	cost->added_ns = median_of(added_ns, NR_COST_ROUNDS);
	cost->least_added_ns = added_ns[0];
	cost->most_added_ns = added_ns[NR_COST_ROUNDS - 1];
	return 0;
}
