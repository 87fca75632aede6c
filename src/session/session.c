// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/session.h"

#include <sys/param.h>

#include "src/base/log.h"
#include "src/collector/limits.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/host/host.h"
#include "src/host/kernel_names.h"
#include "src/host/tracefs.h"

int session_init(struct session *session, const struct options *options, int output_fd)
{
	const struct targets *targets = &session->targets;
	int err;

	*session = (struct session){ .options = options };
	err = waiter_init(&session->waiter, output_fd);
	err = err ?: targets_resolve(&session->targets, options);
	for (size_t i = 0; !err && targets->scope == SCOPE_LISTED && i < targets->nr_listed; i++)
		err = waiter_add_process(&session->waiter, (pid_t)targets->listed[i].pid);
	return err;
}

void session_free(struct session *session)
{
	session_detach(session);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		named_event_free(session->events[kind]);
	waiter_free(&session->waiter);
	targets_free(&session->targets);
	*session = (struct session){};
}

static void announce(const struct session *session)
{
	const struct programs *programs = collector_programs(session->collector);

	fprintf(stderr, "Tracing the exits of %s (%s, %s tracepoints). Ctrl-C ends.\n",
		targets_describe(&session->targets, session->options), session->backend->name,
		programs->path->name);
	for (const struct limit *limit = limits; limit->name; limit++) {
		const struct finding found = limit->is_silent ?
						     limit->examine(programs, session->backend) :
						     MET;

		if (!found.is_met)
			warning("%s", found.text);
	}
	targets_warn_of_absent(&session->targets, session->options);
}

static const struct event *name_event(struct session *session, const struct event *event,
				      const char *tracefs)
{
	struct event **named = &session->events[event->kind];

	*named = *named ?: named_event_new(event, tracefs);
	return *named;
}

static int choose_events(struct session *session, struct plan *plan)
{
	const struct options *options = session->options;
	const struct backend *backend = session->backend;
	const char *tracefs = tracefs_events();

	plan->exits = name_event(session, backend->events[0], tracefs);
	plan->events[0] = plan->exits;
	plan->nr_events = MAX(options->nr_events, 1);
	if (!plan->exits)
		return fail_no_memory();
	for (size_t i = 0; i < options->nr_events; i++) {
		const struct event *event = event_find(backend, options->event_names[i]);

		if (!event)
			return fail_usage(
				"--event: a back end that is %s has no event '%s'; leave it out",
				backend->name, options->event_names[i]);
		plan->events[i] = name_event(session, event, tracefs);
		if (!plan->events[i])
			return fail_no_memory();
	}
	return selection_check_reasons(&options->view.selection, plan->events, plan->nr_events,
				       backend->name);
}

int session_attach(struct session *session)
{
	const struct options *options = session->options;
	struct plan plan = {
		.backend = host_backend(arch_native()),
		.path = options->path,
		.scope = session->targets.scope,
		.listed = session->targets.listed,
		.nr_listed = session->targets.nr_listed,
		.max_rows = options->max_rows,
		.times_whole_exits = options->times_whole_exits,
		.needs_breakdown = options->output.shows_breakdown || session->slow.has_stacks,
		.slow = session->slow,
		.is_verbose = options->is_verbose,
	};
	int err;

	session->backend = plan.backend;
	err = requirements_enforce(plan.backend) ?: choose_events(session, &plan);
	err = err ?: collector_new(&plan, &session->collector);
	if (!err)
		announce(session);
	return err;
}

void session_detach(struct session *session)
{
	collector_free(session->collector);
	session->collector = NULL;
}

int session_wait(struct session *session, uint64_t until_ns)
{
	const struct collector *collector = session->collector;

	if (!collector)
		return waiter_wait(&session->waiter, -1, until_ns);
	return waiter_wait(&session->waiter, collector_fd(collector),
			   MIN(until_ns, collector_due_ns(collector)));
}

bool session_is_over(const struct session *session)
{
	return session->waiter.stop_signal ||
	       (session->targets.scope == SCOPE_LISTED && !session->waiter.nr_processes_left);
}
