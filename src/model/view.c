// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/view.h"

#include "src/base/array.h"
#include "src/base/log.h"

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
	{ "sample", sort_by_samples },
	{ "time", stats_mean_ns },
	{ "total", sort_by_total },
	{ "min", sort_by_min },
	{ "max", sort_by_max },
	{ "p99", sort_by_p99 },
	{},
};

/* A row and its place in the view. What the view sums over is zero. */
struct placed_row {
	pid_t pid;
	uint32_t vm_id;
	uint32_t vcpu;
	const struct row *row;
};

static struct placed_row place(const struct row *row, enum grouping grouping)
{
	return (struct placed_row){
		.pid = grouping >= BY_VM ? row->vm->pid : 0,
		.vm_id = grouping >= BY_VM ? row->vm->id : 0,
		.vcpu = grouping >= BY_VCPU ? row->vcpu : 0,
		.row = row,
	};
}

static int compare_groups(const struct placed_row *a, const struct placed_row *b)
{
	return COMPARE(a->pid, b->pid) ?: COMPARE(a->vm_id, b->vm_id) ?: COMPARE(a->vcpu, b->vcpu);
}

static int compare_places(const void *left, const void *right)
{
	const struct placed_row *a = left;
	const struct placed_row *b = right;

	return compare_groups(a, b) ?: COMPARE(a->row->reason, b->row->reason);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left;
	const struct line *b = right;

	if (a->sort_value != b->sort_value)
		return COMPARE(b->sort_value, a->sort_value);
	return COMPARE(a->reason.code, b->reason.code) ?:
		       COMPARE(a->reason.is_failed_entry, b->reason.is_failed_entry);
}

/* Sums rows of one place into a line of @group, unless the view leaves them out. */
static int add_line(const struct view *view, struct group *group, const struct placed_row *rows,
		    size_t nr_rows)
{
	struct line line = { .reason = reason_decode(view->snapshot->backend, rows->row->reason) };
	struct line *added = NULL;
	int err = 0;

	if (!selection_has_reason(&view->spec->selection, &line.reason))
		return 0;
	for (size_t i = 0; i < nr_rows && !err; i++)
		err = stats_add(&line.stats, &rows[i].row->stats);
	if (!err && line.stats.samples) {
		added = array_push(group->lines, group->nr_lines);
		err = added ? 0 : fail_no_memory();
	}
	if (!added) {
		stats_free(&line.stats);
		return err;
	}

	line.sort_value = view->spec->sort_key->value(&line.stats);
	group->samples += line.stats.samples;
	group->total_ns += line.stats.total_ns;
	*added = line;
	return 0;
}

static int add_group(struct view *view, const struct placed_row *rows, size_t nr_rows)
{
	struct group *group = array_push(view->groups, view->nr_groups);
	size_t end;

	if (!group)
		return fail_no_memory();
	*group = (struct group){
		.vm = view->spec->grouping >= BY_VM ? rows->row->vm : NULL,
		.has_vcpu = view->spec->grouping >= BY_VCPU,
		.vcpu = rows->vcpu,
	};
	for (size_t first = 0; first < nr_rows; first = end) {
		int err;

		for (end = first + 1; end < nr_rows; end++)
			if (compare_places(&rows[first], &rows[end]))
				break;
		err = add_line(view, group, &rows[first], end - first);
		if (err)
			return err;
	}

	array_sort(group->lines, group->nr_lines, compare_lines);
	view->samples += group->samples;
	if (!group->nr_lines)
		view->nr_groups--;
	return 0;
}

int view_build(struct view *view, const struct snapshot *snapshot, const struct view_spec *spec)
{
	struct placed_row *rows = calloc(snapshot->nr_rows + 1, sizeof(*rows));
	size_t nr_rows = 0;
	size_t end;
	int err = 0;

	*view = (struct view){ .snapshot = snapshot, .spec = spec };
	if (!rows)
		return fail_no_memory();

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct row *row = &snapshot->rows[i];

		if (selection_has_vm(&spec->selection, row->vm->pid, row->vm->name) &&
		    selection_has_vcpu(&spec->selection, row->vcpu))
			rows[nr_rows++] = place(row, spec->grouping);
	}
	array_sort(rows, nr_rows, compare_places);

	for (size_t first = 0; first < nr_rows && !err; first = end) {
		for (end = first + 1; end < nr_rows; end++)
			if (compare_groups(&rows[first], &rows[end]))
				break;
		err = add_group(view, &rows[first], end - first);
	}
	free(rows);
	return err;
}

void view_free(struct view *view)
{
	for (size_t i = 0; i < view->nr_groups; i++) {
		struct group *group = &view->groups[i];

		for (size_t line = 0; line < group->nr_lines; line++)
			stats_free(&group->lines[line].stats);
		free(group->lines);
	}
	free(view->groups);
	*view = (struct view){};
}
