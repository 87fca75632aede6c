// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The settings and the maps of the extended programs. */
#include <bpf/libbpf.h>
#include <sys/param.h>

#include "src/collector/extended.h"

enum {
	MAX_QUOTA_VMS = 4096,
	MAX_MUTED_ROWS = 16384,
	MIN_RING_SIZE = 4 << 20,
	RING_SIZE_PER_ROW = 256,
};

bool plan_is_extended(const struct plan *plan)
{
	return plan_event_set(plan) != EVENT_BIT(EVENT_VMEXIT) || plan->needs_breakdown ||
	       plan->trace.is_on;
}

struct extended_config extended_config_of(const struct plan *plan, bool is_raw)
{
	const struct reason_table *reasons = &plan->exits->reasons;
	struct extended_config config = {
		.slow_ns = plan->trace.min_ns,
		.slow_per_second = plan->trace.per_second,
		.nr_shared_rows = 2 * plan_max_rows(plan),
		.nr_reserved_rows = plan_max_rows(plan) / 8,
		.events = plan_event_set(plan),
		.reason_mask = plan->exits->code_mask & ~plan->exits->nested_flag,
		.times_whole_exits = plan->times_whole_exits,
		.has_breakdown = plan_has_breakdown(plan, is_raw),
		.is_counting = !plan->trace.is_on || plan->trace.counts_too,
		.is_tracing = plan->trace.is_on,
		.has_stacks = plan->trace.has_stacks,
	};

	for (size_t i = 0; i < plan->nr_events; i++)
		if (plan->events[i]->kind != EVENT_VMEXIT)
			config.event_indexes[plan->events[i]->kind] = config.nr_keyed_events++;
	for (size_t i = 0; i < reasons->nr_names; i++) {
		const struct reason_name *reason = &reasons->names[i];
		struct reason_set *set = reason->is_idle ? &config.idle_reasons :
							   &config.fault_reasons;

		if ((reason->is_idle || reason->is_fault) && set->nr_codes < MAX_SET_REASONS)
			set->codes[set->nr_codes++] = (uint32_t)reason->code;
	}
	key_filter_compile(&config, plan);
	return config;
}

static uint32_t ring_size(const struct plan *plan)
{
	uint32_t size = MIN_RING_SIZE;

	while (size / RING_SIZE_PER_ROW < plan_max_rows(plan))
		size *= 2;
	return size;
}

struct map_sizes extended_map_sizes(const struct plan *plan, const struct extended_config *config)
{
	const bool counts_exits = config->events & EVENT_BIT(EVENT_VMEXIT) && config->is_counting;
	const bool counts_keys = config->nr_keyed_events && config->is_counting;
	const bool has_irq_states = config->events & events_with(HIT_AT_ENTRY);
	const bool has_exit_info = config->is_tracing ||
				   config->events & events_with(NEEDS_EXIT_INFO);
	const bool has_ring = config->is_tracing || config->events & events_with(SENDS_RECORDS);
	const bool has_preempt = config->events & EVENT_BIT(EVENT_PREEMPT);
	/* The default max_rows is 32 for each vCPU, so half of it is NR_OWN_ROWS for each. */
	const uint32_t nr_own_rows = config->nr_keyed_events * howmany(plan_max_rows(plan), 2);
	const uint32_t nr_exit_rows = counts_exits ? plan_max_rows(plan) : 1;
	const uint32_t nr_keyed_rows = counts_keys ? config->nr_shared_rows + nr_own_rows : 0;

	return (struct map_sizes){ {
		{ "rows", nr_exit_rows + nr_keyed_rows },
		{ "counters", nr_exit_rows + nr_keyed_rows },
		{ "free_exit_rows", nr_exit_rows },
		{ "free_keyed_rows", nr_keyed_rows },
		{ "rows_taken", counts_keys ? MAX_QUOTA_VMS : 0 },
		{ "rows_returned", counts_keys ? MAX_QUOTA_VMS : 0 },
		{ "pending_events", config->nr_keyed_events * MAX_VCPUS },
		{ "irq_states", has_irq_states ? MAX_VCPUS : 0 },
		{ "breakdown_states", config->has_breakdown ? MAX_VCPUS : 0 },
		{ "cpu_waits", has_preempt ? MAX_VCPUS : 0 },
		{ "cpu_waiters", has_preempt ? (uint32_t)libbpf_num_possible_cpus() : 0 },
		{ "trace_states", has_exit_info ? MAX_VCPUS : 0 },
		{ "sleep_stacks", config->has_stacks ? MAX_VCPUS : 0 },
		{ "sampled_threads", config->events & EVENT_BIT(EVENT_HOST) ? MAX_VCPUS : 0 },
		{ "muted", config->is_tracing ? MAX_MUTED_ROWS : 0 },
		{ "left_out", config->is_tracing ? MAX_MUTED_ROWS : 0 },
		{ "ring", has_ring ? ring_size(plan) : 0 },
	} };
}
