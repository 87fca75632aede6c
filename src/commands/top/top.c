// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The full-screen view: one loop that takes intervals, signals and keys, and draws. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/commands/command.h"
#include "src/commands/top/draw.h"
#include "src/commands/top/terminal.h"
#include "src/host/capabilities.h"
#include "src/session/schedule.h"
#include "src/session/session.h"

#define DEFAULT_INTERVAL_NS NSEC_PER_SEC
/* No signal need tell a running job that it is in the foreground again. */
#define BACKGROUND_CHECK_NS (250 * NSEC_PER_MSEC)

struct top {
	struct session session;
	struct schedule schedule;
	struct view_spec by_vcpu;
	struct log_book log;
	struct state state;
	bool is_silent;
};

static int start(struct top *top, const struct options *options)
{
	struct session *session = &top->session;
	int err = session_init(session, options, STDOUT_FILENO);

	err = err ?: session_attach(session);
	if (err)
		return err;
	top->by_vcpu = options->view;
	top->by_vcpu.grouping = BY_VCPU;
	collector_reduce_to(session->collector, &top->by_vcpu);
	top->schedule = schedule_new(collector_started_ns(session->collector),
				     options->interval_ns ?: DEFAULT_INTERVAL_NS, 0, 0);
	err = state_init(&top->state, options, collector_plan(session->collector), &top->log);
	err = err ?: waiter_watch_terminal(&session->waiter);
	return err ?: capabilities_drop(NULL, 0);
}

static int collect(struct top *top)
{
	struct collector *collector = top->session.collector;
	const uint64_t now_ns = monotonic_ns();
	const uint64_t tick = (now_ns - collector_started_ns(collector)) /
			      top->schedule.interval_ns;
	struct snapshot snapshots[NR_EVENT_KINDS] = {};
	int err = collector_tend(collector);

	if (err || schedule_advance(&top->schedule, now_ns) == SCHEDULE_WAIT)
		return err;
	err = collector_take(collector, snapshots);
	top->is_silent = snapshots->state == SOURCE_SILENT;
	err = err ?: state_add_interval(&top->state, snapshots, tick);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&snapshots[i]);
	return err;
}

static int draw(struct top *top)
{
	int err;

	if (top->state.wants_repainting || top->session.waiter.needs_repainting)
		terminal_doubt();
	top->state.wants_repainting = false;
	top->session.waiter.needs_repainting = false;
	err = terminal_take() ?: draw_screen(&top->state, top->schedule.interval_ns);
	if (!err)
		terminal_show();
	return err;
}

static int converse(struct top *top)
{
	int err = terminal_take();

	for (int key; !err && !top->state.wants_quitting && (key = terminal_read_key());)
		err = state_press(&top->state, key);
	return err ?: draw(top);
}

static int step(struct top *top)
{
	struct waiter *waiter = &top->session.waiter;
	const bool is_ours = terminal_is_ours();
	const uint64_t check_ns = is_ours ? NEVER : monotonic_ns() + BACKGROUND_CHECK_NS;
	int err = collect(top);

	if (!err && is_ours)
		err = converse(top);
	if (err || top->state.wants_quitting)
		return err;

	waiter->input_fd = is_ours ? STDIN_FILENO : -1;
	err = session_wait(&top->session, MIN(schedule_due_ns(&top->schedule), check_ns));
	if (waiter->wants_suspending)
		terminal_suspend();
	waiter->wants_suspending = false;
	return err;
}

static int watch(struct top *top)
{
	const struct session *session = &top->session;
	int err = 0;

	while (!err && !top->state.wants_quitting && !session->waiter.output_closed &&
	       !session_is_over(session))
		err = step(top);
	if (session_is_over(session) && !session->waiter.stop_signal)
		note("the last of the given processes has ended");
	return err ?: top->is_silent ? -ENODATA : 0;
}

static int top_run(const struct options *options)
{
	struct top *top;
	int err = terminal_check();

	if (err)
		return err;
	top = calloc(1, sizeof(*top));
	if (!top)
		return fail_no_memory();

	top->log.holds_back = isatty(STDERR_FILENO);
	log_book_open(&top->log);
	err = start(top, options) ?: watch(top);
	terminal_close();
	log_book_close();

	state_free(&top->state);
	session_free(&top->session);
	free(top);
	return err;
}

const struct command command_top = {
	.name = "top",
	.usage = "top [OPTIONS]",
	.summary = "Watch VMs, vCPUs, reasons and their latencies on a full screen.",
	.examples =
		"  sudo kvmstat-bpf top                    every VM, each second; ? lists keys\n"
		"  sudo kvmstat-bpf top --no-idle -k total which VM costs the host most time?\n"
		"  sudo kvmstat-bpf top --breakdown        guest, VMM or host?\n"
		"  sudo kvmstat-bpf top --event mmio,msr   which addresses or MSRs? e switches\n"
		"  sudo kvmstat-bpf top --vm web-1 -i 5    a longer memory for the heat map\n",
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_ORDER | SECTION_BREAKDOWN |
		    SECTION_NAMES | SECTION_KERNEL | SECTION_GUEST | SECTION_GENERAL,
	.run = top_run,
};
