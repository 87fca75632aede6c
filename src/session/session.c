// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/session.h"

#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/limits.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/host/capabilities.h"
#include "src/host/host.h"
#include "src/host/kernel_names.h"
#include "src/host/tracefs.h"

/* How long a daemon that the command left may go without a VM before we stop waiting for one. */
#define ORPHAN_PATIENCE_NS (3 * NSEC_PER_SEC)

int session_init(struct session *session, const struct options *options, int output_fd)
{
	const struct targets *targets = &session->targets;
	int err;

	*session = (struct session){ .options = options, .orphan_check_ns = NEVER };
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
	decoder_free(&session->decoder);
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
		.namer = &session->decoder.namer,
		.is_verbose = options->is_verbose,
	};
	int err;

	session->backend = plan.backend;
	err = requirements_enforce(plan.backend) ?: choose_events(session, &plan);
	err = err ?: decoder_init(&session->decoder, &plan, &options->guest);
	err = err ?: collector_new(&plan, &session->collector);
	if (!err)
		announce(session);
	return err;
}

int session_begin(struct session *session)
{
	char *const *command = session->options->command;
	cap_value_t kept[4];
	size_t nr_kept = 0;
	int err = 0;

	if (session->makes_files)
		kept[nr_kept++] = CAP_DAC_OVERRIDE;
	if (command || session->options->guest.mount)
		kept[nr_kept++] = CAP_DAC_READ_SEARCH;
	if (command && session->owns_stdout && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return fail_errno("redirect the command's output");
	if (command) {
		/* To signal the command and find its VMs, whichever user it becomes. */
		kept[nr_kept++] = CAP_KILL;
		kept[nr_kept++] = CAP_SYS_PTRACE;
		err = child_start(&session->child, command, &session->waiter.original_mask);
	}
	return err ?: capabilities_drop(kept, nr_kept);
}

int session_take(struct session *session, struct snapshot *snapshots)
{
	const int err = collector_take(session->collector, snapshots);

	session->is_silent = snapshots[0].state == SOURCE_SILENT;
	return err;
}

void session_detach(struct session *session)
{
	collector_free(session->collector);
	session->collector = NULL;
}

static int wait_and_mind_command(struct session *session, int source_fd, uint64_t until_ns)
{
	struct waiter *waiter = &session->waiter;
	const int err = waiter_wait(waiter, source_fd, until_ns);

	if (waiter->stop_signal)
		child_ask_to_stop(&session->child,
				  waiter->stop_came_from_terminal ? 0 : waiter->stop_signal);
	if (waiter->child_changed)
		child_reap(&session->child);
	waiter->child_changed = false;
	return err;
}

/* A command may leave its VM to a daemon. Then we stay for as long as there is such a VM. */
static bool is_command_done(struct session *session)
{
	if (session->child.pid)
		return false;
	if (session->targets.scope != SCOPE_DESCENDANTS || !session->child.has_orphans)
		return true;

	if (session->orphan_check_ns == NEVER)
		note("the command has ended; following the processes that it left");
	else if (monotonic_ns() < session->orphan_check_ns)
		return false;
	else if (!child_has_descendant_vm())
		return true;
	session->orphan_check_ns = monotonic_ns() + ORPHAN_PATIENCE_NS;
	return false;
}

int session_wait(struct session *session, uint64_t until_ns)
{
	const struct collector *collector = session->collector;
	int err;

	if (!collector)
		return wait_and_mind_command(session, -1, until_ns);
	until_ns = MIN(until_ns, session->orphan_check_ns);
	err = wait_and_mind_command(session, collector_fd(collector),
				    MIN(until_ns, collector_due_ns(collector)));
	if (session->options->command && !session_is_over(session))
		session->is_command_done = is_command_done(session);
	return err;
}

bool session_is_over(const struct session *session)
{
	return session->waiter.stop_signal || session->is_command_done ||
	       (session->targets.scope == SCOPE_LISTED && !session->waiter.nr_processes_left);
}

/* A command that only set the duration is stopped. One whose VMs we measured is not ours to. */
static void outlast_command(struct session *session)
{
	struct child *child = &session->child;

	if (child->pid && !child->was_asked_to_stop) {
		if (session->targets.scope == SCOPE_DESCENDANTS)
			note("measuring has ended; waiting for the command");
		else
			child_ask_to_stop(child, SIGTERM);
	}
	while (child->pid) {
		const bool was_asked = child->was_asked_to_stop;

		/* It need not obey, so a signal after the first ends our wait. */
		session->waiter.stop_signal = 0;
		if (session_wait(session, NEVER) || (was_asked && session->waiter.stop_signal))
			break;
	}
}

int session_end(struct session *session, int err)
{
	session_detach(session);
	outlast_command(session);
	if (!err && session->is_silent)
		err = -ENODATA;
	err = session->child.status ?: err;
	session_free(session);
	return err;
}
