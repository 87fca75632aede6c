// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of "perf kvm stat report". Scripts read it, so its blanks and widths are perf's. */
#include "src/output/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/base/timestamp.h"
#include "src/model/filter_text.h"
#include "src/output/columns.h"
#include "src/output/terminal.h"

/* The least width of the name column. perf truncates longer names; we widen the column. */
enum {
	MIN_NAME_WIDTH = 20,
	PERF_NAME_WIDTH = 40, /* as in perf 6.12 and later */
};

static double microseconds(unsigned __int128 ns)
{
	return (double)ns / NSEC_PER_USEC;
}

static void print_time_and_rate(FILE *stream, const struct view *view)
{
	const struct interval *interval = view->interval;
	const double seconds = (double)MAX(interval->duration_ns, 1) / NSEC_PER_SEC;

	fputs(timestamp_local(interval->end_ns, DATE_AND_TIME, 3).text, stream);
	if (interval->state != SOURCE_SILENT)
		fprintf(stream, "  %.0f %s/s over %s", (double)view->samples / seconds,
			view->snapshot->event->kind == EVENT_VMEXIT ? "exits" : "events",
			duration_format(interval->duration_ns).text);
}

static void print_time_as_perf(FILE *stream, const struct view *view)
{
	/* Clear the screen first, as "perf kvm stat live" does. */
	if (isatty(fileno(stream)))
		fputs("\033[H\033[2J", stream);
	fputs(timestamp_local(view->interval->end_ns, TIME_OF_DAY, 6).text, stream);
}

/* Whether another VM has @group's pid. Groups are sorted by pid and VM: compare first and last. */
static bool shares_its_pid(const struct view *view, const struct group *group)
{
	const struct group *first = group;
	const struct group *last = group;

	while (first > view->groups && first[-1].vm->pid == group->vm->pid)
		first--;
	while (last < &view->groups[view->nr_groups - 1] && last[1].vm->pid == group->vm->pid)
		last++;
	return first->vm != last->vm;
}

static void print_vm(FILE *stream, const struct view *view, const struct group *group)
{
	fprintf(stream, "pid(s) %d (%s", group->vm->pid, group->vm->name);
	if (*group->vm->host)
		fprintf(stream, " on %s", group->vm->host);
	if (shares_its_pid(view, group))
		fprintf(stream, " #%" PRIu32, group->vm->id);
	fputc(')', stream);
}

static void print_title(const struct output *output, const struct view *view,
			const struct group *group)
{
	const struct id_list *vcpus = &view->spec->selection.vcpus;
	const struct filter_text *recorded = output->recorded ? &output->recorded->filter_text :
								NULL;
	FILE *stream = output->stream;

	fputs(output->is_terminal ? "\nAnalyze events for " : "\n\nAnalyze events for ", stream);
	if (group->vm)
		print_vm(stream, view, group);
	else if (recorded && *recorded->vms && !selection_names_vms(&view->spec->selection))
		fputs(recorded->vms, stream);
	else
		selected_vms_print(stream, &view->spec->selection);
	if (group->has_vcpu && group->vcpu == NO_VCPU) {
		fputs(", no VCPU", stream);
	} else if (group->has_vcpu) {
		fprintf(stream, ", VCPU %" PRIu32, group->vcpu);
	} else if (vcpus->nr_ranges) {
		fputs(", VCPU ", stream);
		id_list_print(stream, vcpus);
	} else if (recorded && *recorded->vcpus) {
		fprintf(stream, ", VCPU %s", recorded->vcpus);
	} else {
		fputs(", all VCPUs", stream);
	}
	fputs(":\n\n", stream);
}

/* perf's heading for "Avg time" ends this far before the end of its cells. */
enum { MEAN_HEADING_GAP = 10 };

static void print_header(const struct output *output, int name_width, const char *heading)
{
	int gap = 0;

	text_print_right(output->stream, name_width, heading);
	for (const struct column *column = columns; column < columns + nr_columns; column++) {
		if (!column_is_in_text(column, output))
			continue;
		fprintf(output->stream, "%*s", gap, "");
		gap = 0;
		if (column->style == AS_MEAN_AND_ERROR) {
			fprintf(output->stream, " %*s ", column->width - MEAN_HEADING_GAP,
				column->heading);
			gap = MEAN_HEADING_GAP - 1;
		} else {
			fprintf(output->stream, column->style == AS_WORDS ? "  %*s" : " %*s",
				column->width, column->heading);
		}
	}
	fputs("\n\n", output->stream);
}

static void print_cell(FILE *stream, const struct column *column, const struct group *group,
		       const struct line *line)
{
	const struct stats *stats = line->stats;
	const unsigned __int128 value = column->value ? column->value(stats, column->argument) : 0;

	switch (column->style) {
	case AS_COUNT:
		fprintf(stream, " %*s", column->width, number_format(value).text);
		break;
	case AS_MICROSECONDS:
		fprintf(stream, " %*.2fus", column->width - 2, microseconds(value));
		break;
	case AS_SHARE_OF_SAMPLES:
		fprintf(stream, " %*.2f%%", column->width - 1, percent(value, group->samples));
		break;
	case AS_SHARE_OF_TIME:
		fprintf(stream, " %*.2f%%", column->width - 1, percent(value, group->total_ns));
		break;
	case AS_SHARE_OF_LINE_TIME:
		fprintf(stream, " %*.2f%%", column->width - 1, percent(value, stats->total_ns));
		break;
	case AS_MEAN_AND_ERROR:
		fprintf(stream, " %9.2fus ( +-%7.2f%% )", stats_mean_ns(stats) / NSEC_PER_USEC,
			stats_mean_error_percent(stats));
		break;
	case AS_WORDS:
		if (line->reason.description)
			fprintf(stream, "  %s", line->reason.description);
		break;
	}
}

static void print_line(const struct output *output, int name_width, const struct view *view,
		       const struct group *group, const struct line *line)
{
	const struct line_note note = line_note_of(view, group, line);

	text_print_right(output->stream, name_width, reason_label(&line->reason).text);
	for (const struct column *column = columns; column < columns + nr_columns; column++)
		if (column_is_in_text(column, output))
			print_cell(output->stream, column, group, line);
	fprintf(output->stream, *note.text && !output->mimics_perf ? "  (%s)\n" : "\n", note.text);
}

static void print_total(const struct output *output, const struct group *group)
{
	if (group->nr_omitted)
		fprintf(output->stream, "... and %zu more\n", group->nr_omitted);
	fprintf(output->stream, "\nTotal Samples:%" PRIu64, group->samples);
	if (!output_lacks_times(output))
		fprintf(output->stream, ", Total events handled time:%.2fus",
			microseconds(group->total_ns));
	fputs(".\n\n", output->stream);
}

static void print_table(const struct output *output, const struct view *view,
			const struct group *group)
{
	int name_width = output->mimics_perf ? PERF_NAME_WIDTH : MIN_NAME_WIDTH;

	for (size_t i = 0; i < group->nr_lines; i++)
		name_width = MAX(name_width,
				 text_width(reason_label(&group->lines[i].reason).text));
	print_header(output, name_width, view->snapshot->event->heading);
	for (size_t i = 0; i < group->nr_lines; i++)
		print_line(output, name_width, view, group, &group->lines[i]);
}

/* A long time widens its cell, so only printing perf's table shows whether it fits. */
static int print_table_that_fits(const struct output *output, const struct view *view,
				 const struct group *group)
{
	struct output trial = *output;
	char *text = NULL;
	size_t size;
	int width = 0;

	trial.stream = open_memstream(&text, &size);
	if (!trial.stream)
		return fail_no_memory();
	print_table(&trial, view, group);
	fclose(trial.stream);
	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		width = MAX(width, text_width(line));
	}
	free(text);
	if (width > terminal_width())
		return narrow_table_print(output, view, group);
	print_table(output, view, group);
	return 0;
}

static int print_group(const struct output *output, const struct view *view,
		       const struct group *group)
{
	int err = 0;

	print_title(output, view, group);
	if (output->is_terminal)
		err = print_table_that_fits(output, view, group);
	else
		print_table(output, view, group);
	print_total(output, group);

	if (output->shows_histograms && output->is_terminal)
		distributions_print(output->stream, group);
	else if (output->shows_histograms)
		for (size_t i = 0; i < group->nr_lines; i++)
			chart_print(output->stream, reason_label(&group->lines[i].reason).text,
				    group->lines[i].stats);
	return err;
}

const char *const no_exits_explanations[NR_SOURCE_STATES] = {
	[SOURCE_COUNTING] = "No exits in this interval.",
	[SOURCE_WAITING] = "No exits: no KVM guest to measure has run yet.",
	[SOURCE_SILENT] = "Not measured: vCPUs are running, but KVM's tracepoints do not fire.",
};

static void print_no_exits(const struct output *output, const struct view *view)
{
	const struct event *event = view->snapshot->event;
	const struct group everything = {};
	FILE *stream = output->stream;

	print_title(output, view, &everything);
	if (view->interval->state == SOURCE_COUNTING && event->kind != EVENT_VMEXIT)
		fprintf(stream, "No %s events in this interval.\n", event->name);
	else
		fprintf(stream, "%s\n", no_exits_explanations[view->interval->state]);
	if (view->interval->state == SOURCE_SILENT)
		fputc('\n', stream);
	else
		print_total(output, &everything);
}

static int text_report(const struct output *output, const struct view *view)
{
	const uint64_t dropped = snapshot_dropped(view->snapshot);
	int err = 0;

	if (output->is_terminal)
		heading_print(output, view);
	else if (output->is_periodic && output->mimics_perf)
		print_time_as_perf(output->stream, view);
	else if (output->is_periodic)
		print_time_and_rate(output->stream, view);
	if (!view->nr_groups && output->mimics_perf)
		err = print_group(output, view, &(struct group){});
	else if (!view->nr_groups)
		print_no_exits(output, view);
	for (size_t i = 0; i < view->nr_groups && !err; i++)
		err = print_group(output, view, &view->groups[i]);
	if (output->is_terminal)
		timing_note_print(output, view);
	budgets_print(output->stream, view);
	if (!output->mimics_perf && stalls_print(output->stream, view))
		fputc('\n', output->stream);
	if (dropped) {
		fputc('\n', output->stream);
		output_emphasize(output, EMPHASIS_WARNING);
		fprintf(output->stream, "Lost events: %" PRIu64, dropped);
		output_emphasize(output, EMPHASIS_NONE);
		fputs("\n\n", output->stream);
	}
	return err;
}

const struct format format_text = {
	.name = "text",
	.report = text_report,
	.list = text_list,
};
