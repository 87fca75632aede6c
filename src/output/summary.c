// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* --summary: a line for each VM and interval, in the manner of vmstat. The worst VM comes first. */
#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/timestamp.h"
#include "src/model/time_budget.h"
#include "src/output/terminal.h"
#include "src/output/text.h"
#include "src/output/text_table.h"

enum { LINES_PER_HEADING = 20 };

#define PART(name) (1U << BUDGET_##name)

/*
 * The budget's parts, some of them together. "lost" is all but the first two, and 80 columns have
 * room for each of its causes.
 */
static const struct budget_column {
	const char *heading;
	enum column_need need;
	uint32_t parts;
} budget_columns[] = {
	{ "guest", NEED_MEDIUM, PART(GUEST) },
	{ "idle", NEED_LOW, PART(IDLE) | PART(POLLING) },
	{ "kvm", NEED_HIGH, PART(KVM) | PART(ASLEEP) },
	{ "vmm", NEED_HIGH, PART(VMM) },
	{ "cpu", NEED_HIGH, PART(RUNQUEUE) },
	{ "quota", NEED_HIGH, PART(QUOTA) },
	{ "mem", NEED_HIGH, PART(MEMORY) },
	{ "stop", NEED_HIGH, PART(THROTTLED) | PART(PAUSED) },
};

struct vm_line {
	const struct vm *vm;
	const struct group *group; /* NULL without exits */
	const char *state;	   /* NULL unless it was stuck, throttled or paused */
	struct time_budget budget;
	double busy_ns; /* in exits other than halts */
	double lost_percent;
};

struct summary {
	const struct output *output;
	const struct view *view;
	struct vm_line *lines;
	size_t nr_lines;
	struct text_table table;
};

static int compare_vms(const struct vm *a, const struct vm *b)
{
	return COMPARE(a->pid, b->pid) ?: COMPARE(a->id, b->id);
}

static int compare_lines(const void *left, const void *right)
{
	const struct vm_line *a = left;
	const struct vm_line *b = right;
	const int order = COMPARE(b->lost_percent, a->lost_percent) ?:
				  COMPARE(b->state != NULL, a->state != NULL);

	return order ?: COMPARE(b->busy_ns, a->busy_ns) ?: compare_vms(a->vm, b->vm);
}

static void add_status(struct vm_line *line, const struct vcpu_status *status)
{
	time_budget_add(&line->budget, status);
	if (status_is_stuck(status))
		line->state = "(stuck)";
	else if (!line->state && (status->throttled_ns || status_was_paused(status)))
		line->state = status->throttled_ns ? "(throttled)" : "(paused)";
}

/* Merges the view's groups and its statuses, which are in the same order of VMs. */
static void collect_lines(struct summary *summary)
{
	const struct view *view = summary->view;

	for (size_t group = 0, status = 0; group < view->nr_groups || status < view->nr_statuses;) {
		struct vm_line *line = &summary->lines[summary->nr_lines++];

		if (status == view->nr_statuses ||
		    (group < view->nr_groups &&
		     compare_vms(view->groups[group].vm, view->statuses[status]->vm) <= 0))
			line->group = &view->groups[group++];
		line->vm = line->group ? line->group->vm : view->statuses[status]->vm;
		while (status < view->nr_statuses && view->statuses[status]->vm == line->vm)
			add_status(line, view->statuses[status++]);
		for (size_t i = 0; line->group && i < line->group->nr_lines; i++)
			if (!line->group->lines[i].reason.is_idle)
				line->busy_ns += (double)line->group->lines[i].stats->total_ns;
		if (time_budget_is_known(&line->budget))
			line->lost_percent = percent(time_budget_lost_ns(&line->budget),
						     line->budget.watched_ns);
	}
	array_sort(summary->lines, summary->nr_lines, compare_lines);
}

/* The widths are fixed, so that the lines of one interval stand under those of the last. */
static void add_columns(struct text_table *table, bool is_roomy)
{
	text_table_add_column(table, (struct text_column){ "time", NEED_ALWAYS, false, 8 });
	text_table_add_column(table,
			      (struct text_column){ "vm", NEED_ALWAYS, true, is_roomy ? 20 : 10 });
	text_table_add_column(table, (struct text_column){ "pid", NEED_LOW, false, 7 });
	text_table_add_column(table, (struct text_column){ "exits/s", NEED_ALWAYS, false, 7 });
	text_table_add_column(table, (struct text_column){ "lost", NEED_ALWAYS, false, 4 });
	for (size_t i = 0; i < ARRAY_SIZE(budget_columns); i++)
		text_table_add_column(table,
				      (struct text_column){ budget_columns[i].heading,
							    budget_columns[i].need, false, 3 });
	text_table_add_column(table, (struct text_column){ "p99", NEED_ALWAYS, false, 6 });
	text_table_add_column(table, (struct text_column){ "reason", NEED_ALWAYS, true,
							   is_roomy ? 20 : 11 });
}

static void add_budget(struct text_table *table, const struct vm_line *line)
{
	const bool is_known = time_budget_is_known(&line->budget);

	text_table_add_cell(table, is_known ? "%.0f" : "-", line->lost_percent);
	for (size_t i = 0; i < ARRAY_SIZE(budget_columns); i++) {
		unsigned __int128 ns = 0;

		for (size_t part = 0; part < NR_BUDGET_PARTS; part++)
			ns += budget_columns[i].parts >> part & 1 ? line->budget.ns[part] : 0;
		text_table_add_cell(table, is_known ? "%.0f" : "-",
				    percent(ns, line->budget.watched_ns));
	}
}

/* Halts are no cost, so they are neither the top reason nor in the p99. */
static int add_exits(struct text_table *table, const struct vm_line *vm)
{
	const struct line *top = NULL;
	struct stats busy = {};
	int err = 0;

	for (size_t i = 0; vm->group && i < vm->group->nr_lines && !err; i++) {
		const struct line *line = &vm->group->lines[i];

		if (line->reason.is_idle)
			continue;
		err = stats_add(&busy, line->stats);
		if (!top || line->stats->total_ns > top->stats->total_ns)
			top = line;
	}
	text_table_add_cell(table, "%s",
			    top ? duration_format(stats_percentile_ns(&busy, 990)).text : "-");
	text_table_add_cell(table, "%s", vm->state ?: top ? reason_label(&top->reason).text : "-");
	stats_free(&busy);
	return err;
}

static struct timestamp_text time_of(const struct summary *summary)
{
	const struct file_metadata *recorded = summary->output->recorded;

	if (summary->output->is_total)
		return (struct timestamp_text){ "total" };
	if (recorded && recorded->counts_from_boot)
		return (struct timestamp_text){ "-" };
	return timestamp_local(summary->view->interval->end_ns, TIME_OF_DAY, 0);
}

static int add_line(struct summary *summary, const struct vm_line *line)
{
	const double seconds = (double)MAX(summary->view->interval->duration_ns, 1) / NSEC_PER_SEC;
	struct text_table *table = &summary->table;

	text_table_add_cell(table, "%s", time_of(summary).text);
	text_table_add_cell(table, "%s%s%s", line->vm->name, *line->vm->host ? "@" : "",
			    line->vm->host);
	text_table_add_cell(table, "%d", line->vm->pid);
	text_table_add_cell(table, "%.0f",
			    line->group ? (double)line->group->samples / seconds : 0);
	add_budget(table, line);
	return add_exits(table, line);
}

/* The headings come once in a pipe, and again for each screenful on a terminal. */
static bool are_headings_due(const struct output *output, size_t nr_lines)
{
	static size_t nr_lines_below; /* there is only one standard output */
	const bool are_due = !nr_lines_below ||
			     (output->is_terminal &&
			      (output->is_total || nr_lines_below + nr_lines > LINES_PER_HEADING));

	nr_lines_below = (are_due ? 0 : nr_lines_below) + MAX(nr_lines, 1);
	return are_due;
}

static int summary_report(const struct output *output, const struct view *view)
{
	const int width = output->is_terminal ? terminal_width() : 0;
	const uint64_t dropped = snapshot_dropped(view->snapshot);
	struct summary summary = { .output = output, .view = view };
	int err = 0;

	if (view->snapshot != view->interval->snapshots)
		return 0;
	summary.lines = calloc(view->nr_groups + view->nr_statuses + 1, sizeof(*summary.lines));
	if (!summary.lines)
		return fail_no_memory();
	collect_lines(&summary);
	summary.nr_lines = MIN(summary.nr_lines, output->max_lines ?: SIZE_MAX);
	summary.table.omits_headings = !are_headings_due(output, summary.nr_lines);
	summary.table.emphasizes_headings = output->is_terminal;
	if (output->is_terminal && !summary.table.omits_headings) {
		fputs(output->is_total ? "\nTotal" : "VMs", output->stream);
		host_and_time_print(output, view->interval);
		fputc('\n', output->stream);
	}
	add_columns(&summary.table, !width || width >= 120);
	for (size_t i = 0; i < summary.nr_lines && !err; i++)
		err = add_line(&summary, &summary.lines[i]);
	err = text_table_finish(&summary.table, output->stream, width) ?: err;
	if (!summary.nr_lines)
		fprintf(output->stream, "%8s %s\n", time_of(&summary).text,
			no_exits_explanations[view->interval->state]);
	if (dropped)
		fprintf(output->stream, "%8s Lost events: %" PRIu64 "\n", time_of(&summary).text,
			dropped);
	free(summary.lines);
	return err;
}

const struct format format_summary = {
	.name = "summary",
	.report = summary_report,
	.has_line_for_each_vm = true,
};
