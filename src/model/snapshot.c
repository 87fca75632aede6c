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
	index_free(&snapshot->index);
	standings_free(&snapshot->standings);
	*snapshot = (struct snapshot){};
}

static uint64_t fold_key(const struct row *row)
{
	const uint64_t vm_id = row->vm ? row->vm->id : 0;

	return vm_id << 44 ^ (uint64_t)row->vcpu << 32 ^ row->reason;
}

static struct row *find_row(const struct snapshot *snapshot, const struct row *like)
{
	struct index_search search = index_search(&snapshot->index, fold_key(like));

	for (size_t place; index_next(&search, &place);) {
		struct row *row = &snapshot->rows[place];

		if (row->vm == like->vm && row->vcpu == like->vcpu && row->reason == like->reason)
			return row;
	}
	return NULL;
}

int snapshot_add_row(struct snapshot *snapshot, const struct row *row)
{
	struct row *own = find_row(snapshot, row);
	struct row other;

	if (!own && snapshot->max_rows && snapshot->nr_rows >= snapshot->max_rows) {
		other = *row;
		other.reason = KEY_OTHER;
		row = &other;
		own = find_row(snapshot, row);
		if (!own && snapshot->nr_rows >= 2 * snapshot->max_rows) {
			snapshot->drops[DROP_ROWS_FULL] += row->stats.samples;
			return 0;
		}
	}
	if (!own) {
		const int err = index_reserve(&snapshot->index, snapshot->nr_rows + 1);

		if (err)
			return err;
		own = array_push(snapshot->rows, snapshot->nr_rows);
		if (!own)
			return fail_no_memory();
		*own = (struct row){ .vm = vm_get(row->vm),
				     .vcpu = row->vcpu,
				     .reason = row->reason };
		index_add(&snapshot->index, fold_key(row), snapshot->nr_rows - 1);
	}
	return stats_add(&own->stats, &row->stats);
}

int snapshot_merge(struct snapshot *snapshot, struct snapshot *next)
{
	int err = standings_extend(&snapshot->standings, &next->standings);

	snapshot->event = next->event;
	snapshot->max_rows = next->max_rows;
	snapshot->is_followed = next->is_followed;
	snapshot->end_realtime_ns = next->end_realtime_ns;
	snapshot->duration_ns += next->duration_ns;
	snapshot->state = next->state;
	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		snapshot->drops[cause] += next->drops[cause];
	/* Free as we go, so that the two together never hold a histogram twice. */
	for (size_t i = 0; i < next->nr_rows && !err; i++) {
		err = snapshot_add_row(snapshot, &next->rows[i]);
		stats_free(&next->rows[i].stats);
	}
	snapshot_free(next);
	return err;
}

uint64_t snapshot_dropped(const struct snapshot *snapshot)
{
	uint64_t dropped = 0;

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		dropped += snapshot->drops[cause];
	return dropped;
}
