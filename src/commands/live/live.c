// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report: attach, print each interval, and print once more at the end. */
#include <sys/param.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/commands/command.h"
#include "src/commands/live/child.h"
#include "src/host/capabilities.h"
#include "src/session/schedule.h"
#include "src/session/session.h"

/* How long a daemon that the command left may go without a VM before we stop waiting for one. */
#define ORPHAN_PATIENCE_NS (3 * NSEC_PER_SEC)

struct live {
	const struct options *options;
	struct session session;
	struct schedule schedule;
	struct child child;
	struct snapshot snapshots[NR_EVENT_KINDS];
	uint64_t orphan_check_ns;
	bool is_silent;
};

static int start(struct live *live)
{
	/* To signal the command and find its VMs, whichever user it becomes. */
	static const cap_value_t for_command[] = { CAP_KILL, CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH };
	const struct options *options = live->options;
	struct session *session = &live->session;
	int err = session_init(session, options, fileno(options->output.stream));

	err = err ?: session_attach(session);
	if (err)
		return err;
	collector_reduce_to(session->collector, &options->view);
	live->schedule = schedule_new(collector_started_ns(session->collector),
				      options->interval_ns, options->count, options->duration_ns);
	if (options->command)
		err = child_start(&live->child, options->command, &session->waiter.original_mask);
	if (err)
		return err;
	return capabilities_drop(for_command, options->command ? ARRAY_SIZE(for_command) : 0);
}

static int report_event(const struct options *options, const struct snapshot *snapshot)
{
	struct view view = {};
	int err = view_build(&view, snapshot, &options->view);

	err = err ?: options->output.format->report(&options->output, &view);
	view_free(&view);
	return err;
}

static void free_snapshots(struct live *live)
{
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&live->snapshots[i]);
}

static int report(struct live *live)
{
	struct collector *collector = live->session.collector;
	int err = collector_take(collector, live->snapshots);

	for (size_t i = 0; i < collector_plan(collector)->nr_events && !err; i++)
		err = report_event(live->options, &live->snapshots[i]);
	err = err ?: stream_flush(live->options->output.stream);

	live->is_silent = live->snapshots[0].state == SOURCE_SILENT;
	if (!live->options->is_cumulative)
		free_snapshots(live);
	return err;
}

/* A command may leave its VM to a daemon. Then we stay for as long as there is such a VM. */
static bool is_command_done(struct live *live)
{
	if (live->child.pid)
		return false;
	if (live->session.targets.scope != SCOPE_DESCENDANTS || !live->child.has_orphans)
		return true;

	if (live->orphan_check_ns == NEVER)
		note("the command has ended; following the processes that it left");
	else if (monotonic_ns() < live->orphan_check_ns)
		return false;
	else if (!child_has_descendant_vm())
		return true;
	live->orphan_check_ns = monotonic_ns() + ORPHAN_PATIENCE_NS;
	return false;
}

static bool is_done(struct live *live)
{
	return session_is_over(&live->session) || (live->options->command && is_command_done(live));
}

static int wait_once(struct live *live, uint64_t until_ns)
{
	struct waiter *waiter = &live->session.waiter;
	const int err = session_wait(&live->session, until_ns);

	if (waiter->stop_signal)
		child_ask_to_stop(&live->child,
				  waiter->stop_came_from_terminal ? 0 : waiter->stop_signal);
	if (waiter->child_changed)
		child_reap(&live->child);
	waiter->child_changed = false;
	return err;
}

static int measure(struct live *live)
{
	const struct output *output = &live->options->output;
	enum schedule_step step = SCHEDULE_WAIT;
	int err = 0;

	if (output->format->begin)
		output->format->begin(output);

	while (!err && step != SCHEDULE_END && !is_done(live)) {
		err = step == SCHEDULE_REPORT ? report(live) :
						collector_tend(live->session.collector);
		err = err   ?:
			      wait_once(live, MIN(schedule_due_ns(&live->schedule),
						  live->orphan_check_ns));
		if (!err && live->session.waiter.output_closed)
			err = -EPIPE;
		step = schedule_advance(&live->schedule, monotonic_ns());
	}
	collector_stop(live->session.collector);
	return err ?: report(live);
}

/* A command that only set the duration is stopped. One whose VMs we measured is not ours to. */
static void outlast_command(struct live *live)
{
	struct child *child = &live->child;

	if (child->pid && !child->was_asked_to_stop) {
		if (live->session.targets.scope == SCOPE_DESCENDANTS)
			note("measuring has ended; waiting for the command");
		else
			child_ask_to_stop(child, SIGTERM);
	}
	while (child->pid) {
		const bool was_asked = child->was_asked_to_stop;

		/* It need not obey, so a signal after the first ends our wait. */
		live->session.waiter.stop_signal = 0;
		if (wait_once(live, NEVER) || (was_asked && live->session.waiter.stop_signal))
			break;
	}
}

static int live_run(const struct options *options)
{
	struct live live = { .options = options, .orphan_check_ns = NEVER };
	int err = start(&live) ?: measure(&live);

	session_detach(&live.session);
	free_snapshots(&live);
	outlast_command(&live);
	session_free(&live.session);

	if (!err && live.is_silent)
		err = -ENODATA;
	return live.child.status ?: err;
}

const struct command command_live = {
	.name = "kvmstat-bpf",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.summary =
		"Report why KVM guests exit, and how long each exit takes. With COMMAND, measure\n"
		"the VMs that it starts; with -a or -p as well, it only sets the duration.",
	.examples =
		"  sudo kvmstat-bpf -p 4711 -i 5                    one VM, every 5 seconds\n"
		"  sudo kvmstat-bpf --for 10 --by vm --no-idle      which VM is the busy one?\n"
		"  sudo kvmstat-bpf --vm web-1 --for 1m --histogram how slow is the tail?\n"
		"  sudo kvmstat-bpf -p 4711 --for 10 --breakdown    guest, VMM or host?\n"
		"  sudo kvmstat-bpf --event mmio,ioport --names     which devices?\n"
		"  sudo kvmstat-bpf -i 1 --format json | jq .rows   for scripts\n"
		"  sudo kvmstat-bpf -- qemu-system-x86_64 ...       a boot, from its first exit\n",
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_WHEN | SECTION_ORDER | SECTION_HOW |
		    SECTION_FORMAT | SECTION_KERNEL | SECTION_GENERAL,
	.run = live_run,
};
