// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "top", the full-screen view. Each pass of the session's loop reads the keys and redraws. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/commands/commands.h"
#include "src/commands/top/draw.h"
#include "src/commands/top/terminal.h"
#include "src/host/host.h"

#define DEFAULT_INTERVAL_NS NSEC_PER_SEC
/* A running job gets no signal when it is brought to the foreground, so we look this often. */
#define BACKGROUND_CHECK_NS (250 * NSEC_PER_MSEC)

struct top {
	struct session_ops ops;
	const struct options *options;
	struct log_buffer log;
	struct state state;
};

static int on_attached(struct session_ops *ops, struct session *session)
{
	struct top *top = container_of(ops, struct top, ops);
	const int err = state_init(&top->state, top->options, collector_plan(session->collector),
				   &top->log);

	top->state.metadata = session_metadata(session);
	host_facts_read(&top->state.metadata.host);
	return err;
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct top *top = container_of(ops, struct top, ops);

	if (!is_last)
		return state_add_interval(&top->state, interval, session->schedule.nr_intervals);
	terminal_close();
	if (!session->is_done && !session->loop.stop_signal && !session->loop.output_closed)
		notice("the last of the given processes has ended");
	return 0;
}

static int read_keys_and_draw(struct top *top, struct session *session)
{
	int err = terminal_take();

	for (int key; !err && !top->state.wants_quitting && (key = terminal_read_key());)
		err = state_press(&top->state, key);
	session->is_done = top->state.wants_quitting;
	if (err || session->is_done)
		return err;

	if (top->state.wants_repainting || session->loop.needs_repainting)
		terminal_invalidate();
	top->state.wants_repainting = false;
	session->loop.needs_repainting = false;
	err = terminal_take() ?: draw_screen(&top->state, session->spec->schedule.interval_ns);
	if (!err)
		terminal_show();
	return err;
}

static int on_poll(struct session_ops *ops, struct session *session)
{
	bool is_in_foreground;

	if (session->loop.wants_suspending)
		terminal_suspend();
	session->loop.wants_suspending = false;

	is_in_foreground = terminal_is_ours();
	session->loop.input_fd = is_in_foreground ? STDIN_FILENO : -1;
	session->wake_ns = is_in_foreground ? NEVER : monotonic_ns() + BACKGROUND_CHECK_NS;
	return is_in_foreground ? read_keys_and_draw(container_of(ops, struct top, ops), session) :
				  0;
}

static int top_run(const struct options *options)
{
	struct session_spec session = session_spec_of(options);
	struct top *top;
	int err = terminal_check();

	if (err)
		return err;
	top = calloc(1, sizeof(*top));
	if (!top)
		return fail_no_memory();
	top->ops = (struct session_ops){ .attached = on_attached,
					 .interval = on_interval,
					 .poll = on_poll };
	top->options = options;
	session.view.grouping = BY_VCPU;
	session.schedule.interval_ns = options->schedule.interval_ns ?: DEFAULT_INTERVAL_NS;
	session.owns_terminal = true;

	top->log.defers_stderr = isatty(STDERR_FILENO);
	log_buffer_open(&top->log);
	err = command_measure(options, session, &top->ops);
	terminal_close();
	log_buffer_close();
	state_free(&top->state);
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
		"  sudo kvmstat-bpf top --breakdown        where does the time go?\n"
		"  sudo kvmstat-bpf top --event mmio,msr   which addresses or MSRs? e switches\n"
		"  sudo kvmstat-bpf top --vm web-1 -i 5    a longer memory for the heat map\n",
	.options = OPTIONS(SELECTION_OPTIONS, &option_interval, &option_key, &option_breakdown,
			   &option_names, GUEST_OPTIONS, KERNEL_OPTIONS),
	.run = top_run,
};
