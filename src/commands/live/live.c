// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report: attach, print each interval, and print once more at the end. */
#include "src/commands/live/live.h"

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/commands/command.h"
#include "src/session/schedule.h"

struct live {
	const struct options *options;
	struct rider *rider;
	struct session session;
	struct schedule schedule;
	struct view_spec each_vcpu;
	struct snapshot snapshots[NR_EVENT_KINDS];
};

static int start(struct live *live)
{
	const struct options *options = live->options;
	struct session *session = &live->session;
	struct rider *rider = live->rider;
	int err = session_init(session, options,
			       options->is_quiet ? -1 : fileno(options->output.stream));

	if (!err && rider->prepare)
		err = rider->prepare(rider, session);
	err = err ?: session_attach(session);
	if (!err && rider->begin)
		err = rider->begin(rider, session);
	if (err)
		return err;

	live->each_vcpu = options->view;
	live->each_vcpu.grouping = BY_VCPU;
	collector_reduce_to(session->collector, rider->take ? &live->each_vcpu : &options->view);
	live->schedule = schedule_new(collector_started_ns(session->collector),
				      options->interval_ns ?: rider->interval_ns, options->count,
				      options->duration_ns);
	return session_begin(session);
}

static void free_snapshots(struct snapshot snapshots[NR_EVENT_KINDS])
{
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&snapshots[i]);
}

static int take_with_rider(struct live *live, size_t nr_events)
{
	struct snapshot fresh[NR_EVENT_KINDS] = {};
	int err = session_take(&live->session, fresh);

	err = err ?: live->rider->take(live->rider, fresh, nr_events);
	for (size_t i = 0; i < nr_events && !err && !live->options->is_quiet; i++) {
		err = view_reduce(&live->options->view, &fresh[i]);
		err = err ?: snapshot_merge(&live->snapshots[i], &fresh[i]);
	}
	free_snapshots(fresh);
	return err;
}

static int report(struct live *live, bool is_last)
{
	const struct options *options = live->options;
	const size_t nr_events = collector_plan(live->session.collector)->nr_events;
	int err = live->rider->take ? take_with_rider(live, nr_events) :
				      session_take(&live->session, live->snapshots);

	if (options->is_quiet || !(options->interval_ns || is_last))
		return err;
	for (size_t i = 0; i < nr_events && !err; i++)
		err = output_report(&options->output, &live->snapshots[i], &options->view);
	err = err ?: stream_flush(options->output.stream);

	if (!options->is_cumulative)
		free_snapshots(live->snapshots);
	return err;
}

static bool is_over(struct live *live)
{
	return session_is_over(&live->session) ||
	       (live->rider->has_had_enough && live->rider->has_had_enough(live->rider));
}

static int measure(struct live *live)
{
	const struct output *output = &live->options->output;
	enum schedule_step step = SCHEDULE_WAIT;
	int err = 0;

	if (output->format->begin && !live->options->is_quiet)
		output->format->begin(output);

	while (!err && step != SCHEDULE_END && !is_over(live)) {
		err = step == SCHEDULE_REPORT ? report(live, false) :
						collector_tend(live->session.collector);
		err = err ?: session_wait(&live->session, schedule_due_ns(&live->schedule));
		if (!err && live->session.waiter.output_closed)
			err = -EPIPE;
		step = schedule_advance(&live->schedule, monotonic_ns());
	}
	collector_stop(live->session.collector);
	/* The rider loses nothing by a reader that has left. */
	if (err == -EPIPE && live->rider->take)
		return take_with_rider(live, collector_plan(live->session.collector)->nr_events) ?:
			       err;
	return err ?: report(live, true);
}

int live_run_with(const struct options *options, struct rider *rider)
{
	struct live live = { .options = options, .rider = rider };
	const int err = start(&live) ?: measure(&live);

	free_snapshots(live.snapshots);
	return session_end(&live.session, err);
}

static int live_run(const struct options *options)
{
	return live_run_with(options, &(struct rider){});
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
		    SECTION_FORMAT | SECTION_KERNEL | SECTION_GUEST | SECTION_GENERAL,
	.runs_programs = true,
	.run = live_run,
};
