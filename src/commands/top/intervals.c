// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/intervals.h"

#include <string.h>
#include <sys/param.h>

static int add_blank_statuses(struct vcpu_statuses *statuses, const struct snapshot *snapshot)
{
	int err = 0;

	for (size_t i = 0; i < snapshot->nr_rows && !err; i++) {
		const struct row *row = &snapshot->rows[i];
		const struct vcpu_status blank = { .vm = row->vm, .vcpu = row->vcpu };

		err = statuses_add(statuses, &blank);
	}
	return err;
}

static int select_statuses(struct vcpu_statuses *statuses, const struct vcpu_statuses *all,
			   const struct selection *selection)
{
	int err = 0;

	for (size_t i = 0; i < all->nr_items && !err; i++) {
		const struct vcpu_status *status = &all->items[i];

		if (selection_has_vm(selection, status->vm) &&
		    (status->vcpu == ALL_VCPUS || selection_has_vcpu(selection, status->vcpu)))
			err = statuses_add(statuses, status);
	}
	return err;
}

static bool keep_selected_reason(struct row *row, const struct event *event, const void *selection)
{
	return selection_has_reason(selection, event, row->reason);
}

int interval_select(struct interval *interval, const struct selection *selection,
		    size_t nr_filtered_events)
{
	const size_t nr_filtered = MIN(interval->nr_events, nr_filtered_events);
	const struct selection with_halts = { .reasons = selection->reasons };
	struct vcpu_statuses all = interval->statuses;
	int err = 0;

	interval->statuses = (struct vcpu_statuses){};
	/* Add the blank statuses first: statuses_add() would overwrite a real one's stalled_ns. */
	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = add_blank_statuses(&interval->statuses, &interval->snapshots[i]);
	err = err ?: select_statuses(&interval->statuses, &all, selection);
	statuses_free(&all);
	for (size_t i = 0; selection->reasons.nr_names && i < nr_filtered && !err; i++)
		err = snapshot_filter(&interval->snapshots[i], keep_selected_reason, &with_halts);
	return err;
}

void interval_reset(struct interval *interval)
{
	interval->duration_ns = 0;
	for (size_t event = 0; event < interval->nr_events; event++) {
		struct snapshot *snapshot = &interval->snapshots[event];

		for (size_t i = 0; i < snapshot->nr_rows; i++)
			stats_free(&snapshot->rows[i].stats);
		memset(snapshot->drops, 0, sizeof(snapshot->drops));
	}
	for (size_t i = 0; i < interval->statuses.nr_items; i++) {
		struct vcpu_status *status = &interval->statuses.items[i];

		status->watched_ns = status->guest_ns = status->paused_ns = status->throttled_ns =
			0;
		memset(status->budget_ns, 0, sizeof(status->budget_ns));
	}
}

static bool has_id(const uint32_t *ids, size_t nr_ids, uint32_t id)
{
	for (size_t i = 0; i < nr_ids; i++)
		if (ids[i] == id)
			return true;
	return false;
}

static bool is_to_be_folded(const struct vm *vm, const struct ended_vms *ended_vms,
			    const struct vm *spared)
{
	return vm->has_ended && vm != spared && vm != ended_vms->others &&
	       !has_id(ended_vms->ids, MAX_ENDED_VMS, vm->id);
}

void ended_vms_update(struct ended_vms *ended_vms, const struct interval *interval,
		      const struct vm *spared)
{
	uint32_t ids[MAX_ENDED_VMS];
	size_t nr_ids = 0;

	for (size_t i = 0; i < interval->statuses.nr_items && nr_ids < MAX_ENDED_VMS; i++) {
		const struct vm *vm = interval->statuses.items[i].vm;

		if (is_to_be_folded(vm, ended_vms, spared) && !has_id(ids, nr_ids, vm->id))
			ids[nr_ids++] = vm->id;
	}
	memcpy(&ids[nr_ids], ended_vms->ids, (MAX_ENDED_VMS - nr_ids) * sizeof(*ids));
	memcpy(ended_vms->ids, ids, sizeof(ids));
}

struct folding {
	const struct ended_vms *ended_vms;
	const struct vm *spared;
};

static bool fold_row(struct row *row, const struct event *event, const void *context)
{
	const struct folding *folding = context;

	if (is_to_be_folded(row->vm, folding->ended_vms, folding->spared)) {
		row->vm = folding->ended_vms->others;
		row->vcpu = ALL_VCPUS;
	}
	return true;
}

static bool keep_row(struct row *row, const struct event *event, const void *unused)
{
	return true;
}

/* Caps @vm's keys. Halts, which are few, keep theirs so that the user can still hide them. */
static int limit_keys(struct snapshot *snapshot, const struct vm *vm)
{
	size_t nr_keys = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row *row = &snapshot->rows[i];

		if (row->vm == vm && row->reason != KEY_OTHER && ++nr_keys > MAX_ENDED_VM_KEYS &&
		    !reason_decode(snapshot->event, row->reason).is_idle)
			row->reason = KEY_OTHER;
	}
	/* snapshot_filter() merges the rows that now have the same key. */
	return nr_keys > MAX_ENDED_VM_KEYS ? snapshot_filter(snapshot, keep_row, NULL) : 0;
}

int ended_vms_fold(const struct ended_vms *ended_vms, struct interval *interval,
		   const struct vm *spared)
{
	const struct folding folding = { ended_vms, spared };
	struct vcpu_statuses folded = {};
	bool is_any_folded = false;
	int err = 0;

	for (size_t i = 0; i < interval->statuses.nr_items && !err; i++) {
		struct vcpu_status status = interval->statuses.items[i];

		if (is_to_be_folded(status.vm, ended_vms, spared)) {
			status.vm = ended_vms->others;
			status.vcpu = ALL_VCPUS;
			status_clear_stall(&status);
			is_any_folded = true;
		}
		err = statuses_add(&folded, &status);
	}
	statuses_free(&interval->statuses);
	interval->statuses = folded;
	for (size_t i = 0; is_any_folded && i < interval->nr_events && !err; i++)
		err = snapshot_filter(&interval->snapshots[i], fold_row, &folding) ?:
			      limit_keys(&interval->snapshots[i], ended_vms->others);
	return err;
}
