// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/collector.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/collector/batch.h"
#include "src/collector/drops.h"
#include "src/collector/roster.h"
#include "src/host/host.h"

/* Soon enough to tell the user early if something is wrong. */
#define FIRST_SWEEP_NS (2 * NSEC_PER_SEC)
/* A 32-bit bucket takes half an hour to wrap at two million exits a second. */
#define SWEEP_PERIOD_NS (60 * NSEC_PER_SEC)
#define SAFE_UNREAD_NS (15 * SWEEP_PERIOD_NS)

enum {
	ROWS_PER_BATCH = 128,
	/* Ended VMs must not fill the rows: sweep once new vCPUs may have taken a quarter. */
	ROWS_PER_NEW_VCPU = 4 * 16,
	/* More guest time than a rounding error. */
	SILENT_GUEST_TICKS = 2,
};

struct collector {
	struct programs_config config;
	struct programs programs;
	struct ring_buffer *doorbell;
	struct roster roster;
	const struct view_spec *spec; /* NULL to keep every row apart */
	struct snapshot pending;      /* swept, and not yet taken */
	uint64_t drops[NR_DROP_CAUSES];
	uint32_t bucket_step; /* 0 to keep every bucket apart */
	uint64_t started_ns;
	uint64_t swept_ns;
	uint64_t stopped_ns;
	uint64_t due_ns;
	uint64_t admitted_by_sweep;
	uint64_t guest_ticks_at_start;
	bool warned_of_silence;
	bool warned_of_hidden_vm;
	struct row_key keys[ROWS_PER_BATCH];
	struct tally tallies[ROWS_PER_BATCH];
};

/* The ring only wakes us. It can overflow, so the news itself is in the "vcpus" map. */
static int discard_ring(void *context, void *data, size_t size)
{
	return 0;
}

/* Returns the epoch that has ended. */
static uint64_t advance_epoch(const struct collector *collector)
{
	__u64 *stamp = &collector->programs.control->epoch_stamp;

	return __atomic_fetch_add(stamp, EPOCH_STAMPS, __ATOMIC_SEQ_CST) / EPOCH_STAMPS;
}

int collector_new(const struct programs_config *config, struct collector **result)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	int err;

	*result = collector;
	if (!collector)
		return fail_no_memory();
	collector->config = *config;
	err = programs_start(&collector->programs, config);
	if (err)
		return err;
	collector->doorbell = ring_buffer__new(bpf_map__fd(collector->programs.doorbell),
					       discard_ring, NULL, NULL);
	if (!collector->doorbell)
		return fail_errno("map the BPF ring buffer");
	collector->roster.vcpus_map = collector->programs.vcpus;
	collector->roster.rows_map = collector->programs.rows;

	collector->started_ns = monotonic_ns();
	collector->swept_ns = collector->started_ns;
	collector->due_ns = collector->swept_ns + FIRST_SWEEP_NS;
	advance_epoch(collector);
	collector->guest_ticks_at_start = host_guest_ticks();
	return 0;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	snapshot_free(&collector->pending);
	roster_free(&collector->roster);
	ring_buffer__free(collector->doorbell);
	programs_free(&collector->programs);
	free(collector);
}

void collector_reduce_to(struct collector *collector, const struct view_spec *spec)
{
	collector->spec = spec;
}

void collector_join_buckets(struct collector *collector, uint32_t step)
{
	collector->bucket_step = step;
}

static int read_row(const struct collector *collector, struct known_row *known,
		    const struct tally *tally, uint64_t epoch, struct snapshot *snapshot)
{
	struct row row = {
		.vm = known->vm,
		.vcpu = known->vcpu_id,
		.reason = reason_canonical(collector->config.event, known->key.reason),
	};
	struct news news;
	int err;

	if (collector->spec && !view_reduce_row(collector->spec, &row))
		return 0;
	err = bookmark_catch_up(&known->seen, tally, epoch, &news);
	row.stats = news.stats;
	if (collector->bucket_step)
		row.stats.histogram.nr_bins = histogram_join(&news.stats.histogram,
							     collector->bucket_step, news.bins);
	if (!err && (row.stats.samples || row.stats.total_ns || row.stats.squares))
		err = snapshot_add_row(snapshot, &row);
	return err;
}

static int read_batch(struct collector *collector, size_t count, uint64_t epoch,
		      struct snapshot *snapshot)
{
	struct known_row *known[ROWS_PER_BATCH];
	int err = roster_find_rows(&collector->roster, collector->keys, count, known);

	/* A vCPU that came during this sweep is not known. The next sweep will read it whole. */
	for (size_t i = 0; i < count && !err; i++)
		if (known[i])
			err = read_row(collector, known[i], &collector->tallies[i], epoch,
				       snapshot);
	return err;
}

static int read_rows(struct collector *collector, uint64_t epoch, struct snapshot *snapshot)
{
	struct batch batch = {
		.map = collector->programs.rows,
		.keys = collector->keys,
		.values = collector->tallies,
		.capacity = ROWS_PER_BATCH,
	};
	int count = 0;
	int err = 0;

	while (!err && (count = batch_next(&batch)) > 0)
		err = read_batch(collector, (size_t)count, epoch, snapshot);
	return err ?: count;
}

const struct programs *collector_programs(const struct collector *collector)
{
	return &collector->programs;
}

struct collector_fill collector_fill(const struct collector *collector)
{
	return (struct collector_fill){
		.rows = collector->roster.nr_rows,
		.max_rows = bpf_map__max_entries(collector->programs.rows),
		.vcpus = collector->roster.nr_vcpus,
		.max_vcpus = bpf_map__max_entries(collector->programs.vcpus),
	};
}

uint64_t collector_started_ns(const struct collector *collector)
{
	return collector->started_ns;
}

bool collector_has_seen_vcpus(const struct collector *collector)
{
	return __atomic_load_n(&collector->programs.control->has_seen_vcpu, __ATOMIC_SEQ_CST);
}

static enum source_state current_state(const struct collector *collector)
{
	if (collector->roster.nr_admitted)
		return SOURCE_COUNTING;
	/* A guest can run without any event but exits. */
	if (strcmp(collector->config.event->name, VMEXIT_NAME) != 0)
		return SOURCE_WAITING;
	/* Ask again after reading the ticks, as a vCPU may have started in between. */
	if (!collector_has_seen_vcpus(collector) &&
	    host_guest_ticks() >= collector->guest_ticks_at_start + SILENT_GUEST_TICKS &&
	    !collector_has_seen_vcpus(collector))
		return SOURCE_SILENT;
	return SOURCE_WAITING;
}

static void warn_of_blind_spots(struct collector *collector, enum source_state state)
{
	if (state == SOURCE_SILENT && !collector->warned_of_silence) {
		warning(SILENT_TRACEPOINTS);
		collector->warned_of_silence = true;
	}
	if (collector->roster.saw_hidden_vm && collector->config.scope == SCOPE_ALL_BUT_LISTED &&
	    !collector->warned_of_hidden_vm) {
		warning("VMs outside this pid namespace are left out; to see them, run in the host's (docker run --pid=host)");
		collector->warned_of_hidden_vm = true;
	}
}

/* Moves what is new in the kernel to @snapshot, and clears out what has ended. */
static int sweep(struct collector *collector, struct snapshot *snapshot)
{
	const uint64_t now_ns = collector->stopped_ns ?: monotonic_ns();
	const uint64_t epoch = advance_epoch(collector);
	struct snapshot swept = {
		.event = collector->config.event,
		.end_realtime_ns = clock_ns(CLOCK_REALTIME),
		.duration_ns = now_ns - collector->swept_ns,
	};
	int err = roster_refresh(&collector->roster);

	if (err)
		return err;
	roster_mark_ended(&collector->roster);
	/* The rows go straight to their sums, so that there is no second copy of them. */
	err = read_rows(collector, epoch, snapshot);
	err = err ?: drops_read(&collector->programs, collector->drops, swept.drops);
	if (err)
		return err;
	roster_remove_ended(&collector->roster);

	swept.state = current_state(collector);
	warn_of_blind_spots(collector, swept.state);
	if (swept.duration_ns > SAFE_UNREAD_NS)
		warning("the rows went unread for %s, so a count beyond 4 billion in one bucket is too low; do not stop this process or block its output for so long",
			duration_format(swept.duration_ns).text);
	collector->swept_ns = now_ns;
	collector->due_ns = now_ns + SWEEP_PERIOD_NS;
	collector->admitted_by_sweep = collector->roster.nr_admitted;
	return snapshot_merge(snapshot, &swept);
}

int collector_fd(const struct collector *collector)
{
	return ring_buffer__epoll_fd(collector->doorbell);
}

uint64_t collector_due_ns(const struct collector *collector)
{
	return collector->due_ns;
}

int collector_tend(struct collector *collector)
{
	uint64_t newcomers;
	int err = 0;

	if (ring_buffer__consume(collector->doorbell) > 0)
		err = roster_refresh(&collector->roster);
	newcomers = collector->roster.nr_admitted - collector->admitted_by_sweep;
	if (!err &&
	    (monotonic_ns() >= collector->due_ns ||
	     newcomers * ROWS_PER_NEW_VCPU >= bpf_map__max_entries(collector->programs.rows)))
		err = sweep(collector, &collector->pending);
	return err;
}

int collector_take(struct collector *collector, struct snapshot *snapshot)
{
	/* An empty snapshot has no event, and the sweep that follows sets it again. */
	return snapshot_merge(snapshot, &collector->pending) ?: sweep(collector, snapshot);
}

void collector_stop(struct collector *collector)
{
	/* First, as detaching stops the count at once and then waits for the other CPUs. */
	collector->stopped_ns = monotonic_ns();
	programs_stop(&collector->programs);
}
