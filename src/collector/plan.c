// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/plan.h"

#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/collector/path.h"
#include "src/host/host.h"

enum {
	MIN_DEFAULT_ROWS = 4096,
	DEFAULT_ROWS_PER_CPU = 128,
	MAX_SHARING_VMS = 4096,
	MAX_MUTED_ROWS = 16384,
	MIN_CODE_ROWS = 16384,
	MIN_RING_SIZE = 4 << 20,
	RING_SIZE_PER_ROW = 256,

	SITED_EVENTS = 1 << EVENT_CODE | 1 << EVENT_CYCLES,
};

struct plan plan_for_exits(const struct backend *backend)
{
	const struct event *exits = backend->events[0];

	return (struct plan){
		.backend = backend, .exits = exits, .events = { exits }, .nr_events = 1
	};
}

size_t plan_place_of(const struct plan *plan, enum event_kind kind)
{
	size_t place = 0;

	while (place < plan->nr_events - 1 && plan->events[place]->kind != kind)
		place++;
	return place;
}

uint64_t plan_key_of(const struct plan *plan, const struct vm *vm, const struct row_id *key)
{
	const struct event *event = plan->events[plan_place_of(plan, key->kind)];

	if (key->kind >= FIRST_DECODED_EVENT)
		return plan->namer->name_key(plan->namer, event, vm, key);
	return reason_canonical(event, key->key);
}

static uint32_t kinds_of(const struct plan *plan)
{
	uint32_t kinds = 0;

	for (size_t i = 0; i < plan->nr_events; i++)
		kinds |= 1U << plan->events[i]->kind;
	return kinds;
}

static bool has_breakdown(const struct plan *plan, const struct attach_path *path)
{
	return plan->needs_breakdown || (plan->slow.is_on && !plan->slow.counts_too &&
					 path->is_raw && host_counts_cpu_waits());
}

static const struct event *event_that_needs_raw(const struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_events; i++)
		for (enum hook hook = 0; hook < NR_HOOKS; hook++)
			if (plan->events[i]->hooks[hook].needs_raw)
				return plan->events[i];
	return NULL;
}

struct finding plan_examine(const struct plan *plan, const struct attach_path *path)
{
	const bool shares_threads = plan->backend->own_thread_hwcap2 & ~getauxval(AT_HWCAP2);
	const bool follows_threads = plan->needs_breakdown || plan->slow.is_on ||
				     kinds_of(plan) &
					     (1 << EVENT_IRQ | 1 << EVENT_FAULT | SITED_EVENTS);
	const struct event *event = event_that_needs_raw(plan);

	if (shares_threads && !path->is_raw)
		return unmet(
			"on this CPU one thread runs the vCPUs of several VMs, which trace records cannot tell apart; boot a kernel with BTF for its modules");
	if (shares_threads && follows_threads)
		return unmet(
			"on this CPU one thread runs the vCPUs of several VMs, so there is no --breakdown, 'trace', 'profile', or event irq or fault; leave those out");
	if (plan->needs_breakdown && !path->is_raw)
		return unmet(
			"--breakdown and --stacks read the scheduler's state, which takes raw tracepoints; leave them out, or see what 'kvmstat-bpf check' says of those");
	if (plan->needs_breakdown && !host_counts_cpu_waits())
		return unmet(
			"this kernel does not count the wait for a CPU, which --breakdown and --stacks need; boot one built with CONFIG_SCHEDSTATS=y");
	if (event && !path->is_raw)
		return unmet(
			"no trace record has the keys of the event %s, so it takes raw tracepoints; leave it out, or see what 'kvmstat-bpf check' says of those",
			event->name);
	return MET;
}

uint32_t plan_max_rows(const struct plan *plan)
{
	const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	const long least = kinds_of(plan) & 1 << EVENT_CODE ? MIN_CODE_ROWS : MIN_DEFAULT_ROWS;

	return plan->max_rows ?: (uint32_t)MAX(least, cpus * DEFAULT_ROWS_PER_CPU);
}

static void configure_events(struct config *config, const struct plan *plan)
{
	const struct reason_table *reasons = &plan->exits->reasons;

	for (size_t i = 0; i < plan->nr_events; i++)
		if (plan->events[i]->kind != EVENT_VMEXIT)
			config->lanes[plan->events[i]->kind] = config->nr_lanes++;
	for (size_t i = 0; i < reasons->nr_names; i++)
		if (reasons->names[i].is_idle && config->nr_idle_reasons < MAX_IDLE_REASONS)
			config->idle_reasons[config->nr_idle_reasons++] =
				(uint32_t)reasons->names[i].code;
}

struct config plan_config(const struct plan *plan, const struct attach_path *path)
{
	const struct pid_namespace namespace = host_pid_namespace();
	struct config config = {
		.boottime_offset_ns = host_clock_offset_ns("boottime"),
		.tick_ns = (uint32_t)(NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)),
		.pid_namespace = namespace.inode,
		.pid_namespace_device = namespace.is_initial ? 0 : namespace.device,
		.collector_pid = (uint32_t)getpid(),
		.scope = plan->scope,
		.reader = plan->exits->reader,

		.slow_ns = plan->slow.min_ns,
		.slow_per_second = plan->slow.per_second,
		.nr_shared_rows = 2 * plan_max_rows(plan),
		.kinds = kinds_of(plan),
		.reason_mask = plan->exits->code_mask & ~plan->exits->nested_flag,
		.times_whole_exits = plan->times_whole_exits,
		.has_breakdown = has_breakdown(plan, path),
		.is_counting = !plan->slow.is_on || plan->slow.counts_too,
		.is_tracing = plan->slow.is_on,
		.has_stacks = plan->slow.has_stacks,
	};

	configure_events(&config, plan);
	config.is_deep = config.nr_lanes || config.has_breakdown || config.is_tracing;
	return config;
}

static bool needs_hook(const struct plan *plan, const struct attach_path *path, enum hook hook)
{
	if (hook == HOOK_SITE)
		return plan->slow.is_on || kinds_of(plan) & SITED_EVENTS;
	if (hook == HOOK_SWITCH || hook == HOOK_WAKEUP)
		return has_breakdown(plan, path);
	return hook != HOOK_DOORBELL || plan->times_whole_exits;
}

const struct tracepoint *plan_tracepoint(const struct plan *plan, const struct attach_path *path,
					 enum hook hook)
{
	const struct tracepoint *tracepoint = &plan->exits->hooks[hook];

	if (hook == HOOK_BIRTH && path->birth.name)
		return &path->birth;
	for (size_t i = 0; i < plan->nr_events; i++)
		if (plan->events[i]->kind != EVENT_VMEXIT && plan->events[i]->hooks[hook].name)
			tracepoint = &plan->events[i]->hooks[hook];
	if (!tracepoint->name || (tracepoint->only_classic && path->is_raw))
		return NULL;
	return needs_hook(plan, path, hook) ? tracepoint : NULL;
}

static uint32_t ring_size(const struct plan *plan)
{
	uint32_t size = MIN_RING_SIZE;

	while (size / RING_SIZE_PER_ROW < plan_max_rows(plan))
		size *= 2;
	return size;
}

struct map_sizes plan_map_sizes(const struct plan *plan, const struct config *config,
				uint32_t nr_slots)
{
	const bool counts_exits = config->kinds & 1 << EVENT_VMEXIT && config->is_counting;
	const bool counts_keys = config->nr_lanes && config->is_counting;
	const bool has_hints = config->kinds & (1 << EVENT_EXCEPTION | 1 << EVENT_IRQ);
	/* The default has 32 for each vCPU, so this gives each event NR_OWN_ROWS. */
	const uint32_t nr_own_rows = config->nr_lanes * howmany(plan_max_rows(plan), 2);
	const uint32_t nr_exit_rows = counts_exits ? plan_max_rows(plan) : 1;
	const uint32_t nr_keyed_rows = counts_keys ? config->nr_shared_rows + nr_own_rows : 0;

	return (struct map_sizes){ {
		{ "rows", nr_exit_rows + nr_keyed_rows },
		{ "counters", nr_exit_rows + nr_keyed_rows },
		{ "free_exit_rows", nr_exit_rows },
		{ "free_keyed_rows", nr_keyed_rows },
		{ "doorbell", (uint32_t)getpagesize() },
		{ "listed", (uint32_t)MAX(plan->nr_listed, 1) },
		{ "shares", counts_keys ? MAX_SHARING_VMS : 0 },
		{ "spans", config->nr_lanes * nr_slots },
		{ "hints", has_hints ? nr_slots : 0 },
		{ "stopwatches", config->has_breakdown ? nr_slots : 0 },
		{ "scenes", config->is_tracing || config->kinds & SITED_EVENTS ? nr_slots : 0 },
		{ "sleeps", config->has_stacks ? nr_slots : 0 },
		{ "muted", config->is_tracing ? MAX_MUTED_ROWS : 0 },
		{ "left_out", config->is_tracing ? MAX_MUTED_ROWS : 0 },
		{ "slow_ring",
		  config->is_tracing || config->kinds >> FIRST_NOTED_EVENT ? ring_size(plan) : 0 },
	} };
}
