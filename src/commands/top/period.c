// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/period.h"

#include <string.h>

void period_free(struct period *period)
{
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&period->snapshots[i]);
	standings_free(&period->standings);
}

/* After rows have moved or changed their keys. Those that now share a key become one. */
static int rejoin(struct snapshot *snapshot)
{
	struct snapshot joined = {};
	const int err = snapshot_merge(&joined, snapshot);

	*snapshot = joined;
	return err;
}

static int enrol_vcpus(struct standings *standings, const struct snapshot *snapshot)
{
	int err = 0;

	for (size_t i = 0; i < snapshot->nr_rows && !err; i++) {
		const struct row *row = &snapshot->rows[i];
		const struct standing blank = { .vm = row->vm, .vcpu = row->vcpu };

		err = standings_add(standings, &blank);
	}
	return err;
}

static int select_standings(struct standings *standings, const struct standings *all,
			    const struct selection *selection)
{
	int err = 0;

	for (size_t i = 0; i < all->nr_items && !err; i++) {
		const struct standing *standing = &all->items[i];

		if (selection_has_vm(selection, standing->vm) &&
		    (standing->vcpu == ALL_VCPUS || selection_has_vcpu(selection, standing->vcpu)))
			err = standings_add(standings, standing);
	}
	return err;
}

static int select_reasons(struct snapshot *snapshot, const struct name_list *reasons)
{
	const struct selection selection = { .reasons = *reasons };
	const size_t nr_rows = snapshot->nr_rows;

	snapshot->nr_rows = 0;
	for (size_t i = 0; i < nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (selection_has_reason(&selection, snapshot->event, row->reason)) {
			snapshot->rows[snapshot->nr_rows++] = *row;
		} else {
			vm_put(row->vm);
			stats_free(&row->stats);
		}
	}
	return snapshot->nr_rows < nr_rows ? rejoin(snapshot) : 0;
}

int period_fill(struct period *period, struct snapshot *snapshots, size_t nr_snapshots,
		const struct selection *selection)
{
	int err = 0;

	/* First, as a blank standing would end a stall. */
	for (size_t i = 0; i < nr_snapshots && !err; i++)
		err = enrol_vcpus(&period->standings, &snapshots[i]);
	err = err ?: select_standings(&period->standings, &snapshots->standings, selection);

	for (size_t i = 0; i < nr_snapshots; i++) {
		standings_free(&snapshots[i].standings);
		period->snapshots[i] = snapshots[i];
		snapshots[i] = (struct snapshot){};
		err = err ?: select_reasons(&period->snapshots[i], &selection->reasons);
	}
	return err;
}

static int extend_snapshot(struct snapshot *snapshot, const struct snapshot *next)
{
	struct snapshot no_rows = *next;
	int err = 0;

	no_rows.rows = NULL;
	no_rows.nr_rows = 0;
	no_rows.index = (struct index){};
	for (size_t i = 0; i < next->nr_rows && !err; i++)
		err = snapshot_add_row(snapshot, &next->rows[i]);
	return err ?: snapshot_merge(snapshot, &no_rows);
}

int period_extend(struct period *period, const struct period *next)
{
	int err = standings_extend(&period->standings, &next->standings);

	for (size_t i = 0; i < NR_EVENT_KINDS && !err; i++)
		err = extend_snapshot(&period->snapshots[i], &next->snapshots[i]);
	return err;
}

static void reset_snapshot(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_rows; i++)
		stats_free(&snapshot->rows[i].stats);
	snapshot->duration_ns = 0;
	memset(snapshot->drops, 0, sizeof(snapshot->drops));
}

void period_reset(struct period *period)
{
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		reset_snapshot(&period->snapshots[i]);
	for (size_t i = 0; i < period->standings.nr_items; i++) {
		struct standing *standing = &period->standings.items[i];

		standing->watched_ns = standing->guest_ns = standing->paused_ns = 0;
	}
}

static bool has_id(const uint32_t *ids, size_t nr_ids, uint32_t id)
{
	for (size_t i = 0; i < nr_ids; i++)
		if (ids[i] == id)
			return true;
	return false;
}

static bool has_no_place(const struct vm *vm, const struct afterlife *afterlife,
			 const struct vm *spared)
{
	return vm->has_ended && vm != spared && vm != afterlife->departed &&
	       !has_id(afterlife->ids, MAX_ENDED_VMS, vm->id);
}

void period_place_ended(const struct period *period, struct afterlife *afterlife,
			const struct vm *spared)
{
	uint32_t ids[MAX_ENDED_VMS];
	size_t nr_ids = 0;

	for (size_t i = 0; i < period->standings.nr_items && nr_ids < MAX_ENDED_VMS; i++) {
		const struct vm *vm = period->standings.items[i].vm;

		if (has_no_place(vm, afterlife, spared) && !has_id(ids, nr_ids, vm->id))
			ids[nr_ids++] = vm->id;
	}
	memcpy(&ids[nr_ids], afterlife->ids, (MAX_ENDED_VMS - nr_ids) * sizeof(*ids));
	memcpy(afterlife->ids, ids, sizeof(ids));
}

/* Halts keep their keys, so that they can still be left out. There are only a few. */
static int limit_keys(struct snapshot *snapshot, const struct vm *vm)
{
	size_t nr_keys = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (row->vm == vm && row->reason != KEY_OTHER && ++nr_keys > MAX_DEPARTED_KEYS &&
		    !reason_decode(snapshot->event, row->reason).is_idle)
			row->reason = KEY_OTHER;
	}
	return nr_keys > MAX_DEPARTED_KEYS ? rejoin(snapshot) : 0;
}

static int fold_rows(struct snapshot *snapshot, const struct afterlife *afterlife,
		     const struct vm *spared)
{
	bool has_changed = false;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (!has_no_place(row->vm, afterlife, spared))
			continue;
		vm_put(row->vm);
		row->vm = vm_get(afterlife->departed);
		row->vcpu = ALL_VCPUS;
		has_changed = true;
	}
	if (!has_changed)
		return 0;
	return rejoin(snapshot) ?: limit_keys(snapshot, afterlife->departed);
}

int period_fold_ended(struct period *period, const struct afterlife *afterlife,
		      const struct vm *spared)
{
	struct standings folded = {};
	int err = 0;

	for (size_t i = 0; i < period->standings.nr_items && !err; i++) {
		struct standing standing = period->standings.items[i];

		if (has_no_place(standing.vm, afterlife, spared)) {
			standing.vm = afterlife->departed;
			standing.vcpu = ALL_VCPUS;
			standing.stalled_ns = 0;
		}
		err = standings_add(&folded, &standing);
	}
	standings_free(&period->standings);
	period->standings = folded;

	for (size_t i = 0; i < NR_EVENT_KINDS && !err; i++)
		err = fold_rows(&period->snapshots[i], afterlife, spared);
	return err;
}
