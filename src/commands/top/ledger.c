// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/ledger.h"

#include <string.h>

#include "src/base/log.h"

int ledger_init(struct ledger *ledger, const struct name_list *reasons)
{
	*ledger = (struct ledger){
		.reasons = reasons,
		.departed = vm_new(UINT32_MAX, 0, "earlier VMs"),
	};
	if (!ledger->departed)
		return fail_no_memory();
	ledger->departed->has_ended = true;
	return 0;
}

void ledger_free(struct ledger *ledger)
{
	snapshot_free(&ledger->latest);
	snapshot_free(&ledger->total);
	snapshot_free(&ledger->backlog);
	history_free(&ledger->history);
	vm_put(ledger->departed);
	ledger->departed = NULL;
}

static bool has_id(const uint32_t *ids, size_t nr_ids, uint32_t id)
{
	for (size_t i = 0; i < nr_ids; i++)
		if (ids[i] == id)
			return true;
	return false;
}

static bool has_no_place(const struct ledger *ledger, const struct vm *vm,
			 const struct focus *focus)
{
	return vm->has_ended && vm != focus->vm && vm != ledger->departed &&
	       !has_id(ledger->ended_ids, MAX_ENDED_VMS, vm->id);
}

/* The VMs that have just ended take the places of those that ended first. */
static void place_ended(struct ledger *ledger, const struct snapshot *snapshot,
			const struct focus *focus)
{
	uint32_t ids[MAX_ENDED_VMS];
	size_t nr_ids = 0;

	for (size_t i = 0; i < snapshot->nr_rows && nr_ids < MAX_ENDED_VMS; i++) {
		const struct vm *vm = snapshot->rows[i].vm;

		if (has_no_place(ledger, vm, focus) && !has_id(ids, nr_ids, vm->id))
			ids[nr_ids++] = vm->id;
	}
	memcpy(&ids[nr_ids], ledger->ended_ids, (MAX_ENDED_VMS - nr_ids) * sizeof(*ids));
	memcpy(ledger->ended_ids, ids, sizeof(ids));
}

/* Sums the ended VMs that have no place as one. */
static int fold_ended(const struct ledger *ledger, struct snapshot *snapshot,
		      const struct focus *focus)
{
	struct snapshot folded = {};
	bool has_changed = false;
	int err;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (!has_no_place(ledger, row->vm, focus))
			continue;
		vm_put(row->vm);
		row->vm = vm_get(ledger->departed);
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

int ledger_add(struct ledger *ledger, struct snapshot *interval, uint64_t end_tick,
	       const struct focus *focus)
{
	struct snapshot *backlog = &ledger->backlog;
	int err = history_add(&ledger->history, interval, end_tick, ledger->reasons, focus);

	if (!backlog->event) {
		*backlog = *interval;
		*interval = (struct snapshot){};
		return err;
	}
	/* The screen is paused, which may last for days. */
	err = snapshot_merge(backlog, interval) ?: err;
	place_ended(ledger, backlog, focus);
	return err ?: fold_ended(ledger, backlog, focus);
}

/* Like a merge, but it leaves @next as it is. */
static int extend(struct snapshot *total, const struct snapshot *next)
{
	struct snapshot no_rows = *next;
	int err = 0;

	no_rows.rows = NULL;
	no_rows.nr_rows = 0;
	no_rows.index = (struct index){};
	for (size_t i = 0; i < next->nr_rows && !err; i++)
		err = snapshot_add_row(total, &next->rows[i]);
	return err ?: snapshot_merge(total, &no_rows);
}

int ledger_publish(struct ledger *ledger, const struct focus *focus)
{
	int err;

	if (!ledger->backlog.event)
		return 0;
	snapshot_free(&ledger->latest);
	ledger->latest = ledger->backlog;
	ledger->backlog = (struct snapshot){};
	ledger->latest_tick = ledger->history.end_tick;

	err = extend(&ledger->total, &ledger->latest);
	place_ended(ledger, &ledger->total, focus);
	err = err ?: fold_ended(ledger, &ledger->total, focus);
	return err ?: fold_ended(ledger, &ledger->latest, focus);
}

void ledger_reset(struct ledger *ledger)
{
	struct snapshot *total = &ledger->total;

	/* The rows stay, as they are how we know of a VM that is quiet. */
	for (size_t i = 0; i < total->nr_rows; i++)
		stats_free(&total->rows[i].stats);
	total->duration_ns = 0;
	memset(total->drops, 0, sizeof(total->drops));
	snapshot_free(&ledger->backlog);
}

void ledger_plot(const struct ledger *ledger, const struct focus *focus, bool omits_idle,
		 struct heatmap *map)
{
	/* The history has its exits under the VMs that made them. */
	if (focus->vm == ledger->departed)
		heatmap_mark_unknown(map, (struct heatmap_span){ 0, (int64_t)map->nr_columns });
	else
		history_plot(&ledger->history, focus, omits_idle, ledger->latest_tick, map);
}
