// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report: attach, print each interval, and print once more at the end. */
#include <sys/param.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/collector.h"
#include "src/collector/limits.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/commands/command.h"
#include "src/commands/live/child.h"
#include "src/commands/live/schedule.h"
#include "src/commands/live/targets.h"
#include "src/commands/live/waiter.h"
#include "src/host/capabilities.h"
#include "src/host/host.h"
#include "src/host/kernel_names.h"
#include "src/host/tracefs.h"

/* How long a daemon that the command left may go without a VM before we stop waiting for one. */
#define ORPHAN_PATIENCE_NS (3 * NSEC_PER_SEC)

struct live {
	const struct options *options;
	struct targets targets;
	struct waiter waiter;
	struct event *event;
	struct collector *collector;
	struct schedule schedule;
	struct child child;
	struct snapshot snapshot;
	uint64_t orphan_check_ns;
	bool is_silent;
};

static void announce(const struct live *live, const struct backend *backend)
{
	static const char *const whose[] = {
		[SCOPE_ALL_BUT_LISTED] = "all VMs",
		[SCOPE_LISTED] = "the given processes",
		[SCOPE_DESCENDANTS] = "the command's VMs",
	};
	const bool by_name = live->options->view.selection.vm_names.nr_names;
	const struct programs *programs = collector_programs(live->collector);

	fprintf(stderr, "Tracing the exits of %s (%s, %s tracepoints). Ctrl-C ends.\n",
		by_name ? "the named VMs" : whose[live->targets.scope], backend->name,
		programs->path->name);
	for (const struct limit *limit = limits; limit->name; limit++) {
		const struct finding found = limit->is_silent ? limit->examine(programs, backend) :
								MET;

		if (!found.is_met)
			warning("%s", found.text);
	}
}

static int choose_event(struct live *live, const struct backend *backend)
{
	const struct options *options = live->options;
	const struct event *event = event_find(backend, options->event_name ?: VMEXIT_NAME);

	if (!event)
		return fail_usage("--event: %s has no event '%s'", backend->name,
				  options->event_name);
	live->event = named_event_new(event, tracefs_events());
	if (!live->event)
		return fail_no_memory();
	return selection_check_reasons(&options->view.selection, live->event, backend->name);
}

static int attach(struct live *live)
{
	const struct options *options = live->options;
	struct programs_config config = {
		.backend = host_backend(arch_native()),
		.path = options->path,
		.scope = live->targets.scope,
		.listed = live->targets.listed,
		.nr_listed = live->targets.nr_listed,
		.max_rows = options->max_rows,
		.is_verbose = options->is_verbose,
	};
	int err = requirements_enforce(config.backend) ?: choose_event(live, config.backend);

	config.event = live->event;
	err = err ?: collector_new(&config, &live->collector);
	if (err)
		return err;
	collector_reduce_to(live->collector, &options->view);

	live->schedule = schedule_new(monotonic_ns(), options->interval_ns, options->count,
				      options->duration_ns);
	announce(live, config.backend);
	targets_warn_of_absent(&live->targets, options);
	return 0;
}

static int start(struct live *live)
{
	/* To signal the command and find its VMs, whichever user it becomes. */
	static const cap_value_t for_command[] = { CAP_KILL, CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH };
	const struct options *options = live->options;
	const struct targets *targets = &live->targets;
	int err = waiter_init(&live->waiter, fileno(options->output.stream));

	err = err ?: targets_resolve(&live->targets, options);
	for (size_t i = 0; !err && targets->scope == SCOPE_LISTED && i < targets->nr_listed; i++)
		err = waiter_add_process(&live->waiter, (pid_t)targets->listed[i].pid);
	err = err ?: attach(live);
	if (!err && options->command)
		err = child_start(&live->child, options->command, &live->waiter.original_mask);
	if (err)
		return err;
	return capabilities_drop(for_command, options->command ? ARRAY_SIZE(for_command) : 0);
}

static int report(struct live *live)
{
	const struct output *output = &live->options->output;
	struct view view = {};
	int err = collector_take(live->collector, &live->snapshot);

	err = err ?: view_build(&view, &live->snapshot, &live->options->view);
	err = err ?: output->format->report(output, &view);
	err = err ?: stream_flush(output->stream);
	view_free(&view);

	live->is_silent = live->snapshot.state == SOURCE_SILENT;
	if (!live->options->is_cumulative)
		snapshot_free(&live->snapshot);
	return err;
}

/* A command may leave its VM to a daemon. Then we stay for as long as there is such a VM. */
static bool is_command_done(struct live *live)
{
	if (live->child.pid)
		return false;
	if (live->targets.scope != SCOPE_DESCENDANTS || !live->child.has_orphans)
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
	return live->waiter.stop_signal ||
	       (live->targets.scope == SCOPE_LISTED && !live->waiter.nr_processes_left) ||
	       (live->options->command && is_command_done(live));
}

static int wait_once(struct live *live, int source_fd, uint64_t until_ns)
{
	struct waiter *waiter = &live->waiter;
	const int err = waiter_wait(waiter, source_fd, until_ns);

	if (waiter->stop_signal)
		child_ask_to_stop(&live->child,
				  waiter->stop_came_from_terminal ? 0 : waiter->stop_signal);
	if (waiter->child_changed)
		child_reap(&live->child);
	waiter->child_changed = false;
	return err;
}

static uint64_t next_due_ns(const struct live *live)
{
	const uint64_t report_ns = schedule_due_ns(&live->schedule);
	const uint64_t sweep_ns = collector_due_ns(live->collector);

	return MIN(MIN(report_ns, sweep_ns), live->orphan_check_ns);
}

static int measure(struct live *live)
{
	const struct output *output = &live->options->output;
	enum schedule_step step = SCHEDULE_WAIT;
	int err = 0;

	if (output->format->begin)
		output->format->begin(output);

	while (!err && step != SCHEDULE_END && !is_done(live)) {
		err = step == SCHEDULE_REPORT ? report(live) : collector_tend(live->collector);
		err = err ?: wait_once(live, collector_fd(live->collector), next_due_ns(live));
		if (!err && live->waiter.output_closed)
			err = -EPIPE;
		step = schedule_advance(&live->schedule, monotonic_ns());
	}
	collector_stop(live->collector);
	return err ?: report(live);
}

/* A command that only set the duration is stopped. One whose VMs we measured is not ours to. */
static void outlast_command(struct live *live)
{
	struct child *child = &live->child;

	if (child->pid && !child->was_asked_to_stop) {
		if (live->targets.scope == SCOPE_DESCENDANTS)
			note("measuring has ended; waiting for the command");
		else
			child_ask_to_stop(child, SIGTERM);
	}
	while (child->pid) {
		const bool was_asked = child->was_asked_to_stop;

		/* It need not obey, so a signal after the first ends our wait. */
		live->waiter.stop_signal = 0;
		if (wait_once(live, -1, NEVER) || (was_asked && live->waiter.stop_signal))
			break;
	}
}

static int live_run(const struct options *options)
{
	struct live live = { .options = options, .orphan_check_ns = NEVER };
	int err = start(&live) ?: measure(&live);

	collector_free(live.collector);
	snapshot_free(&live.snapshot);
	named_event_free(live.event);
	outlast_command(&live);
	waiter_free(&live.waiter);
	targets_free(&live.targets);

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
		"  sudo kvmstat-bpf -i 1 --format json | jq .rows   for scripts\n"
		"  sudo kvmstat-bpf -- qemu-system-x86_64 ...       a boot, from its first exit\n",
	.sections = SECTION_WHICH | SECTION_WHEN | SECTION_HOW | SECTION_FORMAT | SECTION_KERNEL |
		    SECTION_GENERAL,
	.run = live_run,
};
