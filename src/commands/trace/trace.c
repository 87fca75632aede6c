// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints slow exits as they end, and once a second what they do not tell. */
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/path.h"
#include "src/commands/command.h"
#include "src/commands/trace/printer.h"
#include "src/session/schedule.h"
#include "src/session/session.h"

/* How long we go on printing after Ctrl-C. A full ring can take a slow reader minutes. */
#define GRACE_NS NSEC_PER_SEC

struct trace {
	const struct options *options;
	struct session session;
	struct snapshot snapshots[NR_EVENT_KINDS];
	struct symbols symbols;
	struct record_places places;
	struct printer printer;
	struct trace_totals totals;
	uint64_t give_up_ns;
	uint64_t nr_given_up;
};

/* Counts the line either way. */
static bool has_time_for_line(struct trace *trace)
{
	bool has_time;

	if (trace->give_up_ns == NEVER && waiter_is_told_to_stop(&trace->session.waiter))
		trace->give_up_ns = monotonic_ns() + GRACE_NS;
	has_time = monotonic_ns() < trace->give_up_ns;
	trace->totals.nr_shown += has_time;
	trace->nr_given_up += !has_time;
	return has_time;
}

static int check_stream(const struct trace *trace)
{
	FILE *stream = trace->options->output.stream;

	return ferror(stream) ? stream_flush(stream) : 0;
}

static int show_exit(void *context, const struct slow_exit *exit)
{
	struct trace *trace = context;

	if (!has_time_for_line(trace))
		return 0;
	return trace->printer.format->exit(&trace->printer, exit) ?: check_stream(trace);
}

static int show_note(void *context, const struct single_note *note)
{
	struct trace *trace = context;
	struct particulars particulars;

	if (!has_time_for_line(trace))
		return 0;
	particulars = particulars_of(&trace->places, note);
	return trace->printer.format->single(&trace->printer, note, &particulars) ?:
		       check_stream(trace);
}

static int show_stuck(const struct trace *trace, const struct snapshot *snapshot)
{
	struct view view = {};
	int err = view_build(&view, snapshot, &trace->options->view);

	for (size_t i = 0; i < view.nr_standings && !err; i++)
		if (standing_is_stuck(view.standings[i]))
			err = trace->printer.format->stuck(&trace->printer, snapshot,
							   view.standings[i]);
	view_free(&view);
	return err;
}

static int show_missing(struct trace *trace, const struct snapshot *snapshots)
{
	const struct collector *collector = trace->session.collector;
	const struct printer *printer = &trace->printer;
	const uint64_t nr_left_out = collector_left_out(collector) + trace->nr_given_up;
	struct trace_totals *totals = &trace->totals;
	int err = 0;

	if (nr_left_out > totals->nr_left_out) {
		err = printer->format->left_out(printer, snapshots,
						nr_left_out - totals->nr_left_out);
		totals->nr_left_out = nr_left_out;
	}
	for (size_t i = 0; i < collector_plan(collector)->nr_events && !err; i++) {
		totals->nr_dropped += snapshot_dropped(&snapshots[i]);
		if (snapshot_dropped(&snapshots[i]))
			err = printer->format->dropped(printer, &snapshots[i]);
	}
	return err;
}

static int take_stock(struct trace *trace, bool is_last)
{
	struct snapshot *snapshots = trace->snapshots;
	int err = session_take(&trace->session, snapshots);

	err = err ?: show_missing(trace, snapshots);
	err = err ?: show_stuck(trace, snapshots);
	if (!err && is_last)
		err = trace->printer.format->end(&trace->printer, snapshots, &trace->totals);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&snapshots[i]);
	return err;
}

static int follow(struct trace *trace)
{
	struct session *session = &trace->session;
	struct schedule schedule = schedule_new(collector_started_ns(session->collector),
						NSEC_PER_SEC, 0, trace->options->duration_ns);
	FILE *stream = trace->options->output.stream;
	enum schedule_step step = SCHEDULE_WAIT;
	int err = 0;

	if (trace->printer.format->begin)
		trace->printer.format->begin(&trace->printer);

	while (!err && step != SCHEDULE_END && !session_is_over(session)) {
		err = step == SCHEDULE_REPORT ? take_stock(trace, false) :
						collector_tend(session->collector);
		err = err ?: stream_flush(stream);
		err = err ?: session_wait(session, schedule_due_ns(&schedule));
		if (!err && session->waiter.output_closed)
			err = -EPIPE;
		step = schedule_advance(&schedule, monotonic_ns());
	}
	collector_stop(session->collector);
	err = err ?: take_stock(trace, true);
	return err ?: stream_flush(stream);
}

static void prepare_for_notes(struct trace *trace)
{
	const struct plan *plan = collector_plan(trace->session.collector);

	trace->places.roles = &trace->session.decoder.roles;
	trace->printer.has_only_notes = true;
	for (size_t i = 0; i < plan->nr_events; i++) {
		record_places_find(&trace->places, plan->events[i]);
		trace->printer.has_only_notes &= plan->events[i]->kind >= FIRST_NOTED_EVENT;
	}
}

static int start(struct trace *trace)
{
	const struct options *options = trace->options;
	struct session *session = &trace->session;
	const struct programs *programs;
	int err = session_init(session, options, fileno(options->output.stream));

	session->slow = (struct slow_spec){
		.is_on = true,
		.has_stacks = options->wants_stacks,
		.per_second = options->rate,
		.min_ns = options->slower_than_ns,
		.selection = &options->view.selection,
		.handle = show_exit,
		.handle_note = show_note,
		.context = trace,
	};
	err = err ?: session_attach(session);
	if (!err && options->wants_stacks)
		err = symbols_read_host(&trace->symbols);
	if (err)
		return err;

	programs = collector_programs(session->collector);
	trace->printer.has_breakdown = programs->config->has_breakdown;
	prepare_for_notes(trace);
	if (!trace->printer.has_breakdown && !trace->printer.has_only_notes)
		note("exits are not split into parts, which takes %s",
		     programs->path->is_raw ?
			     "a kernel built with CONFIG_SCHEDSTATS=y" :
			     "raw tracepoints; see what 'kvmstat-bpf check' says of those");
	return session_begin(session);
}

static int trace_run(const struct options *options)
{
	const struct format *format = options->output.format;
	struct trace trace = { .options = options, .give_up_ns = NEVER };
	int err;

	if (format != &format_text && format != &format_json)
		return fail_usage("--format: 'trace' has no format '%s'; use text or json",
				  format->name);
	for (size_t i = 0; i < options->nr_events; i++)
		if (!strcmp(options->event_names[i], "cycles"))
			return fail_usage(
				"--event: the samples of cycles are no exits to trace; use 'profile --cycles'");
	trace.printer = (struct printer){
		.format = format == &format_json ? &trace_json : &trace_text,
		.output = &options->output,
		.symbols = options->wants_stacks ? &trace.symbols : NULL,
	};
	err = start(&trace) ?: follow(&trace);
	symbols_free(&trace.symbols);
	return session_end(&trace.session, err);
}

const struct command command_trace = {
	.name = "trace",
	.usage = "trace [OPTIONS] [-- COMMAND...]",
	.summary = "Print each slow exit as it ends, as text or JSON.",
	.examples = "  sudo kvmstat-bpf trace --no-idle                    those of 1 ms or more\n"
		    "  sudo kvmstat-bpf trace --vm db --no-idle --stacks   where does it sleep?\n"
		    "  sudo kvmstat-bpf trace --event mmio --slower-than 50us --names\n"
		    "  sudo kvmstat-bpf trace --for 1m --format json >exits.json\n",
	.sections = SECTION_WHICH | SECTION_DURATION | SECTION_NAMES | SECTION_FORMAT |
		    SECTION_TRACE | SECTION_KERNEL | SECTION_GENERAL,
	.runs_programs = true,
	.run = trace_run,
};
