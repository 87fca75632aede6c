// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "report": prints the same tables as the live report from files, or what report.h lists. */
#include "src/commands/report/report.h"

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/counters/print.h"
#include "src/playback/playback.h"

struct report_options {
	struct options shared;
	bool wants_heatmap;
	bool wants_svg;
	bool wants_html;
	struct record_spec cut;
};

static const struct option_spec option_heatmap = {
	"heatmap", 0, SECTION_HOW, "show latency over time, in place of the table",
	OPTION_SWITCH(struct report_options, wants_heatmap)
};

static const struct option_spec option_svg = { "svg", 0, SECTION_HOW,
					       "print a heat map of latency over time as SVG",
					       OPTION_SWITCH(struct report_options, wants_svg) };

static const struct option_spec option_html = {
	"html", 0, SECTION_HOW, "print one web page with findings, tables and heat maps",
	OPTION_SWITCH(struct report_options, wants_html)
};

#define SECTION_COPY "Copy"

static const struct option_spec option_cut = {
	"output", 'o', SECTION_COPY, "copy what is selected to a new recording",
	OPTION_TEXT("FILE", struct report_options, cut.path)
};

static const struct option_spec option_replace = {
	"force", 0, SECTION_COPY, "replace the file that -o names",
	OPTION_SWITCH(struct report_options, cut.may_overwrite)
};

struct file_report {
	struct playback playback;
	const struct options *options;
	/* The reports so far, while --reason has a name that only a later interval may define. */
	FILE *held;
	char *held_text;
	size_t held_size;
};

static int print_held(struct file_report *report)
{
	FILE *stream = report->options->output.stream;

	if (!report->held)
		return 0;
	fclose(report->held);
	report->held = NULL;
	fwrite(report->held_text, 1, report->held_size, stream);
	return stream_flush(stream);
}

static int print_sum(struct playback *playback)
{
	struct file_report *report = container_of(playback, struct file_report, playback);
	struct output output = report->options->output;
	int err = 0;

	if (playback_may_fail_on_reason(playback)) {
		if (!report->held)
			report->held = open_memstream(&report->held_text, &report->held_size);
		output.stream = report->held;
	} else {
		err = print_held(report);
	}
	if (err || !output.stream)
		return err ?: fail_no_memory();
	output.recorded = &playback->contents.common;
	if (!playback->nr_shown)
		(output.shows_counters ? counters_begin : output_begin)(&output);
	if (output.shows_counters)
		return counters_report(&output, &playback->sum, &report->options->view);
	return output_report(&output, &playback->sum, &report->options->view);
}

static int print_tables(const struct options *options)
{
	const struct view_spec view = options->output.shows_counters ?
					      options->view :
					      output_source_view(&options->output, &options->view);
	struct playback_spec spec = playback_spec_of(options);
	struct file_report report = { .options = options };
	int err;

	spec.view = &view;
	spec.can_do_without_times = !options->wants_summary && !options->output.shows_histograms;
	report.playback = playback_new(spec);
	report.playback.show = print_sum;
	err = playback_run(&report.playback, options->files, options->nr_files);
	err = err ?: print_held(&report);
	err = err ?: playback_damage_error(&report.playback);
	if (report.held)
		fclose(report.held);
	free(report.held_text);
	playback_free(&report.playback);
	return err;
}

static int run(const struct options *options)
{
	const struct report_options *own = container_of(options, const struct report_options,
							shared);

	if (!options->nr_files)
		return fail_usage("'report' needs a file; name one, or - for standard input");
	if (own->cut.path && (!*own->cut.path || own->wants_heatmap || own->wants_svg ||
			      own->wants_html || options->output.format != &format_text))
		return fail_usage(
			"-o needs the name of a recording to write; to save a report or a picture, use '>'");
	if (own->cut.path)
		return cut_write(options, own->cut);
	if (own->wants_html && (own->wants_svg || options->output.shows_counters))
		return fail_usage("--html makes a page of its own; leave out --svg and --counters");
	if (own->wants_html)
		return page_print(options);
	if (options->output.shows_counters && (own->wants_heatmap || own->wants_svg))
		return fail_usage(
			"counters have no latencies for a heat map; leave --counters out");
	if (own->wants_heatmap || own->wants_svg)
		return heatmaps_print(options, own->wants_svg);
	if (options->output.shows_counters)
		return counters_check_format(&options->output) ?: print_tables(options);
	return print_tables(options);
}

const struct command command_report = {
	.name = "report",
	.usage = "report [OPTIONS] FILE...",
	.summary = "Print the report from recordings or perf's files; needs no privilege.",
	.examples =
		"  kvmstat-bpf report before.kvmstat --by vm --percentiles\n"
		"  kvmstat-bpf report /var/log/exits --from 14:30 --to 14:45 -i 1m\n"
		"  kvmstat-bpf report /var/log/exits --from -10m --vm web-1 -o ticket.kvmstat\n"
		"  kvmstat-bpf report perf.data.guest --event mmio --histogram\n"
		"  kvmstat-bpf report before.kvmstat --no-idle --heatmap --svg >latency.svg\n"
		"  kvmstat-bpf report /var/log/exits --from 'yesterday 23:00' --html >night.html\n",
	.options = OPTIONS(SELECTION_OPTIONS, SCHEDULE_OPTIONS, WINDOW_OPTIONS, REPORT_OPTIONS,
			   &option_counters, &option_heatmap, &option_svg, &option_html,
			   &option_cut, &option_replace, GUEST_OPTIONS, FILE_OPTIONS),
	.operands = OPERANDS_FILES,
	.run = run,
};
