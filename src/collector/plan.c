// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/plan.h"

#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/host/host.h"
#include "src/model/filter_text.h"

enum {
	MIN_DEFAULT_ROWS = 4096,
	MIN_DEFAULT_CODE_ROWS = 16384, /* a guest has many more addresses than reasons */
	DEFAULT_ROWS_PER_CPU = 128,
};

struct plan plan_for_exits(const struct backend *backend)
{
	const struct event *exits = backend->events[0];

	return (struct plan){
		.backend = backend, .exits = exits, .events = { exits }, .nr_events = 1
	};
}

uint32_t plan_event_set(const struct plan *plan)
{
	uint32_t set = 0;

	for (size_t i = 0; i < plan->nr_events; i++)
		set |= EVENT_BIT(plan->events[i]->kind);
	return set;
}

const struct event *plan_event(const struct plan *plan, enum event_kind kind)
{
	size_t i = 0;

	while (i < plan->nr_events - 1 && plan->events[i]->kind != kind)
		i++;
	return plan->events[i];
}

uint64_t plan_reason_of(const struct plan *plan, struct vm *vm, const struct row_id *id)
{
	const struct event *event = plan_event(plan, id->kind);

	if (event_has(id->kind, IS_DECODED))
		return plan->namer->name_key(plan->namer, event, vm, id);
	return reason_canonical(event, id->key);
}

uint32_t plan_max_rows(const struct plan *plan)
{
	const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	const long least = plan_event_set(plan) & EVENT_BIT(EVENT_CODE) ? MIN_DEFAULT_CODE_ROWS :
									  MIN_DEFAULT_ROWS;

	return plan->source.max_rows ?: (uint32_t)MAX(least, cpus * DEFAULT_ROWS_PER_CPU);
}

bool plan_has_breakdown(const struct plan *plan, bool is_raw)
{
	return plan->needs_breakdown || plan_event_set(plan) & events_with(NEEDS_BREAKDOWN) ||
	       (plan->trace.is_on && !plan->trace.counts_too && is_raw && host_counts_cpu_waits());
}

static const struct event *event_that_needs_raw(const struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_events; i++)
		for (enum hook hook = 0; hook < NR_HOOKS; hook++)
			if (plan->events[i]->hooks[hook].needs_raw ||
			    event_has(plan->events[i]->kind, NEEDS_BREAKDOWN))
				return plan->events[i];
	return NULL;
}

static bool selects_vms(const struct plan *plan)
{
	return plan->scope != SCOPE_ALL_BUT_LISTED ||
	       (plan->view && selection_names_vms(&plan->view->selection));
}

struct check_result plan_check(const struct plan *plan, bool is_raw)
{
	const bool vcpus_share_threads = plan->backend->own_thread_hwcap2 & ~getauxval(AT_HWCAP2);
	const bool needs_own_threads = plan->needs_breakdown || plan->trace.is_on ||
				       plan_event_set(plan) & events_with(NEEDS_OWN_THREAD);
	const struct event *event = event_that_needs_raw(plan);

	if (vcpus_share_threads && !is_raw)
		return unmet(
			"on this CPU one thread runs the vCPUs of several VMs, which trace records cannot tell apart; boot a kernel with BTF for its modules");
	if (vcpus_share_threads && needs_own_threads)
		return unmet(
			"on this CPU one thread runs the vCPUs of several VMs, so there is no --breakdown, 'trace', 'profile', or event irq, fault, wakeup or preempt; leave those out");
	if (plan->needs_breakdown && !is_raw)
		return unmet(
			"--breakdown and --stacks read the scheduler's state, which takes raw tracepoints; leave them out, or see what 'kvmstat-bpf check' says of those");
	if (plan_has_breakdown(plan, is_raw) && !host_counts_cpu_waits())
		return unmet(
			"this kernel does not count the wait for a CPU, which --breakdown, --stacks and the events wakeup and preempt need; boot one built with CONFIG_SCHEDSTATS=y");
	if (event && !is_raw)
		return unmet(
			"no trace record has the keys of the event %s, so it takes raw tracepoints; leave it out, or see what 'kvmstat-bpf check' says of those",
			event->name);
	if (plan->counters && !is_raw)
		return unmet(
			"KVM's counters are read from its structures, which takes the raw attach mode; see what 'kvmstat-bpf check' says of that");
	if (plan_event_set(plan) & EVENT_BIT(EVENT_UNMAP) && !is_raw && selects_vms(plan))
		return unmet(
			"without a kprobe, the event unmap is only for the whole host; choose no VMs, or see what 'kvmstat-bpf check' says of raw tracepoints");
	return MET;
}

void plan_fit_to_mode(struct plan *plan, bool is_raw)
{
	struct plan with_breakdown;

	if (plan->can_do_without_counters && !is_raw)
		plan->counters = NULL;
	with_breakdown = *plan;
	with_breakdown.needs_breakdown = true;
	if (plan->wishes_breakdown)
		plan->needs_breakdown = plan_check(&with_breakdown, is_raw).is_met;
}

struct config plan_config(const struct plan *plan)
{
	const struct pid_namespace namespace = host_pid_namespace();
	const bool follows_children = plan->scope == SCOPE_LISTED && plan->view &&
				      plan->view->selection.follows_children;

	return (struct config){
		.boottime_offset_ns = host_clock_offset_ns("boottime"),
		.children_from_ns =
			follows_children ? monotonic_ns() - host_clock_offset_ns("monotonic") : 0,
		.tick_ns = (uint32_t)(NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)),
		.pid_namespace = namespace.inode,
		.pid_namespace_device = namespace.is_initial ? 0 : namespace.device,
		.collector_pid = (uint32_t)getpid(),
		.scope = plan->scope,
		.backend_id = plan->exits->backend_id,
		.only_refined_reason = plan->exits->only_refined_reason,
	};
}

/* "vmexit" and "mmio" name some tracepoints that only certain options use. */
static bool options_need_hook(const struct plan *plan, bool is_raw, enum hook hook)
{
	if (hook_infos[hook].role == ROLE_EXIT_INFO)
		return plan->trace.is_on || plan_event_set(plan) & events_with(NEEDS_EXIT_INFO);
	if (hook_infos[hook].role == ROLE_BREAKDOWN)
		return plan_has_breakdown(plan, is_raw);
	return hook != HOOK_FAST_MMIO || plan->times_whole_exits;
}

const struct tracepoint *plan_tracepoint(const struct plan *plan, bool is_raw, enum hook hook)
{
	const struct tracepoint *tracepoint = &plan->exits->hooks[hook];

	for (size_t i = 0; i < plan->nr_events; i++) {
		const struct tracepoint *own = &plan->events[i]->hooks[hook];

		/* If one event cannot do without a tracepoint, another does not make it optional. */
		if (own->name && (!tracepoint->name || tracepoint->is_optional))
			tracepoint = own;
	}
	if (!tracepoint->name || plan_attaches_nothing(plan) ||
	    (is_raw ? tracepoint->only_classic : tracepoint->only_raw))
		return NULL;
	return options_need_hook(plan, is_raw, hook) ? tracepoint : NULL;
}
