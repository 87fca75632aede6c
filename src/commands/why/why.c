// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "why": measures for a few seconds, or reads files, and says what slows each VM. */
#include <string.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/why/attempts.h"
#include "src/commands/why/json.h"
#include "src/commands/why/survey.h"
#include "src/counters/kernel/source.h"
#include "src/findings/print.h"
#include "src/host/host.h"
#include "src/output/text.h"
#include "src/playback/playback.h"
#include "src/record/recorder.h"

#define DEFAULT_DURATION_NS (5 * NSEC_PER_SEC)

struct why_options {
	struct options shared;
	double threshold_percent; /* 0 for the default */
};

static int set_threshold(struct options *options, const char *value)
{
	struct why_options *own = container_of(options, struct why_options, shared);

	if (!percent_parse(value, &own->threshold_percent) || !(own->threshold_percent > 0) ||
	    own->threshold_percent > 100)
		return fail_usage(
			"--above: '%s' is not a percentage above 0 and up to 100; give one such as 5 or 0.5",
			value);
	return 0;
}

static const struct option_spec option_above = {
	"above", 0, SECTION_HOW, "report what takes this much of a vCPU's time (10)",
	OPTION_VALUE("PERCENT", struct why_options, set_threshold)
};

static struct verdict_spec verdict_spec_of(const struct options *options,
					   const struct file_metadata *metadata)
{
	const struct why_options *own = container_of(options, const struct why_options, shared);

	return (struct verdict_spec){ metadata, &options->view.selection,
				      own->threshold_percent > 0 ? own->threshold_percent :
								   DEFAULT_THRESHOLD_PERCENT };
}

static int judge(const struct options *options, const struct interval *interval,
		 const struct file_metadata *metadata)
{
	const struct verdict_spec spec = verdict_spec_of(options, metadata);
	FILE *stream = options->output.stream;
	struct verdict verdict;
	int err;

	if (interval->state == SOURCE_SILENT)
		return fail(
			-ENODATA,
			"nothing was measured, as KVM's tracepoints did not fire; see 'kvmstat-bpf check'");
	if (options->output.is_terminal) {
		fputs("Measured", stream);
		host_and_time_print(&(struct output){ .stream = stream, .recorded = metadata },
				    interval);
		fputs("\n\n", stream);
	}
	err = verdict_reach(&verdict, interval, &spec);
	if (!err && options->output.format == &format_json)
		err = verdict_print_json(stream, &verdict, interval);
	else if (!err)
		verdict_print(stream, &verdict);
	verdict_free(&verdict);
	return err ?: stream_flush(stream);
}

static int judge_files(const struct options *options)
{
	struct playback_spec spec = playback_spec_of(options);
	struct view_spec view = options->view;
	struct playback playback;
	int err;

	view.grouping = BY_VCPU;
	spec.view = &view;
	spec.wants_everything = true;
	playback = playback_new(spec);
	err = playback_run(&playback, options->files, options->nr_files);
	err = err ?: judge(options, &playback.sum, &playback.contents.common);
	err = err ?: playback_damage_error(&playback);
	playback_free(&playback);
	return err;
}

struct live_run {
	struct session_ops ops;
	const struct options *options;
	struct record_spec record;
	struct recorder recorder; /* used only with -o */
	struct file_metadata metadata;
	struct survey survey;
	struct interval sum;
	struct log_buffer log; /* holds back the errors of an attempt that another will follow */
	bool has_attached;
};

static int on_attached(struct session_ops *ops, struct session *session)
{
	struct live_run *run = container_of(ops, struct live_run, ops);
	struct session_ops *recorder = &run->recorder.ops;

	run->has_attached = true;
	log_buffer_close();
	run->metadata = session_metadata(session);
	return (run->record.path ? recorder->attached(recorder, session) : 0) ?:
		       survey_start(&run->survey, &run->options->view.selection);
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct live_run *run = container_of(ops, struct live_run, ops);
	const struct verdict_spec spec = verdict_spec_of(run->options, &run->metadata);
	struct session_ops *recorder = &run->recorder.ops;
	int err = survey_read(&run->survey, interval, &spec);

	if (!err && run->record.path)
		err = recorder->interval(recorder, session, interval, is_last);
	err = err ?: interval_merge(&run->sum, interval);
	if (err || !is_last || session->loop.output_closed || session->spec->owns_stdout)
		return err;
	host_facts_read(&run->metadata.host);
	return judge(run->options, &run->sum, &run->metadata);
}

static int try_attempts(struct live_run *run, struct session_spec session)
{
	const char *wanted_mode = run->options->source.attach_mode;
	struct kernel_counters counters = kernel_counters_new();
	int err = -EOPNOTSUPP;

	for (const struct attempt *attempt = attempts;
	     attempt->attach_mode && err == -EOPNOTSUPP && !run->has_attached; attempt++) {
		if (wanted_mode && strcmp(wanted_mode, attempt->attach_mode) != 0)
			continue;
		run->log = (struct log_buffer){ .defers_stderr = !run->options->source.is_verbose };
		log_buffer_open(&run->log);
		attempt_apply(attempt, &session, &counters.source);
		err = command_measure(run->options, session, &run->ops);
	}
	log_buffer_close();
	kernel_counters_free(&counters);
	return err;
}

static int judge_host(const struct options *options)
{
	struct session_spec session = session_spec_of(options);
	struct live_run *run = calloc(1, sizeof(*run));
	int err = 0;

	if (!run)
		return fail_no_memory();
	run->ops = (struct session_ops){ .attached = on_attached, .interval = on_interval };
	run->options = options;
	run->record = options->record;
	run->record.is_quiet = true;
	session.view.grouping = BY_VCPU;
	session.schedule.interval_ns = DEFAULT_DURATION_NS;
	session.schedule.duration_ns = options->schedule.duration_ns ?: DEFAULT_DURATION_NS;
	session.inspects_processes = session.reads_any_files = true;
	if (run->record.path)
		err = recorder_init(&run->recorder, &run->record, &options->output, &options->view,
				    &session);
	err = err ?: try_attempts(run, session);
	if (run->record.path) {
		if (!err)
			recorder_print_summary(&run->recorder);
		recorder_free(&run->recorder);
	}
	survey_free(&run->survey);
	interval_free(&run->sum);
	free(run);
	return err;
}

static int why_run(const struct options *options)
{
	if (options->output.format == &format_csv)
		return fail_usage("'why' has no format 'csv'; use text or json");
	if (options->nr_files && (options->record.path || options->source.attach_mode))
		return fail_usage(
			"-o and --attach are for measuring this host; leave them out, or name no file");
	if (!options->nr_files && (options->window.from.kind || options->window.to.kind))
		return fail_usage("--from and --to are for files; name one, or use --for");
	return options->nr_files ? judge_files(options) : judge_host(options);
}

const struct command command_why = {
	.name = "why",
	.usage = "why [OPTIONS] [FILE...]",
	.summary = "Say what slows each VM, with the evidence and the cure.",
	.examples = "  sudo kvmstat-bpf why                       every VM, for 5 seconds\n"
		    "  sudo kvmstat-bpf why --vm web-1 --for 30 --above 2\n"
		    "  sudo kvmstat-bpf why -o slow.kvmstat       keep it for a colleague\n"
		    "  kvmstat-bpf why /var/log/exits --from 'today 02:10' --for 10m\n",
	.options = OPTIONS(&option_all, &option_pid, &option_vm, &option_cgroup, &option_for,
			   WINDOW_OPTIONS, &option_above, &option_line_format, &option_output,
			   &option_force, KERNEL_OPTIONS),
	.operands = OPERANDS_FILES,
	.run = why_run,
};
