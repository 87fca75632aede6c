// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/figures.h"

#include <string.h>

#include "src/base/log.h"

int figures_init(struct figures *figures, const struct name_list *reasons)
{
	*figures = (struct figures){
		.reasons = reasons,
		.departed = vm_new(UINT32_MAX, 0, "earlier VMs"),
	};
	if (!figures->departed)
		return fail_no_memory();
	figures->departed->has_ended = true;
	return 0;
}

void figures_free(struct figures *figures)
{
	snapshot_free(&figures->latest);
	snapshot_free(&figures->total);
	snapshot_free(&figures->backlog);
	history_free(&figures->history);
	vm_put(figures->departed);
	figures->departed = NULL;
}

static bool has_id(const uint32_t *ids, size_t nr_ids, uint32_t id)
{
	for (size_t i = 0; i < nr_ids; i++)
		if (ids[i] == id)
			return true;
	return false;
}

static bool has_no_place(const struct figures *figures, const struct vm *vm,
			 const struct focus *focus)
{
	return vm->has_ended && vm != focus->vm && vm != figures->departed &&
	       !has_id(figures->ended_ids, MAX_ENDED_VMS, vm->id);
}

/* The VMs that have just ended take the places of those that ended first. */
static void place_ended(struct figures *figures, const struct snapshot *snapshot,
			const struct focus *focus)
{
	uint32_t ids[MAX_ENDED_VMS];
	size_t nr_ids = 0;

	for (size_t i = 0; i < snapshot->nr_rows && nr_ids < MAX_ENDED_VMS; i++) {
		const struct vm *vm = snapshot->rows[i].vm;

		if (has_no_place(figures, vm, focus) && !has_id(ids, nr_ids, vm->id))
			ids[nr_ids++] = vm->id;
	}
	memcpy(&ids[nr_ids], figures->ended_ids, (MAX_ENDED_VMS - nr_ids) * sizeof(*ids));
	memcpy(figures->ended_ids, ids, sizeof(ids));
}

/* Sums the ended VMs that have no place as one. */
static int fold_ended(const struct figures *figures, struct snapshot *snapshot,
		      const struct focus *focus)
{
	struct snapshot folded = {};
	bool has_changed = false;
	int err;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (!has_no_place(figures, row->vm, focus))
			continue;
		vm_put(row->vm);
		row->vm = vm_get(figures->departed);
		row->vcpu = ALL_VCPUS;
		has_changed = true;
	}
	if (!has_changed)
		return 0;
	/* Keys now repeat, and a merge joins them. */
	err = snapshot_merge(&folded, snapshot);
	*snapshot = folded;
	return err;
}

int figures_add(struct figures *figures, struct snapshot *interval, uint64_t end_tick,
		const struct focus *focus)
{
	struct snapshot *backlog = &figures->backlog;
	int err = history_add(&figures->history, interval, end_tick, figures->reasons, focus);

	if (!backlog->event) {
		*backlog = *interval;
		*interval = (struct snapshot){};
		return err;
	}
	/* The screen is paused, which may last for days. */
	err = snapshot_merge(backlog, interval) ?: err;
	place_ended(figures, backlog, focus);
	return err ?: fold_ended(figures, backlog, focus);
}

/* Like a merge, but it leaves @next as it is. */
static int extend(struct snapshot *total, const struct snapshot *next)
{
	struct snapshot no_rows = *next;
	int err = 0;

	no_rows.rows = NULL;
	no_rows.nr_rows = 0;
	no_rows.index = (struct index){};
	no_rows.standings = (struct standings){};
	for (size_t i = 0; i < next->nr_rows && !err; i++)
		err = snapshot_add_row(total, &next->rows[i]);
	return err ?: snapshot_merge(total, &no_rows);
}

int figures_publish(struct figures *figures, const struct focus *focus)
{
	int err;

	if (!figures->backlog.event)
		return 0;
	snapshot_free(&figures->latest);
	figures->latest = figures->backlog;
	figures->backlog = (struct snapshot){};
	figures->latest_tick = figures->history.end_tick;

	err = extend(&figures->total, &figures->latest);
	place_ended(figures, &figures->total, focus);
	err = err ?: fold_ended(figures, &figures->total, focus);
	return err ?: fold_ended(figures, &figures->latest, focus);
}

void figures_reset(struct figures *figures)
{
	struct snapshot *total = &figures->total;

	/* The rows stay, as they are how we know of a VM that is quiet. */
	for (size_t i = 0; i < total->nr_rows; i++)
		stats_free(&total->rows[i].stats);
	total->duration_ns = 0;
	memset(total->drops, 0, sizeof(total->drops));
	snapshot_free(&figures->backlog);
}

void figures_plot(const struct figures *figures, const struct focus *focus, bool omits_idle,
		  struct heatmap *map)
{
	/* The history has its exits under the VMs that made them. */
	if (focus->vm == figures->departed)
		heatmap_mark_unknown(map, (struct heatmap_span){ 0, (int64_t)map->nr_columns });
	else
		history_plot(&figures->history, focus, omits_idle, figures->latest_tick, map);
}
