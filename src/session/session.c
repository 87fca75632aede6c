// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/session.h"

#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/priority.h"
#include "src/host/host.h"
#include "src/host/kernel_names.h"
#include "src/model/filter_text.h"
#include "src/session/stop_signals.h"

#define KVM_POLL_NS (250 * NSEC_PER_MSEC)
/* How long a daemon that the child left may go without a VM before we stop waiting for one. */
#define ORPHAN_TIMEOUT_NS (3 * NSEC_PER_SEC)

/* Replaces *@event with a copy that also has the running kernel's names. */
static int add_kernel_names(struct session *session, const struct event **event)
{
	struct event **named = &session->events[(*event)->kind];

	*named = *named ?: named_event_new(*event, tracefs_events());
	*event = *named;
	return *named ? 0 : fail_no_memory();
}

static int choose_events(struct session *session, struct plan *plan)
{
	const struct selection *selection = &session->spec->view.selection;
	const struct backend *backend = plan->backend;
	int err = 0;

	plan->exits = backend->events[0];
	plan->nr_events = selection_nr_events(selection);
	for (size_t i = 0; i < plan->nr_events && !err; i++) {
		plan->events[i] = selection_event(selection, backend, i);
		if (!plan->events[i])
			return fail_usage(
				"--event: a back end that is %s has no event '%s'; leave it out",
				backend->name, selection->event_names[i]);
		err = add_kernel_names(session, &plan->events[i]);
	}
	err = err ?: add_kernel_names(session, &plan->exits);
	return err   ?:
		       selection_check_reasons(selection, plan->events, plan->nr_events,
					       backend->name);
}

static void announce(const struct session *session, const struct backend *backend)
{
	const struct selection *selection = &session->spec->view.selection;
	const struct programs *programs = collector_programs(session->collector);

	fprintf(stderr, "Tracing the %s of %s (%s, %s tracepoints). Ctrl-C ends.\n",
		plan_attaches_nothing(collector_plan(session->collector)) ? "counters" : "exits",
		targets_describe(&session->targets, selection), backend->name,
		programs->mode->name);
	for (const struct caveat *caveat = caveats; caveat->name; caveat++) {
		const struct check_result result = caveat->is_warning ?
							   caveat->check(programs, backend) :
							   MET;

		if (!result.is_met &&
		    strcmp(caveat->name, session->spec->ignored_caveat ?: "") != 0)
			warning("%s", result.text);
	}
	targets_warn_of_absent(&session->targets, selection);
}

static int attach(struct session *session)
{
	const struct session_spec *spec = session->spec;
	struct plan plan = {
		.backend = host_backend(arch_native()),
		.scope = session->targets.scope,
		.listed = session->targets.listed,
		.nr_listed = session->targets.nr_listed,
		.source = spec->source,
		.view = &spec->view,
		.bucket_step = spec->bucket_step,
		.times_whole_exits = spec->view.selection.times_whole_exits,
		.needs_breakdown = spec->needs_breakdown,
		.wishes_breakdown = spec->wishes_breakdown,
		.can_do_without_counters = spec->can_do_without_counters,
		.trace = spec->trace,
		.namer = spec->namer,
		.counters = spec->counters,
	};
	int err = requirements_enforce(plan.backend) ?: choose_events(session, &plan);

	if (!err && plan.namer)
		err = plan.namer->start(plan.namer, plan.exits, plan.events, plan.nr_events);
	if (!err && session->ops->prepare)
		err = session->ops->prepare(session->ops, session);
	err = err ?: collector_new(&plan, &session->collector);
	if (err)
		return err;
	if (!spec->source.is_quiet)
		announce(session, plan.backend);
	session->schedule = schedule_new(collector_started_ns(session->collector), &spec->schedule);
	return session->ops->attached ? session->ops->attached(session->ops, session) : 0;
}

static int drop_capabilities(const struct session *session)
{
	const struct session_spec *spec = session->spec;
	uint64_t kept = 0;

	/* Linux 5.10 charges maps to the limit on locked memory, which the last of these lifts. */
	if (!session->collector || spec->may_replace_plan)
		kept |= CAP_BIT(CAP_PERFMON) | CAP_BIT(CAP_SYS_ADMIN) |
			CAP_BIT(CAP_DAC_READ_SEARCH) | CAP_BIT(CAP_SYS_RESOURCE);
	/* To signal the child and find its VMs, whichever user it becomes. */
	if (spec->child_argv)
		kept |= CAP_BIT(CAP_KILL) | CAP_BIT(CAP_SYS_PTRACE) | CAP_BIT(CAP_DAC_READ_SEARCH);
	if (spec->inspects_processes || spec->may_replace_plan)
		kept |= CAP_BIT(CAP_SYS_PTRACE);
	if (spec->reads_any_files)
		kept |= CAP_BIT(CAP_DAC_READ_SEARCH);
	if (spec->creates_any_files)
		kept |= CAP_BIT(CAP_DAC_OVERRIDE);
	priority_keep_right();
	/* Otherwise root would get them all back by running a program. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return fail_errno("give up new privileges");
	return capabilities_drop(kept);
}

/* Leaves the session without a collector if KVM is not there, or goes away meanwhile. */
static int attach_if_kvm_stays(struct session *session)
{
	const uint64_t kvm_instance = host_kvm_instance();
	const int err = kvm_instance ? attach(session) : 0;

	if (!err || host_kvm_instance() == kvm_instance)
		return err;
	collector_free(session->collector);
	session->collector = NULL;
	notice("waiting for KVM again");
	return 0;
}

/* A service waits for KVM, but fails now on any other unmet requirement. */
static int start_service(struct session *session)
{
	int err;

	if (host_kvm_instance())
		return attach_if_kvm_stays(session);
	err = requirements_enforce_without_kvm();
	if (!err)
		notice("waiting for KVM: %s", requirements_check_kvm(NULL).text);
	return err;
}

static int start_child(struct session *session)
{
	if (session->spec->owns_stdout && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return fail_errno("redirect the command's output");
	return child_start(&session->child, session->spec->child_argv,
			   &session->loop.original_mask);
}

static int start(struct session *session)
{
	const struct session_spec *spec = session->spec;
	const struct targets *targets = &session->targets;
	int err = poll_loop_init(&session->loop, spec->output ? fileno(spec->output) : -1,
				 spec->owns_terminal);

	err = err ?: targets_resolve(&session->targets, &spec->view.selection, spec->child_argv);
	for (size_t i = 0; !err && targets->scope == SCOPE_LISTED && i < targets->nr_listed; i++)
		err = poll_loop_add_process(&session->loop, (pid_t)targets->listed[i].pid);
	if (!err)
		err = spec->is_service ? start_service(session) : attach(session);
	if (!err && spec->child_argv)
		err = start_child(session);
	err = err ?: drop_capabilities(session);
	return err || !session->ops->begin ? err : session->ops->begin(session->ops, session);
}

static int hand_over_interval(struct session *session, bool is_last)
{
	struct interval interval = {};
	int err = collector_read(session->collector, &interval);

	session->is_silent = interval.state == SOURCE_SILENT;
	err = err ?: session->ops->interval(session->ops, session, &interval, is_last);
	interval_free(&interval);
	return err;
}

int session_replace_plan(struct session *session, struct plan plan)
{
	struct collector *replaced = session->collector;
	struct collector *collector = NULL;
	int err = 0;

	for (size_t i = 0; i < plan.nr_events && !err; i++)
		err = add_kernel_names(session, &plan.events[i]);
	if (!err && plan.namer)
		err = plan.namer->start(plan.namer, plan.exits, plan.events, plan.nr_events);
	if (err || collector_load(&plan, &collector)) {
		collector_free(collector);
		return PLAN_REFUSED;
	}
	collector_stop(replaced);
	schedule_end_step(&session->schedule, monotonic_ns());
	err = hand_over_interval(session, false) ?: collector_start(collector, replaced);
	session->collector = collector;
	collector_free(replaced);
	return err;
}

/* Sleeps, then passes a signal on to the child, and reaps the processes that have ended. */
static int wait_until(struct session *session, int collector_fd, uint64_t until_ns)
{
	struct poll_loop *loop = &session->loop;
	const int err = poll_loop_wait(loop, collector_fd, until_ns);

	if (loop->stop_signal)
		child_ask_to_stop(&session->child,
				  loop->stop_came_from_terminal ? 0 : loop->stop_signal);
	if (loop->child_changed)
		child_reap(&session->child);
	loop->child_changed = false;
	return err;
}

/* The child may leave its VM to a daemon. Then we stay for as long as there is such a VM. */
static bool is_child_done(struct session *session)
{
	if (session->child.pid)
		return false;
	if (session->targets.scope != SCOPE_DESCENDANTS || !session->child.has_orphans ||
	    session->spec->schedule.ends_with_command)
		return true;
	if (session->orphan_check_ns == NEVER)
		notice("the command has ended; following the processes that it left");
	else if (monotonic_ns() < session->orphan_check_ns)
		return false;
	else if (!child_has_descendant_vm())
		return true;
	session->orphan_check_ns = monotonic_ns() + ORPHAN_TIMEOUT_NS;
	return false;
}

static bool is_over(const struct session *session)
{
	return session->is_done || session->loop.stop_signal || session->loop.output_closed ||
	       session->is_child_done ||
	       (session->targets.scope == SCOPE_LISTED && !session->loop.nr_processes_left);
}

static int wait_for_work(struct session *session)
{
	const struct collector *collector = session->collector;
	uint64_t until_ns = collector ? collector_due_ns(collector) : monotonic_ns() + KVM_POLL_NS;
	int err;

	until_ns = MIN(until_ns, schedule_due_ns(&session->schedule));
	until_ns = MIN(until_ns, MIN(session->wake_ns, session->orphan_check_ns));
	err = wait_until(session, collector ? collector_fd(collector) : -1, until_ns);
	if (session->spec->child_argv && !is_over(session))
		session->is_child_done = is_child_done(session);
	return err;
}

static int run_loop(struct session *session)
{
	int err = 0;

	while (!err && !is_over(session)) {
		const enum schedule_step step = schedule_advance(&session->schedule,
								 monotonic_ns());

		if (step == SCHEDULE_END)
			break;
		if (step == SCHEDULE_REPORT)
			err = hand_over_interval(session, false);
		else if (session->collector)
			err = collector_poll(session->collector);
		else if (host_kvm_instance())
			err = attach_if_kvm_stays(session) ?: drop_capabilities(session);

		if (!err && session->ops->poll)
			err = session->ops->poll(session->ops, session);
		if (!err && !session->is_done)
			err = wait_for_work(session);
	}
	return err;
}

/* A closed pipe is no fault, so a recording still gets its last interval. */
static int measure(struct session *session)
{
	int err = run_loop(session);

	session->loop.output_closed |= err == -EPIPE;
	if (!session->collector || (err && err != -EPIPE))
		return err;
	collector_stop(session->collector);
	err = hand_over_interval(session, true);
	if (!err && session->loop.output_closed)
		return -EPIPE;
	return !err && session->is_silent && !session->spec->is_service ? -ENODATA : err;
}

/* A child that only set the duration is stopped. One whose VMs we measured is left to finish. */
static void wait_for_child(struct session *session)
{
	struct child *child = &session->child;

	if (child->pid && !child->was_asked_to_stop) {
		if (session->targets.scope == SCOPE_DESCENDANTS)
			notice("measuring has ended; waiting for the command");
		else
			child_ask_to_stop(child, SIGTERM);
	}
	session->loop.input_fd = -1;
	while (child->pid) {
		const bool was_asked = child->was_asked_to_stop;

		/* The child may ignore the first signal, so a second one ends our wait. */
		session->loop.stop_signal = 0;
		if (wait_until(session, -1, NEVER) || (was_asked && session->loop.stop_signal))
			break;
	}
}

struct file_metadata session_metadata(const struct session *session)
{
	const struct plan *plan = collector_plan(session->collector);

	return (struct file_metadata){
		.arch = arch_native(),
		.backend = plan->backend,
		.filter_text = filter_text_of(&session->spec->view.selection),
		.interval_ns = session->spec->schedule.interval_ns,
		.has_breakdown = plan->needs_breakdown,
		.has_counters = plan->counters,
		.times_whole_exits = plan->times_whole_exits,
	};
}

int session_run(const struct session_spec *spec, struct session_ops *ops)
{
	struct session session = {
		.spec = spec,
		.ops = ops,
		.schedule = schedule_new(0, &(struct schedule_spec){}),
		.wake_ns = NEVER,
		.orphan_check_ns = NEVER,
	};
	const int err = start(&session) ?: measure(&session);

	collector_free(session.collector);
	wait_for_child(&session);
	stop_signals_warn_of_cut_output();
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		named_event_free(session.events[kind]);
	poll_loop_free(&session.loop);
	targets_free(&session.targets);
	return session.child.status ?: err;
}
