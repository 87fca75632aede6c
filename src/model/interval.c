// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/interval.h"

#include "src/base/json.h"
#include "src/base/log.h"

const char *const source_state_names[NR_SOURCE_STATES] = {
	[SOURCE_COUNTING] = "counting",
	[SOURCE_WAITING] = "waiting",
	[SOURCE_SILENT] = "silent",
};

const char *const drop_cause_names[NR_DROP_CAUSES] = {
	[DROP_ROWS_FULL] = "rows_full",	    [DROP_VCPUS_FULL] = "vcpus_full",
	[DROP_EXIT_UNSEEN] = "exit_unseen", [DROP_ENTRY_UNSEEN] = "entry_unseen",
	[DROP_MISSED] = "missed",	    [DROP_RING_FULL] = "ring_full",
};

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		vm_put(snapshot->rows[i].vm);
		stats_free(&snapshot->rows[i].stats);
	}
	free(snapshot->rows);
	index_free(&snapshot->index);
	*snapshot = (struct snapshot){};
}

static uint64_t index_key_of(const struct row *row)
{
	const uint64_t vm_id = row->vm ? row->vm->id : 0;

	return vm_id << 44 ^ (uint64_t)row->vcpu << 32 ^ row->reason;
}

static struct row *find_row(const struct snapshot *snapshot, const struct row *like)
{
	struct row *row;

	index_for_each(row, &snapshot->index, index_key_of(like), snapshot->rows)
		if (row->vm == like->vm && row->vcpu == like->vcpu && row->reason == like->reason)
			return row;
	return NULL;
}

/* gcc 12's analyzer loses track of the rows of a snapshot that was found by a variable index. */
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wanalyzer-malloc-leak"
#endif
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
		own = index_push(&snapshot->index, index_key_of(row), snapshot->rows,
				 snapshot->nr_rows);
		if (!own)
			return fail_no_memory();
		*own = (struct row){ .vm = vm_get(row->vm),
				     .vcpu = row->vcpu,
				     .reason = row->reason };
	}
	return stats_add(&own->stats, &row->stats);
}
#ifndef __clang__
#pragma GCC diagnostic pop
#endif

int snapshot_filter(struct snapshot *snapshot, row_filter *keep, const void *context)
{
	struct snapshot old = *snapshot;
	int err = 0;

	snapshot->rows = NULL;
	snapshot->nr_rows = 0;
	snapshot->index = (struct index){};
	for (size_t i = 0; i < old.nr_rows && !err; i++) {
		struct row row = old.rows[i];

		if (keep(&row, snapshot->event, context))
			err = snapshot_add_row(snapshot, &row);
		stats_free(&old.rows[i].stats);
	}
	snapshot_free(&old);
	return err;
}

uint64_t snapshot_dropped(const struct snapshot *snapshot)
{
	uint64_t dropped = 0;

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		dropped += snapshot->drops[cause];
	return dropped;
}

json_t *snapshot_drops_json(const struct snapshot *snapshot)
{
	json_t *drops = json_object();

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		drops = with_member(drops, drop_cause_names[cause],
				    number_json(snapshot->drops[cause]));
	return drops;
}

void interval_free(struct interval *interval)
{
	for (size_t i = 0; i < interval->nr_events; i++)
		snapshot_free(&interval->snapshots[i]);
	statuses_free(&interval->statuses);
	counters_free(&interval->counters);
	fact_list_free(&interval->facts);
	*interval = (struct interval){};
}

struct snapshot *interval_find(struct interval *interval, enum event_kind kind)
{
	for (size_t i = 0; i < interval->nr_events; i++)
		if (interval->snapshots[i].event->kind == kind)
			return &interval->snapshots[i];
	return NULL;
}

struct snapshot *interval_snapshot_of(struct interval *interval, const struct event *event)
{
	struct snapshot *snapshot = interval_find(interval, event->kind) ?:
					    &interval->snapshots[interval->nr_events++];

	snapshot->event = event;
	return snapshot;
}

/* With @frees_rows, each histogram of @next is freed once it has been added. */
static int snapshot_add(struct snapshot *sum, const struct snapshot *next, bool frees_rows)
{
	int err = 0;

	sum->max_rows = next->max_rows;
	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		sum->drops[cause] += next->drops[cause];
	for (size_t i = 0; i < next->nr_rows && !err; i++) {
		err = snapshot_add_row(sum, &next->rows[i]);
		if (frees_rows)
			stats_free(&next->rows[i].stats);
	}
	return err;
}

static int extend(struct interval *sum, const struct interval *next, bool frees_rows)
{
	int err;

	if (!next->nr_events)
		return 0;
	sum->start_ns = sum->nr_events ? sum->start_ns : next->start_ns;
	sum->end_ns = next->end_ns;
	sum->duration_ns += next->duration_ns;
	sum->state = next->state;
	err = statuses_extend(&sum->statuses, &next->statuses, next->host);
	err = err ?: counters_extend(&sum->counters, &next->counters, next->host);
	for (size_t i = 0; i < next->facts.nr_items && !err; i++)
		err = fact_list_add(&sum->facts, &next->facts.items[i]);
	for (size_t i = 0; i < next->nr_events && !err; i++)
		err = snapshot_add(interval_snapshot_of(sum, next->snapshots[i].event),
				   &next->snapshots[i], frees_rows);
	return err;
}

int interval_add(struct interval *sum, const struct interval *next)
{
	return extend(sum, next, false);
}

int interval_merge(struct interval *sum, struct interval *next)
{
	int err = 0;

	if (sum->nr_events) {
		err = extend(sum, next, true);
		interval_free(next);
	} else {
		interval_free(sum);
		*sum = *next;
		*next = (struct interval){};
	}
	return err;
}
