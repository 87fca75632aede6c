// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report: attach, print each interval, and print once more at the end. */
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/commands/command.h"
#include "src/session/schedule.h"
#include "src/session/session.h"

struct live {
	const struct options *options;
	struct session session;
	struct schedule schedule;
	struct snapshot snapshots[NR_EVENT_KINDS];
};

static int start(struct live *live)
{
	const struct options *options = live->options;
	struct session *session = &live->session;
	int err = session_init(session, options, fileno(options->output.stream));

	err = err ?: session_attach(session);
	if (err)
		return err;
	collector_reduce_to(session->collector, &options->view);
	live->schedule = schedule_new(collector_started_ns(session->collector),
				      options->interval_ns, options->count, options->duration_ns);
	return session_begin(session);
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
	const struct collector *collector = live->session.collector;
	int err = session_take(&live->session, live->snapshots);

	for (size_t i = 0; i < collector_plan(collector)->nr_events && !err; i++)
		err = report_event(live->options, &live->snapshots[i]);
	err = err ?: stream_flush(live->options->output.stream);

	if (!live->options->is_cumulative)
		free_snapshots(live);
	return err;
}

static int measure(struct live *live)
{
	const struct output *output = &live->options->output;
	enum schedule_step step = SCHEDULE_WAIT;
	int err = 0;

	if (output->format->begin)
		output->format->begin(output);

	while (!err && step != SCHEDULE_END && !session_is_over(&live->session)) {
		err = step == SCHEDULE_REPORT ? report(live) :
						collector_tend(live->session.collector);
		err = err ?: session_wait(&live->session, schedule_due_ns(&live->schedule));
		if (!err && live->session.waiter.output_closed)
			err = -EPIPE;
		step = schedule_advance(&live->schedule, monotonic_ns());
	}
	collector_stop(live->session.collector);
	return err ?: report(live);
}

static int live_run(const struct options *options)
{
	struct live live = { .options = options };
	const int err = start(&live) ?: measure(&live);

	free_snapshots(&live);
	return session_end(&live.session, err);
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
	.runs_programs = true,
	.run = live_run,
};
