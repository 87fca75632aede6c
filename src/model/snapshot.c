// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/snapshot.h"

#include "src/base/array.h"
#include "src/base/log.h"

const char *const drop_cause_names[NR_DROP_CAUSES] = {
	[DROP_ROWS_FULL] = "rows_full",	    [DROP_VCPUS_FULL] = "vcpus_full",
	[DROP_EXIT_UNSEEN] = "exit_unseen", [DROP_ENTRY_UNSEEN] = "entry_unseen",
	[DROP_MISSED] = "missed",
};

static void row_free(struct row *row)
{
	vm_put(row->vm);
	stats_free(&row->stats);
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_rows; i++)
		row_free(&snapshot->rows[i]);
	free(snapshot->rows);
	*snapshot = (struct snapshot){};
}

int snapshot_add_row(struct snapshot *snapshot, struct row *row)
{
	struct row *added = array_push(snapshot->rows, snapshot->nr_rows);

	if (!added) {
		stats_free(&row->stats);
		return fail_no_memory();
	}
	*added = *row;
	vm_get(row->vm);
	row->stats = (struct stats){};
	return 0;
}

static int compare_keys(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;

	if (a->vm != b->vm)
		return COMPARE(a->vm->id, b->vm->id);
	return COMPARE(a->vcpu, b->vcpu) ?: COMPARE(a->reason, b->reason);
}

/* Keeps a total from growing with each interval that is merged into it. */
static int join_equal_keys(struct snapshot *snapshot)
{
	struct row *rows = snapshot->rows;
	size_t kept = 0;
	int err = 0;

	array_sort(rows, snapshot->nr_rows, compare_keys);
	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		if (kept && !compare_keys(&rows[kept - 1], &rows[i])) {
			err = err ?: stats_add(&rows[kept - 1].stats, &rows[i].stats);
			row_free(&rows[i]);
		} else {
			rows[kept++] = rows[i];
		}
	}
	snapshot->nr_rows = kept;
	return err;
}

int snapshot_merge(struct snapshot *snapshot, struct snapshot *next)
{
	const bool had_rows = snapshot->nr_rows;
	int err = 0;

	snapshot->event = next->event;
	snapshot->end_realtime_ns = next->end_realtime_ns;
	snapshot->duration_ns += next->duration_ns;
	snapshot->state = next->state;
	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		snapshot->drops[cause] += next->drops[cause];
	for (size_t i = 0; i < next->nr_rows && !err; i++)
		err = snapshot_add_row(snapshot, &next->rows[i]);
	snapshot_free(next);

	return err || !had_rows ? err : join_equal_keys(snapshot);
}

uint64_t snapshot_dropped(const struct snapshot *snapshot)
{
	uint64_t dropped = 0;

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		dropped += snapshot->drops[cause];
	return dropped;
}
