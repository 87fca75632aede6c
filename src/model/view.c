// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/view.h"

#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"

static double sort_by_samples(const struct stats *stats)
{
	return (double)stats->samples;
}

static double sort_by_total(const struct stats *stats)
{
	return (double)stats->total_ns;
}

static double sort_by_min(const struct stats *stats)
{
	return (double)stats->min_ns;
}

static double sort_by_max(const struct stats *stats)
{
	return (double)stats->max_ns;
}

static double sort_by_p99(const struct stats *stats)
{
	return (double)stats_percentile_ns(stats, 990);
}

const struct sort_key sort_keys[] = {
	{ .name = "sample", .value = sort_by_samples },
	{ .name = "time", .value = stats_mean_ns },
	{ .name = "total", .value = sort_by_total },
	{ .name = "min", .value = sort_by_min },
	{ .name = "max", .value = sort_by_max },
	{ .name = "p99", .value = sort_by_p99 },
	{},
};

bool view_reduce_row(const struct view_spec *spec, struct row *row)
{
	if (!selection_has(&spec->selection, row->vm, row->vcpu))
		return false;
	if (spec->grouping < BY_VM)
		row->vm = NULL;
	if (spec->grouping < BY_VCPU)
		row->vcpu = ALL_VCPUS;
	return true;
}

int view_add_counter(const struct view_spec *spec, struct counters *counters,
		     struct counter counter)
{
	struct row row = { .vm = counter.vm, .vcpu = counter.vcpu };

	if (!view_reduce_row(spec, &row))
		return 0;
	counter.vm = row.vm;
	counter.vcpu = row.vcpu;
	return counters_add(counters, &counter);
}

static bool keep_reduced(struct row *row, const struct event *event, const void *spec)
{
	return view_reduce_row(spec, row);
}

int view_reduce(const struct view_spec *spec, struct interval *interval)
{
	int err = 0;

	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = snapshot_filter(&interval->snapshots[i], keep_reduced, spec);
	return err;
}

/* A row, with the key of the group and line that it goes to. Fields that are summed over are 0. */
struct sortable_row {
	pid_t pid;
	uint32_t vm_id;
	uint32_t vcpu;
	uint64_t reason;
	const struct row *row;
};

static struct sortable_row sortable_row_of(const struct view *view, const struct row *row)
{
	const enum grouping grouping = view->spec->grouping;
	const struct event *event = view->snapshot->event;

	return (struct sortable_row){
		.pid = grouping >= BY_VM ? row->vm->pid : 0,
		.vm_id = grouping >= BY_VM ? row->vm->id : 0,
		.vcpu = grouping >= BY_VCPU ? row->vcpu : 0,
		.reason = view->spec->is_coarse ? reason_coarse(event, row->reason) : row->reason,
		.row = row,
	};
}

static int compare_groups(const void *left, const void *right)
{
	const struct sortable_row *a = left;
	const struct sortable_row *b = right;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->vm_id, b->vm_id) ?: COMPARE(a->vcpu, b->vcpu);
}

static int compare_keys(const void *left, const void *right)
{
	const struct sortable_row *a = left;
	const struct sortable_row *b = right;

	return compare_groups(a, b) ?: COMPARE(a->reason, b->reason);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left;
	const struct line *b = right;

	if (a->sort_value != b->sort_value)
		return COMPARE(b->sort_value, a->sort_value);
	if (a->reason.code != b->reason.code)
		return COMPARE(a->reason.code, b->reason.code);
	return COMPARE(a->reason.is_nested, b->reason.is_nested)		     ?:
		       COMPARE(a->reason.is_failed_entry, b->reason.is_failed_entry) ?:
		       strcmp(a->reason.name, b->reason.name);
}

/* Reverse alphabetical order, as in perf. */
static int compare_names(const void *left, const void *right)
{
	const struct line *a = left;
	const struct line *b = right;

	return strcmp(b->reason.name, a->reason.name) ?: compare_lines(a, b);
}

static void line_free(struct line *line)
{
	if (line->sum)
		stats_free(line->sum);
	free(line->sum);
}

static int sum_rows(struct line *line, const struct sortable_row *rows, size_t nr_rows)
{
	int err = 0;

	line->sum = calloc(1, sizeof(*line->sum));
	if (!line->sum)
		return fail_no_memory();
	line->stats = line->sum;
	for (size_t i = 0; i < nr_rows && !err; i++)
		err = stats_add(line->sum, &rows[i].row->stats);
	return err;
}

/* Sums @rows, which have the same key, into a new line of @group, unless they have no samples. */
static int add_line(const struct view *view, struct group *group, const struct sortable_row *rows,
		    size_t nr_rows)
{
	struct line line = {
		.reason = reason_decode(view->snapshot->event, rows->reason),
		.stats = &rows->row->stats,
	};
	const int err = nr_rows > 1 ? sum_rows(&line, rows, nr_rows) : 0;

	if (err || !line.stats->samples) {
		line_free(&line);
		return err;
	}

	if (view->spec->sort_key->value)
		line.sort_value = view->spec->sort_key->value(line.stats);
	group->samples += line.stats->samples;
	group->total_ns += line.stats->total_ns;
	group->lines[group->nr_lines++] = line;
	return 0;
}

static void group_free(struct group *group)
{
	for (size_t i = 0; i < group->nr_lines; i++)
		line_free(&group->lines[i]);
	free(group->lines);
}

/* The number of leading rows that compare equal to rows[0]. */
static size_t run_length(const struct sortable_row *rows, size_t nr_rows,
			 int (*compare)(const void *, const void *))
{
	size_t length = 1;

	while (length < nr_rows && !compare(&rows[0], &rows[length]))
		length++;
	return length;
}

static size_t count_keys(const struct sortable_row *rows, size_t nr_rows)
{
	size_t count = 1;

	for (size_t i = 1; i < nr_rows; i++)
		count += compare_keys(&rows[i - 1], &rows[i]) != 0;
	return count;
}

static int add_group(struct view *view, const struct sortable_row *rows, size_t nr_rows)
{
	struct group group = {
		.vm = view->spec->grouping >= BY_VM ? rows->row->vm : NULL,
		.has_vcpu = view->spec->grouping >= BY_VCPU,
		.vcpu = rows->vcpu,
		.lines = calloc(count_keys(rows, nr_rows), sizeof(*group.lines)),
	};
	struct group *added = NULL;
	int err = group.lines ? 0 : fail_no_memory();

	for (size_t first = 0, length; first < nr_rows && !err; first += length) {
		length = run_length(&rows[first], nr_rows - first, compare_keys);
		err = add_line(view, &group, &rows[first], length);
	}
	if (!err && group.nr_lines) {
		added = array_push(view->groups, view->nr_groups);
		err = added ? 0 : fail_no_memory();
	}
	if (!added) {
		group_free(&group);
		return err;
	}

	array_sort(group.lines, group.nr_lines,
		   view->spec->sort_key->value ? compare_lines : compare_names);
	view->samples += group.samples;
	*added = group;
	return 0;
}

static int compare_statuses(const void *left, const void *right)
{
	const struct vcpu_status *a = *(const struct vcpu_status *const *)left;
	const struct vcpu_status *b = *(const struct vcpu_status *const *)right;

	return COMPARE(a->vm->pid, b->vm->pid)	     ?:
		       COMPARE(a->vm->id, b->vm->id) ?:
						       COMPARE(a->vcpu, b->vcpu);
}

/* Ignores --reason: a stuck vCPU makes no further exits, so it affects every reason. */
static int select_statuses(struct view *view)
{
	const struct vcpu_statuses *all = &view->interval->statuses;

	view->statuses = calloc(all->nr_items + 1, sizeof(const struct vcpu_status *));
	if (!view->statuses)
		return fail_no_memory();
	for (size_t i = 0; i < all->nr_items; i++) {
		if (selection_has(&view->spec->selection, all->items[i].vm, all->items[i].vcpu))
			view->statuses[view->nr_statuses++] = &all->items[i];
	}
	qsort(view->statuses, view->nr_statuses, sizeof(const struct vcpu_status *),
	      compare_statuses);
	return 0;
}

int view_build(struct view *view, const struct interval *interval, size_t index,
	       const struct view_spec *spec)
{
	const struct snapshot *snapshot = &interval->snapshots[index];
	struct sortable_row *rows = calloc(snapshot->nr_rows + 1, sizeof(*rows));
	size_t nr_rows = 0;
	int err = 0;

	*view = (struct view){ .interval = interval, .snapshot = snapshot, .spec = spec };
	if (!rows)
		return fail_no_memory();

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct row *row = &snapshot->rows[i];

		if (selection_has(&spec->selection, row->vm, row->vcpu) &&
		    selection_has_reason(&spec->selection, snapshot->event, row->reason))
			rows[nr_rows++] = sortable_row_of(view, row);
	}
	array_sort(rows, nr_rows, compare_keys);

	for (size_t first = 0, length; first < nr_rows && !err; first += length) {
		length = run_length(&rows[first], nr_rows - first, compare_groups);
		err = add_group(view, &rows[first], length);
	}
	free(rows);
	return err ?: select_statuses(view);
}

void view_keep_top(struct view *view, size_t max_lines)
{
	for (size_t i = 0; i < view->nr_groups; i++)
		for (struct group *group = &view->groups[i]; group->nr_lines > max_lines;
		     group->nr_omitted++)
			line_free(&group->lines[--group->nr_lines]);
}

void view_free(struct view *view)
{
	for (size_t i = 0; i < view->nr_groups; i++)
		group_free(&view->groups[i]);
	free(view->groups);
	free(view->statuses);
	*view = (struct view){};
}
