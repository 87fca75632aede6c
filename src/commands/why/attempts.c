// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/why/attempts.h"

#include <string.h>

#include "src/host/host.h"
#include "src/host/tracefs.h"

const struct attempt attempts[] = { { "raw", true }, { "raw", false }, { "classic", false }, {} };

/* Without tracefs, the tracepoints are taken to be there. */
static bool kernel_has(const struct event *event, bool is_raw)
{
	const char *events = tracefs_events();

	for (enum hook hook = 0; events && hook < NR_HOOKS; hook++) {
		const struct tracepoint *tracepoint = &event->hooks[hook];

		if (tracepoint->name && !tracepoint->is_optional &&
		    hook_infos[hook].context != CONTEXT_KPROBE &&
		    !(is_raw ? tracepoint->only_classic : tracepoint->only_raw) &&
		    !tracefs_has(events, tracepoint))
			return false;
	}
	return true;
}

static bool can_measure(const struct backend *backend, const char *name, bool is_raw)
{
	struct plan plan = plan_for_exits(backend);

	plan.events[0] = event_find(backend, name);
	return plan.events[0] && plan_check(&plan, is_raw).is_met &&
	       kernel_has(plan.events[0], is_raw);
}

void attempt_apply(const struct attempt *attempt, struct session_spec *spec,
		   struct counter_source *counters)
{
	static const char *const wanted[] = {
		"mmio",	     "ioport",	  "msr", "sysreg", "cpuid",
		"hypercall", "exception", "irq", "fault",  "preempt",
	};
	const struct backend *backend = host_backend(arch_native());
	const bool is_raw = !strcmp(attempt->attach_mode, "raw");
	struct selection *selection = &spec->view.selection;
	struct plan breakdown;

	spec->source.attach_mode = attempt->attach_mode;
	spec->counters = is_raw ? counters : NULL;
	/* In the raw mode it is only about the kprobe, and no rule needs every unmap. */
	spec->ignored_caveat = is_raw ? "preemption" : NULL;
	selection->times_whole_exits = true;
	selection->event_names[0] = "vmexit";
	selection->nr_event_names = 1;
	/* The session says what is wrong. */
	if (!backend || backend->unsupported)
		return;

	breakdown = plan_for_exits(backend);
	breakdown.needs_breakdown = true;
	spec->needs_breakdown = plan_check(&breakdown, is_raw).is_met;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (can_measure(backend, wanted[i], is_raw))
			selection->event_names[selection->nr_event_names++] = wanted[i];
	if (attempt->has_kprobe)
		selection->event_names[selection->nr_event_names++] = "unmap";
	/* Without the breakdown, only this tells whether the VMM had a part in an exit. */
	if (!spec->needs_breakdown && can_measure(backend, "userspace", is_raw))
		selection->event_names[selection->nr_event_names++] = "userspace";
}
