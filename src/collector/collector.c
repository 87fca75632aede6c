// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/collector.h"

#include <bpf/libbpf.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/collector/extended.h"
#include "src/collector/maps.h"
#include "src/collector/priority.h"
#include "src/host/host.h"

/* The maps are read this soon even if no report is due, to warn early if something is wrong. */
#define FIRST_READ_NS (2 * NSEC_PER_SEC)
/* Then this often at least. A 32-bit bucket wraps in half an hour at two million exits a second. */
#define READ_PERIOD_NS (60 * NSEC_PER_SEC)
#define SAFE_UNREAD_NS (15 * READ_PERIOD_NS)
/* A new vCPU at the address of an ended one overwrites that one's budget and statistics. */
#define BUDGET_READ_PERIOD_NS NSEC_PER_SEC
/* The extended programs do not wake us for what they put in their ring buffer, so we poll it. */
#define RING_PERIOD_NS (100 * NSEC_PER_MSEC)

enum {
	TYPICAL_ROWS_PER_VCPU = 16,
	/* Keys come and go, so a long report needs a limit too. Further keys go to KEY_OTHER. */
	MIN_SUMMED_ROWS = 1 << 18,
	/* This much guest time in /proc/stat is more than a rounding error. */
	SILENT_GUEST_TICKS = 2,
	/* A search for vCPUs passes every open file, so it may take only this part of our time. */
	SEARCH_TIME_DIVISOR = 100,
};

struct collector {
	struct plan plan;
	struct programs programs;
	struct ring_buffer *new_vcpus;
	struct vcpu_table vcpus;
	struct rows rows;
	struct ring_reader *ring; /* NULL unless the extended programs have a ring buffer */

	struct interval unreported; /* what was read from the maps since the last collector_read() */
	struct drops drops;

	uint64_t clock_offset_ns; /* from the programs' clock to our monotonic one */
	uint64_t started_ns;
	uint64_t read_ns; /* when the maps were last read */
	uint64_t stopped_ns;
	uint64_t due_ns;
	uint64_t search_due_ns; /* when to look for new vCPUs again, if no program sees them */
	uint64_t nr_registered_at_read;
	uint64_t guest_ticks_at_start;

	bool warned_of_silence;
	bool warned_of_hidden_vm;
	bool warned_of_missed_pause;
	bool warned_of_unfiltered_keys;
};

/* The ring buffer "new_vcpus" only wakes us. It can overflow, so we read the map "vcpus" instead. */
static int ignore_record(void *context, void *data, size_t size)
{
	return 0;
}

static uint64_t read_period_ns(const struct plan *plan)
{
	return plan->needs_breakdown || plan->counters ? BUDGET_READ_PERIOD_NS : READ_PERIOD_NS;
}

static struct status_reader status_reader_at(struct collector *collector, uint64_t now_ns)
{
	return (struct status_reader){
		.programs = &collector->programs,
		.exits = collector->plan.exits,
		.vcpus = &collector->vcpus,
		.now_ns = now_ns - collector->clock_offset_ns,
		.duration_ns = now_ns - collector->read_ns,
		.has_budget = collector->plan.needs_breakdown,
	};
}

static int find_vcpus(struct collector *collector)
{
	const struct programs *programs = &collector->programs;
	const uint64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int err = 0;

	if (programs->mode->find_vcpus)
		err = programs->mode->find_vcpus(programs, &collector->plan, &collector->vcpus);
	collector->search_due_ns = monotonic_ns() +
				   SEARCH_TIME_DIVISOR *
					   (clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
	return err;
}

/* Reads the state in which each quiet vCPU begins, as it may have left that by the first report. */
static void start_quiet_vcpus(struct collector *collector)
{
	const struct status_reader reader = status_reader_at(collector, collector->started_ns);

	for (size_t i = 0; i < collector->vcpus.nr_vcpus; i++) {
		struct known_vcpu *vcpu = &collector->vcpus.vcpus[i];

		vcpu->totals.read_ns = reader.now_ns;
		vcpu_read(&reader, vcpu);
	}
}

static int start_counters(struct collector *collector)
{
	struct plan *plan = &collector->plan;
	const int err = plan->counters->start(plan->counters, plan, &collector->programs,
					      &collector->vcpus);

	if (!err || !plan->can_do_without_counters)
		return err;
	notice("going on without KVM's counters");
	plan->counters = NULL;
	return 0;
}

int collector_load(const struct plan *plan, struct collector **result)
{
	struct collector *collector = calloc(1, sizeof(*collector));
	struct programs *programs;
	int err;

	*result = collector;
	if (!collector)
		return fail_no_memory();
	collector->plan = *plan;
	programs = &collector->programs;
	plan = &collector->plan;
	err = programs_start(programs, &collector->plan) ?: rows_start(&collector->rows, programs);
	if (err)
		return err;
	if (programs_have_classic(programs) && host_may_preempt())
		priority_enable();
	collector->vcpus.map = programs->vcpus;
	if (programs->free_rows[POOL_KEYED] && plan->view)
		collector->vcpus.selection = &plan->view->selection;
	collector->new_vcpus = ring_buffer__new(bpf_map__fd(programs->new_vcpus), ignore_record,
						NULL, NULL);
	if (!collector->new_vcpus)
		return fail_errno("map the BPF ring buffer");
	if (programs->extended)
		err = ring_reader_new(&collector->plan, programs, &collector->vcpus,
				      &collector->ring);
	collector->clock_offset_ns = host_clock_offset_ns("monotonic");
	return err;
}

int collector_start(struct collector *collector, const struct collector *replaced)
{
	const struct programs *programs = &collector->programs;
	const struct plan *plan = &collector->plan;
	int err = replaced ? vcpu_table_take_vms(&collector->vcpus, &replaced->vcpus) : 0;

	err = err ?: find_vcpus(collector);
	if (!err && plan->counters)
		err = start_counters(collector);
	if (err)
		return err;

	collector->started_ns = monotonic_ns();
	collector->read_ns = collector->started_ns;
	collector->due_ns = collector->started_ns + MIN(FIRST_READ_NS, read_period_ns(plan));
	programs->control->started_ns = collector->started_ns - collector->clock_offset_ns;
	__atomic_store_n(&programs->control->has_started, true, __ATOMIC_SEQ_CST);
	collector->guest_ticks_at_start = host_guest_ticks();
	start_quiet_vcpus(collector);
	return 0;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	interval_free(&collector->unreported);
	ring_reader_free(collector->ring);
	vcpu_table_free(&collector->vcpus);
	rows_free(&collector->rows);
	ring_buffer__free(collector->new_vcpus);
	programs_free(&collector->programs);
	free(collector);
}

bool collector_has_seen_vcpus(const struct collector *collector)
{
	return __atomic_load_n(&collector->programs.control->has_seen_vcpu, __ATOMIC_SEQ_CST);
}

static enum source_state current_state(const struct collector *collector)
{
	if (collector->vcpus.nr_registered)
		return SOURCE_COUNTING;
	/* Ask again after reading the guest time, as a vCPU may have started in between. */
	if (!plan_attaches_nothing(&collector->plan) && !collector_has_seen_vcpus(collector) &&
	    host_guest_ticks() >= collector->guest_ticks_at_start + SILENT_GUEST_TICKS &&
	    !collector_has_seen_vcpus(collector))
		return SOURCE_SILENT;
	for (const struct known_vm *vm = collector->vcpus.vms; vm; vm = vm->next)
		if (vm->reading.has_thread)
			return SOURCE_COUNTING;
	return SOURCE_WAITING;
}

/* A paused vCPU looks stuck if the kernel skipped the program that sees KVM_RUN return. */
static bool may_have_missed_pause(const struct collector *collector,
				  const struct vcpu_statuses *statuses)
{
	const struct programs *programs = &collector->programs;

	for (size_t i = 0; programs->mode->is_raw && i < statuses->nr_items; i++)
		if (status_is_stuck(&statuses->items[i]))
			return programs_misses(programs, HOOK_USERSPACE_EXIT);
	return false;
}

/* --reason hides the row for KEY_OTHER, which may have some of what it asks for. */
static bool hides_other_keys(const struct plan *plan, const struct snapshot *snapshot)
{
	if (!plan->view || selection_has_reason(&plan->view->selection, snapshot->event, KEY_OTHER))
		return false;
	for (size_t i = 0; snapshot->event->kind != EVENT_VMEXIT && i < snapshot->nr_rows; i++)
		if (snapshot->rows[i].reason == KEY_OTHER)
			return true;
	return false;
}

static void warn_of_blind_spots(struct collector *collector, const struct interval *interval)
{
	if (interval->state == SOURCE_SILENT && !collector->warned_of_silence) {
		warning(SILENT_TRACEPOINTS);
		collector->warned_of_silence = true;
	}
	if (collector->vcpus.saw_hidden_vm && collector->plan.scope == SCOPE_ALL_BUT_LISTED &&
	    !collector->warned_of_hidden_vm) {
		warning("VMs outside this pid namespace are left out; to see them, run in the host's (docker run --pid=host)");
		collector->warned_of_hidden_vm = true;
	}
	if (!collector->warned_of_missed_pause &&
	    may_have_missed_pause(collector, &interval->statuses)) {
		warning("a vCPU that is shown as stuck may be paused: " PREEMPTED_PROGRAM);
		collector->warned_of_missed_pause = true;
	}
	for (size_t i = 0; i < interval->nr_events && !collector->warned_of_unfiltered_keys; i++) {
		if (!hides_other_keys(&collector->plan, &interval->snapshots[i]))
			continue;
		warning("some keys of the event %s found no row, so the counts of those in --reason may be too low; raise --max-rows",
			interval->snapshots[i].event->name);
		collector->warned_of_unfiltered_keys = true;
	}
}

static int read_statuses(struct collector *collector, uint64_t now_ns, struct interval *interval)
{
	const struct status_reader reader = status_reader_at(collector, now_ns);
	struct vcpu_statuses statuses = {};
	const int err = statuses_read(&reader, &statuses) ?:
				statuses_extend(&interval->statuses, &statuses, NULL);

	statuses_free(&statuses);
	return err;
}

static int read_counters(const struct collector *collector, struct interval *interval)
{
	struct counter_source *source = collector->plan.counters;
	struct counters counters = {};
	const int err = source->read(source, &counters) ?:
				counters_extend(&interval->counters, &counters, NULL);

	counters_free(&counters);
	return err;
}

static int read_counts(struct collector *collector, uint64_t now_ns, struct interval *interval)
{
	const struct programs *programs = &collector->programs;
	int err = 0;

	for (size_t i = 0; i < interval->nr_events; i++)
		if (interval->snapshots[i].event->kind != EVENT_VMEXIT)
			interval->snapshots[i].max_rows = MAX(MIN_SUMMED_ROWS,
							      2 * programs->nr_counters);
	if (collector->ring)
		err = ring_reader_drain(collector->ring) ?:
			      ring_reader_flush(collector->ring, interval);
	err = err ?: with_priority(rows_refresh(&collector->rows, &collector->vcpus));
	err = err ?: rows_read(&collector->plan, &collector->vcpus, now_ns, interval);
	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = with_priority(
			drops_read(&collector->drops, programs, &interval->snapshots[i]));
	return err;
}

static int free_rows(struct collector *collector, uint64_t now_ns)
{
	const bool has_keys = collector->programs.free_rows[POOL_KEYED];
	int err = has_keys ? quotas_retire_idle_rows(&collector->rows, &collector->vcpus, now_ns) :
			     0;

	if (err || !(collector->rows.nr_retired || vcpu_table_has_any_ended(&collector->vcpus)))
		return err;
	err = rows_remove_ended(&collector->rows, &collector->vcpus, now_ns);
	if (err)
		return err;
	vcpu_table_remove_ended(&collector->vcpus);
	if (has_keys)
		quotas_return_of_ended(&collector->programs, &collector->vcpus);
	vcpu_table_remove_empty_vms(&collector->vcpus);
	return 0;
}

/*
 * Adds what is new in the maps to the unreported interval. vCPUs that have ended are marked before
 * their rows are read, and removed after, so that none of their exits is lost.
 */
static int read_maps(struct collector *collector)
{
	const uint64_t now_ns = collector->stopped_ns ?: monotonic_ns();
	const uint64_t duration_ns = now_ns - collector->read_ns;
	struct interval *interval = &collector->unreported;
	int err;

	interval->end_ns = clock_ns(CLOCK_REALTIME);
	interval->duration_ns += duration_ns;
	interval->start_ns = interval->end_ns - interval->duration_ns;
	for (size_t i = 0; i < collector->plan.nr_events; i++)
		interval_snapshot_of(interval, collector->plan.events[i]);

	err = vcpu_table_refresh(&collector->vcpus);
	if (!err && plan_attaches_nothing(&collector->plan) && now_ns >= collector->search_due_ns)
		err = find_vcpus(collector);
	if (err)
		return err;
	vcpu_table_mark_ended(&collector->vcpus);
	err = read_statuses(collector, now_ns, interval);
	err = err ?: read_counts(collector, now_ns, interval);
	if (!err && collector->plan.counters)
		err = read_counters(collector, interval);
	err = err ?: with_priority(free_rows(collector, now_ns));
	if (err)
		return err;

	interval->state = current_state(collector);
	warn_of_blind_spots(collector, interval);
	if (duration_ns > SAFE_UNREAD_NS)
		warning("the rows went unread for %s, so a count beyond 4 billion in one bucket is too low; do not stop this process or block its output for so long",
			duration_format(duration_ns).text);
	collector->read_ns = now_ns;
	collector->due_ns = now_ns + read_period_ns(&collector->plan);
	collector->nr_registered_at_read = collector->vcpus.nr_registered;
	return 0;
}

int collector_read(struct collector *collector, struct interval *interval)
{
	return read_maps(collector) ?: interval_merge(interval, &collector->unreported);
}

int collector_fd(const struct collector *collector)
{
	return ring_buffer__epoll_fd(collector->new_vcpus);
}

uint64_t collector_due_ns(const struct collector *collector)
{
	return MIN(collector->due_ns, collector->ring ? monotonic_ns() + RING_PERIOD_NS : NEVER);
}

/*
 * Whether the vCPUs that are new since the last read may have taken a quarter of the rows. A read
 * is then due, as it frees the rows of the vCPUs that have ended.
 */
static bool rows_may_be_filling_up(const struct collector *collector)
{
	const uint64_t nr_new = collector->vcpus.nr_registered - collector->nr_registered_at_read;

	return 4 * nr_new * TYPICAL_ROWS_PER_VCPU >= plan_max_rows(&collector->plan);
}

int collector_poll(struct collector *collector)
{
	int err = 0;

	if (ring_buffer__consume(collector->new_vcpus) > 0)
		err = vcpu_table_refresh(&collector->vcpus);
	if (!err && collector->ring)
		err = ring_reader_drain(collector->ring);
	if (!err && (monotonic_ns() >= collector->due_ns || rows_may_be_filling_up(collector)))
		err = read_maps(collector);
	return err;
}

void collector_stop(struct collector *collector)
{
	/* Read the clock first: detaching stops the count at once, but is slow to return. */
	collector->stopped_ns = monotonic_ns();
	programs_stop(&collector->programs);
}

const struct plan *collector_plan(const struct collector *collector)
{
	return &collector->plan;
}

const struct programs *collector_programs(const struct collector *collector)
{
	return &collector->programs;
}

uint64_t collector_started_ns(const struct collector *collector)
{
	return collector->started_ns;
}

uint64_t collector_left_out(const struct collector *collector)
{
	return collector->ring ? ring_reader_left_out(collector->ring) : 0;
}

struct collector_fill collector_fill(const struct collector *collector)
{
	const struct rows *rows = &collector->rows;

	return (struct collector_fill){
		.rows = rows->nr_known[POOL_EXITS],
		.max_rows = rows->pool_sizes[POOL_EXITS],
		.keyed_rows = rows->nr_known[POOL_KEYED],
		.max_keyed_rows = rows->pool_sizes[POOL_KEYED],
		.vcpus = collector->vcpus.nr_vcpus,
		.max_vcpus = MAX_VCPUS,
	};
}
