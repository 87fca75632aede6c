// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "trace": prints slow exits as they end, and once a second the drops and the stalls. */
#include <string.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/trace/printer.h"
#include "src/decode/decoder.h"
#include "src/session/stop_signals.h"

#define DEFAULT_THRESHOLD_NS NSEC_PER_MSEC
/* How long to print after Ctrl-C. A slow reader could take minutes to drain a full ring buffer. */
#define GRACE_NS NSEC_PER_SEC

enum { DEFAULT_RATE = 100, MAX_RATE = 10 * 1000 * 1000 };

struct trace_options {
	struct options shared;
	bool has_threshold;
	uint64_t threshold_ns;
	uint32_t rate;
	bool wants_stacks;
};

static int set_threshold(struct options *options, const char *value)
{
	struct trace_options *own = container_of(options, struct trace_options, shared);

	own->has_threshold = true;
	if (!duration_parse(value, &own->threshold_ns))
		return fail_usage(
			"--slower-than: '%s' is not a duration; give one such as 50us or 2ms, or 0 for every exit",
			value);
	return 0;
}

static int set_rate(struct options *options, const char *value)
{
	uint64_t rate;

	if (!number_parse(value, &rate) || !rate || rate > MAX_RATE)
		return fail_usage("--rate: '%s' is out of range; give a number from 1 to %d", value,
				  MAX_RATE);
	container_of(options, struct trace_options, shared)->rate = (uint32_t)rate;
	return 0;
}

#define SECTION_TRACE "Single exits"

static const struct option_spec option_slower_than = {
	"slower-than", 0, SECTION_TRACE, "show exits that take this long (1ms), or 0 for all",
	OPTION_VALUE("TIME", struct trace_options, set_threshold)
};

static const struct option_spec option_rate = {
	"rate", 0, SECTION_TRACE, "show at most this many a second for each vCPU (100)",
	OPTION_VALUE("COUNT", struct trace_options, set_rate)
};

static const struct option_spec option_stacks = {
	"stacks", 0, SECTION_TRACE, "add the host kernel stack of each exit's longest sleep",
	OPTION_SWITCH(struct trace_options, wants_stacks)
};

struct tracer {
	struct session_ops ops;
	struct trace_handler handler;
	const struct session *session;
	struct symbols symbols;
	struct record_places places;
	struct printer printer;
	struct trace_totals totals;
	uint64_t end_realtime_ns; /* of --for, which holds even if we are late to detach */
	uint64_t give_up_ns;
	uint64_t nr_given_up;
};

/* False once the output has closed or GRACE_NS has run out. Counts the line either way. */
static bool has_time_for_line(struct tracer *tracer)
{
	bool has_time;

	if (tracer->give_up_ns == NEVER && stop_signals_have_come())
		tracer->give_up_ns = monotonic_ns() + GRACE_NS;
	has_time = monotonic_ns() < tracer->give_up_ns && !tracer->session->loop.output_closed;
	tracer->totals.nr_shown += has_time;
	tracer->nr_given_up += !has_time;
	return has_time;
}

static int check_stream(const struct printer *printer)
{
	return ferror(printer->output->stream) ? stream_flush(printer->output->stream) : 0;
}

static int show_exit(struct trace_handler *handler, const struct slow_exit *exit)
{
	struct tracer *tracer = container_of(handler, struct tracer, handler);
	const struct printer *printer = &tracer->printer;

	if (exit->end_realtime_ns > tracer->end_realtime_ns || !has_time_for_line(tracer))
		return 0;
	return printer->format->exit(printer, exit) ?: check_stream(printer);
}

static int show_event(struct trace_handler *handler, const struct traced_event *event)
{
	struct tracer *tracer = container_of(handler, struct tracer, handler);
	const struct printer *printer = &tracer->printer;
	struct record_fields fields;

	if (event->realtime_ns > tracer->end_realtime_ns || !has_time_for_line(tracer))
		return 0;
	record_fields_read(&fields, &tracer->places, event->raw);
	return printer->format->event(printer, event, &fields) ?: check_stream(printer);
}

static int show_stalls(const struct tracer *tracer, const struct interval *interval)
{
	const struct printer *printer = &tracer->printer;
	struct view view;
	int err = view_build(&view, interval, 0, &tracer->session->spec->view);

	for (size_t i = 0; i < view.nr_statuses && !err; i++) {
		if (status_is_stuck(view.statuses[i]))
			err = printer->format->stuck(printer, interval, view.statuses[i]);
		else if (view.statuses[i]->throttled_ns)
			err = printer->format->throttled(printer, interval, view.statuses[i]);
	}
	view_free(&view);
	return err;
}

static int show_missing(struct tracer *tracer, const struct interval *interval)
{
	const uint64_t nr_left_out = collector_left_out(tracer->session->collector) +
				     tracer->nr_given_up;
	const struct printer *printer = &tracer->printer;
	struct trace_totals *totals = &tracer->totals;
	int err = 0;

	if (nr_left_out > totals->nr_left_out) {
		err = printer->format->left_out(printer, interval,
						nr_left_out - totals->nr_left_out);
		totals->nr_left_out = nr_left_out;
	}
	for (size_t i = 0; i < interval->nr_events && !err; i++) {
		const struct snapshot *snapshot = &interval->snapshots[i];

		totals->nr_dropped += snapshot_dropped(snapshot);
		if (snapshot_dropped(snapshot))
			err = printer->format->dropped(printer, interval, snapshot);
	}
	return err;
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct tracer *tracer = container_of(ops, struct tracer, ops);
	const struct printer *printer = &tracer->printer;
	int err;

	if (session->loop.output_closed)
		return 0;
	err = show_missing(tracer, interval) ?: show_stalls(tracer, interval);
	if (!err && is_last)
		err = printer->format->end(printer, interval, &tracer->totals);
	return err ?: stream_flush(printer->output->stream);
}

static int on_attached(struct session_ops *ops, struct session *session)
{
	struct tracer *tracer = container_of(ops, struct tracer, ops);
	const struct programs *programs = collector_programs(session->collector);
	const struct plan *plan = collector_plan(session->collector);
	struct printer *printer = &tracer->printer;

	tracer->session = session;
	tracer->places.roles = &decoder_of(plan->namer)->roles;
	for (size_t i = 0; i < plan->nr_events; i++)
		record_places_find(&tracer->places, plan->events[i]);
	printer->has_only_records = !(plan_event_set(plan) & ~events_with(SENDS_RECORDS));
	printer->has_breakdown = programs_have_breakdown(programs);
	if (!printer->has_breakdown && !printer->has_only_records)
		notice("exits are not split into parts, which takes %s",
		       programs->mode->is_raw ?
			       "a kernel built with CONFIG_SCHEDSTATS=y" :
			       "raw tracepoints; see what 'kvmstat-bpf check' says of those");
	if (session->spec->schedule.duration_ns)
		tracer->end_realtime_ns = clock_ns(CLOCK_REALTIME) - monotonic_ns() +
					  session->schedule.end_ns;
	return 0;
}

/* /proc/kallsyms takes CAP_SYSLOG, and on a busy host many seconds. */
static int on_prepare(struct session_ops *ops, struct session *session)
{
	struct tracer *tracer = container_of(ops, struct tracer, ops);

	return tracer->printer.symbols ? symbols_read_host(&tracer->symbols) : 0;
}

static int on_begin(struct session_ops *ops, struct session *session)
{
	const struct printer *printer = &container_of(ops, struct tracer, ops)->printer;

	if (printer->format->begin)
		printer->format->begin(printer);
	return 0;
}

static int on_poll(struct session_ops *ops, struct session *session)
{
	return stream_flush(session->spec->output);
}

static int check_options(const struct options *options)
{
	const struct selection *selection = &options->view.selection;
	const struct format *format = options->output.format;

	if (format != &format_text && format != &format_json)
		return fail_usage("--format: 'trace' has no format '%s'; use text or json",
				  format->name);
	for (size_t i = 0; i < selection->nr_event_names; i++)
		if (!strcmp(selection->event_names[i], "cycles") ||
		    !strcmp(selection->event_names[i], "host"))
			return fail_usage(
				"--event: the samples of %s are no exits to trace; use 'profile --cycles'",
				selection->event_names[i]);
	return 0;
}

static int trace_run(const struct options *options)
{
	const struct trace_options *own = container_of(options, const struct trace_options, shared);
	struct session_spec session = session_spec_of(options);
	struct tracer tracer = {
		.ops = { .prepare = on_prepare,
			 .attached = on_attached,
			 .begin = on_begin,
			 .interval = on_interval,
			 .poll = on_poll },
		.handler = { show_exit, show_event },
		.printer.format = options->output.format == &format_json ? &trace_json :
									   &trace_text,
		.printer.output = &options->output,
		.printer.symbols = own->wants_stacks ? &tracer.symbols : NULL,
		.end_realtime_ns = NEVER,
		.give_up_ns = NEVER,
	};
	int result;

	session.schedule.interval_ns = NSEC_PER_SEC;
	session.needs_breakdown = own->wants_stacks;
	session.trace = (struct trace_spec){
		.is_on = true,
		.has_stacks = own->wants_stacks,
		.per_second = own->rate ?: DEFAULT_RATE,
		.min_ns = own->has_threshold ? own->threshold_ns : DEFAULT_THRESHOLD_NS,
		.selection = &options->view.selection,
		.handler = &tracer.handler,
	};
	result = check_options(options) ?: command_measure(options, session, &tracer.ops);
	symbols_free(&tracer.symbols);
	return result;
}

const struct command command_trace = {
	.name = "trace",
	.usage = "trace [OPTIONS] [-- COMMAND...]",
	.summary = "Print each slow exit as it ends, as text or JSON.",
	.examples = "  sudo kvmstat-bpf trace --no-idle                    those of 1 ms or more\n"
		    "  sudo kvmstat-bpf trace --vm db --no-idle --stacks   where does it sleep?\n"
		    "  sudo kvmstat-bpf trace --event mmio --slower-than 50us --names\n"
		    "  sudo kvmstat-bpf trace --for 1m --format json >exits.json\n",
	.options = OPTIONS(SELECTION_OPTIONS, &option_for, &option_names, &option_line_format,
			   &option_slower_than, &option_rate, &option_stacks, GUEST_OPTIONS,
			   KERNEL_OPTIONS),
	.operands = OPERANDS_PROGRAM,
	.run = trace_run,
};
