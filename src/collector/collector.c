// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/collector.h"

#include <stdlib.h>
#include <sys/param.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/collector/drops.h"
#include "src/collector/path.h"
#include "src/collector/pending.h"
#include "src/collector/rows.h"
#include "src/collector/slow.h"
#include "src/host/host.h"

/* Soon enough to tell the user early if something is wrong. */
#define FIRST_SWEEP_NS (2 * NSEC_PER_SEC)
/* A 32-bit bucket takes half an hour to wrap at two million exits a second. */
#define SWEEP_PERIOD_NS (60 * NSEC_PER_SEC)
#define SAFE_UNREAD_NS (15 * SWEEP_PERIOD_NS)
/* Nothing wakes us for a slow exit. */
#define DRAIN_PERIOD_NS (100 * NSEC_PER_MSEC)

enum {
	/* How many rows ahead their first cache line is fetched, and then the rest. */
	FIRST_LINE_AHEAD = 8,
	REST_AHEAD = 2,
	/* Ended VMs must not fill the rows: sweep once new vCPUs may have taken a quarter. */
	ROWS_PER_NEW_VCPU = 4 * 16,
	/* More guest time than a rounding error. */
	SILENT_GUEST_TICKS = 2,
};

struct collector {
	struct plan plan;
	struct programs programs;
	struct ring_buffer *doorbell;
	struct roster roster;
	struct rows rows;
	const struct view_spec *spec; /* NULL to keep every row apart */
	struct slow_reader slow;
	/* These two go by the plan's events. */
	struct snapshot untaken[NR_EVENT_KINDS];
	uint64_t drops[NR_EVENT_KINDS][NR_DROP_CAUSES];
	uint64_t clock_offset_ns; /* from the programs' clock to our monotonic one */
	uint32_t bucket_step;	  /* 0 to keep every bucket apart */
	uint64_t started_ns;
	uint64_t swept_ns;
	uint64_t stopped_ns;
	uint64_t due_ns;
	uint64_t admitted_by_sweep;
	uint64_t guest_ticks_at_start;
	bool warned_of_silence;
	bool warned_of_hidden_vm;
	bool warned_of_missed_pause;
};

/* The ring only wakes us. It can overflow, so the news itself is in the "vcpus" map. */
static int discard_ring(void *context, void *data, size_t size)
{
	return 0;
}

int collector_new(const struct plan *plan, struct collector **result)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	int err;

	*result = collector;
	if (!collector)
		return fail_no_memory();
	collector->plan = *plan;
	err = programs_start(&collector->programs, plan);
	err = err ?: rows_start(&collector->rows, &collector->programs);
	if (err)
		return err;
	collector->doorbell = ring_buffer__new(bpf_map__fd(collector->programs.doorbell),
					       discard_ring, NULL, NULL);
	if (!collector->doorbell)
		return fail_errno("map the BPF ring buffer");
	collector->roster = (struct roster){
		.vcpus_map = collector->programs.vcpus,
		.shares_map = collector->programs.shares,
		.nr_taken_rows = &collector->programs.control->nr_taken_rows,
	};

	collector->clock_offset_ns = host_clock_offset_ns("monotonic");
	collector->slow = (struct slow_reader){
		.plan = &collector->plan,
		.programs = &collector->programs,
		.roster = &collector->roster,
		.clock_offset_ns = collector->clock_offset_ns,
	};
	err = collector->programs.slow_ring ? slow_reader_start(&collector->slow) : 0;
	if (err)
		return err;
	collector->started_ns = monotonic_ns();
	collector->swept_ns = collector->started_ns;
	collector->due_ns = collector->swept_ns + FIRST_SWEEP_NS;
	__atomic_store_n(&collector->programs.control->has_started, true, __ATOMIC_SEQ_CST);
	collector->guest_ticks_at_start = host_guest_ticks();
	return 0;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	for (size_t i = 0; i < collector->plan.nr_events; i++)
		snapshot_free(&collector->untaken[i]);
	slow_reader_free(&collector->slow);
	roster_free(&collector->roster);
	rows_free(&collector->rows);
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

uint64_t collector_left_out(const struct collector *collector)
{
	return collector->slow.nr_left_out;
}

static int read_row(const struct collector *collector, struct vm *vm, struct known_row *known,
		    struct snapshot *snapshots)
{
	const size_t place = plan_place_of(&collector->plan, known->key.id.kind);
	struct row row = { .vm = vm, .vcpu = known->key.vcpu_id };
	struct row_delta delta;
	int err;

	if (collector->spec && !view_reduce_row(collector->spec, &row))
		return 0;
	if (!known->has_reason)
		known->reason = plan_key_of(&collector->plan, vm, &known->key.id);
	known->has_reason = true;
	row.reason = known->reason;
	err = row_delta_take(&known->baseline, known->counters, &delta);
	row.stats = delta.stats;
	if (collector->bucket_step)
		row.stats.histogram.nr_bins = histogram_join(&delta.stats.histogram,
							     collector->bucket_step, delta.bins);
	if (!err && !stats_are_empty(&row.stats))
		err = snapshot_add_row(&snapshots[place], &row);
	return err;
}

static bool may_have_changed(const struct known_row *row)
{
	return row_may_have_changed(&row->baseline, row->counters);
}

/* The guests have pushed the rows out of the caches. Fetching ahead lets the misses overlap. */
static int read_rows_of_vm(const struct collector *collector, const struct known_vm *vm,
			   struct snapshot *snapshots)
{
	const struct known_row *end = vm->rows + vm->nr_rows;
	int err = 0;

	for (struct known_row *row = vm->rows; row < end && !err; row++) {
		if (end - row > FIRST_LINE_AHEAD)
			__builtin_prefetch(row[FIRST_LINE_AHEAD].counters);
		if (end - row > REST_AHEAD && may_have_changed(&row[REST_AHEAD]))
			row_delta_prefetch(&row[REST_AHEAD].baseline, row[REST_AHEAD].counters);
		if (may_have_changed(row))
			err = read_row(collector, vm->vm, row, snapshots);
	}
	return err;
}

/* The rows go straight to their sums, so that there is no second copy of them. */
static int read_rows(struct collector *collector, struct snapshot *snapshots)
{
	int err = rows_refresh(&collector->rows, &collector->roster);

	for (const struct known_vm *vm = collector->roster.vms; vm && !err; vm = vm->next)
		err = read_rows_of_vm(collector, vm, snapshots);
	return err;
}

static int remove_ended(struct collector *collector)
{
	int err;

	if (!roster_has_any_ended(&collector->roster))
		return 0;
	err = rows_remove_ended(&collector->rows, &collector->roster);
	if (!err)
		roster_remove_ended(&collector->roster);
	return err;
}

const struct plan *collector_plan(const struct collector *collector)
{
	return &collector->plan;
}

const struct programs *collector_programs(const struct collector *collector)
{
	return &collector->programs;
}

struct collector_fill collector_fill(const struct collector *collector)
{
	const struct rows *rows = &collector->rows;

	return (struct collector_fill){
		.rows = rows->nr_known[POOL_EXITS],
		.max_rows = rows->pool_sizes[POOL_EXITS],
		.keyed_rows = rows->nr_known[POOL_KEYED],
		.max_keyed_rows = rows->pool_sizes[POOL_KEYED],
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
	/* Ask again after reading the ticks, as a vCPU may have started in between. */
	if (!collector_has_seen_vcpus(collector) &&
	    host_guest_ticks() >= collector->guest_ticks_at_start + SILENT_GUEST_TICKS &&
	    !collector_has_seen_vcpus(collector))
		return SOURCE_SILENT;
	return SOURCE_WAITING;
}

static bool may_mistake_pause(const struct collector *collector, const struct standings *standings)
{
	const struct programs *programs = &collector->programs;

	for (size_t i = 0; programs->path->is_raw && i < standings->nr_items; i++)
		if (standing_is_stuck(&standings->items[i]))
			return programs_misses(programs, HOOK_LEAVE);
	return false;
}

static void warn_of_blind_spots(struct collector *collector, const struct snapshot *swept)
{
	if (swept->state == SOURCE_SILENT && !collector->warned_of_silence) {
		warning(SILENT_TRACEPOINTS);
		collector->warned_of_silence = true;
	}
	if (collector->roster.saw_hidden_vm && collector->plan.scope == SCOPE_ALL_BUT_LISTED &&
	    !collector->warned_of_hidden_vm) {
		warning("VMs outside this pid namespace are left out; to see them, run in the host's (docker run --pid=host)");
		collector->warned_of_hidden_vm = true;
	}
	if (!collector->warned_of_missed_pause && may_mistake_pause(collector, &swept->standings)) {
		warning("a vCPU that is shown as stuck may be paused: " PREEMPTED_PROGRAM);
		collector->warned_of_missed_pause = true;
	}
}

/* Adds to each event's snapshot all but its rows. */
static int close_snapshots(struct collector *collector, const struct snapshot *common,
			   struct snapshot *snapshots)
{
	const struct plan *plan = &collector->plan;
	int err = 0;

	for (size_t i = 0; i < plan->nr_events && !err; i++) {
		struct snapshot own = *common;

		own.event = plan->events[i];
		own.is_followed = i + 1 < plan->nr_events;
		own.standings = (struct standings){};
		err = standings_extend(&own.standings, &common->standings);
		err = err   ?:
			      drops_read(&collector->programs, own.event, collector->drops[i],
					 own.drops);
		err = snapshot_merge(&snapshots[i], &own) ?: err;
	}
	return err;
}

/* Moves what is new in the kernel to @snapshots, and clears out what has ended. */
static int sweep(struct collector *collector, struct snapshot *snapshots)
{
	const struct programs *programs = &collector->programs;
	const uint64_t now_ns = collector->stopped_ns ?: monotonic_ns();
	struct snapshot swept = {
		.end_realtime_ns = clock_ns(CLOCK_REALTIME),
		.duration_ns = now_ns - collector->swept_ns,
	};
	const struct pending_reader pending = {
		.programs = programs,
		.exits = collector->plan.exits,
		.roster = &collector->roster,
		.now_ns = now_ns - collector->clock_offset_ns,
		.duration_ns = swept.duration_ns,
	};
	int err = roster_refresh(&collector->roster);

	if (err)
		return err;
	roster_mark_ended(&collector->roster);
	err = pending_read(&pending, &swept.standings) ?: slow_reader_drain(&collector->slow);
	err = err   ?:
		      notes_settle(&collector->slow.notes, &collector->roster, &collector->plan,
				   collector->spec, snapshots);
	err = err ?: read_rows(collector, snapshots);
	swept.state = current_state(collector);
	err = err ?: close_snapshots(collector, &swept, snapshots);
	warn_of_blind_spots(collector, &swept);
	standings_free(&swept.standings);
	err = err ?: remove_ended(collector);
	if (err)
		return err;

	if (swept.duration_ns > SAFE_UNREAD_NS)
		warning("the rows went unread for %s, so a count beyond 4 billion in one bucket is too low; do not stop this process or block its output for so long",
			duration_format(swept.duration_ns).text);
	collector->swept_ns = now_ns;
	collector->due_ns = now_ns + SWEEP_PERIOD_NS;
	collector->admitted_by_sweep = collector->roster.nr_admitted;
	return 0;
}

int collector_fd(const struct collector *collector)
{
	return ring_buffer__epoll_fd(collector->doorbell);
}

uint64_t collector_due_ns(const struct collector *collector)
{
	return MIN(collector->due_ns,
		   collector->slow.ring ? monotonic_ns() + DRAIN_PERIOD_NS : NEVER);
}

static bool may_be_filling_up(const struct collector *collector)
{
	const uint64_t newcomers = collector->roster.nr_admitted - collector->admitted_by_sweep;

	return newcomers * ROWS_PER_NEW_VCPU >= plan_max_rows(&collector->plan);
}

int collector_tend(struct collector *collector)
{
	int err = 0;

	if (ring_buffer__consume(collector->doorbell) > 0)
		err = roster_refresh(&collector->roster);
	err = err ?: slow_reader_drain(&collector->slow);
	if (!err && (monotonic_ns() >= collector->due_ns || may_be_filling_up(collector)))
		err = sweep(collector, collector->untaken);
	return err;
}

int collector_take(struct collector *collector, struct snapshot *snapshots)
{
	int err = 0;

	/* An empty snapshot has no event, and the sweep that follows sets it again. */
	for (size_t i = 0; i < collector->plan.nr_events && !err; i++)
		err = snapshot_merge(&snapshots[i], &collector->untaken[i]);
	return err ?: sweep(collector, snapshots);
}

void collector_stop(struct collector *collector)
{
	/* First, as detaching stops the count at once and then waits for the other CPUs. */
	collector->stopped_ns = monotonic_ns();
	programs_stop(&collector->programs);
}
