// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/event_totals.h"

#include <sys/param.h>

#include "src/base/log.h"
#include "src/base/macros.h"

static void vm_totals_free(struct vm_totals *vm_totals)
{
	vm_put(vm_totals->vm);
	series_free(&vm_totals->series);
	stats_free(&vm_totals->busy.stats);
	stats_free(&vm_totals->idle.stats);
}

void event_totals_free(struct event_totals *totals)
{
	series_free(&totals->series);
	for (size_t i = 0; i < totals->nr_host_totals; i++)
		stats_free(&totals->host_totals[i].times.stats);
	free(totals->host_totals);
	for (size_t i = 0; i < totals->nr_vms; i++)
		vm_totals_free(&totals->vms[i]);
	free(totals->vms);
	index_free(&totals->index);
	*totals = (struct event_totals){};
}

/*
 * A row that is read in mid-update has an exit's time without its breakdown, or the reverse. To
 * keep every counter monotonic, only new time is divided among the parts; a part that falls behind
 * catches up from later exits.
 */
static int add_stats(struct series *series, struct times *times, const struct stats *delta)
{
	unsigned __int128 *parts_ns = times->breakdown.ns;
	unsigned __int128 left_ns = delta->total_ns;
	const int err = stats_add(&times->stats, delta);

	if (err)
		return err;
	series->samples += delta->samples;
	series->total_ns += delta->total_ns;
	for (size_t part = 0; part < NR_STORED_PARTS; part++) {
		const unsigned __int128 ns = MIN(times->stats.parts_ns[part] - parts_ns[part],
						 left_ns);

		parts_ns[part] += ns;
		left_ns -= ns;
	}
	parts_ns[PART_KVM] += left_ns;
	return 0;
}

/* Returns NULL if memory is out. */
static struct vm_totals *find_or_add_vm(struct event_totals *totals, const struct row *row)
{
	const uint64_t key = vcpu_rank(row->vm, row->vcpu);
	struct vm_totals *found;

	index_for_each(found, &totals->index, key, totals->vms)
		if (found->vm == row->vm && found->vcpu == row->vcpu)
			return found;
	found = index_push(&totals->index, key, totals->vms, totals->nr_vms);
	if (found)
		*found = (struct vm_totals){ .vm = vm_get(row->vm), .vcpu = row->vcpu };
	return found;
}

static size_t max_series_of_vm(const struct event_totals *totals, const struct row *row)
{
	if (totals->is_of_exits)
		return MAX_VM_REASONS;
	return row->stats.samples >= BUSY_KEY_SAMPLES ? MAX_VM_KEYS : MAX_RARE_KEYS;
}

/*
 * A VM may add an unnamed key to the host's series while it owns less than a third of the number
 * still free, so that no VM can use them all up.
 */
static bool may_claim(const struct event_totals *totals, const struct vm *vm)
{
	size_t nr_free = MAX_UNNAMED_KEYS;
	size_t nr_claimed = 0;

	for (size_t i = 0; i < totals->nr_host_totals; i++) {
		nr_free -= totals->host_totals[i].owner_vm != 0;
		nr_claimed += totals->host_totals[i].owner_vm == vm->id;
	}
	return 3 * nr_claimed < nr_free;
}

/* The series that has been idle for longest, if that is long enough. */
static struct series *find_idle(const struct event_totals *totals, const struct series_list *list,
				bool is_hosts)
{
	struct series *idlest = NULL;

	for (size_t i = 0; !totals->is_of_exits && i < list->nr_items; i++) {
		struct series *each = &list->items[i];

		if ((is_hosts ? totals->host_totals[i].owner_vm : !each->reason.is_other) &&
		    totals->now_ns - each->changed_ns >= MIN_IDLE_SERIES_NS &&
		    (!idlest || each->changed_ns < idlest->changed_ns))
			idlest = each;
	}
	return idlest;
}

static bool make_room_in_host(struct event_totals *totals, const struct vm *vm)
{
	while (!may_claim(totals, vm)) {
		struct series *idle = find_idle(totals, &totals->series, true);
		struct host_total *total;

		if (!idle)
			return false;
		total = &totals->host_totals[idle - totals->series.items];
		stats_free(&total->times.stats);
		*total = totals->host_totals[--totals->nr_host_totals];
		series_remove(&totals->series, idle);
	}
	return true;
}

static bool make_room_in_vm(const struct event_totals *totals, struct series_list *series,
			    const struct row *row)
{
	struct series *idle;

	if (series->nr_own < max_series_of_vm(totals, row))
		return true;
	idle = row->stats.samples >= BUSY_KEY_SAMPLES && row->reason != KEY_OTHER ?
		       find_idle(totals, series, false) :
		       NULL;
	if (idle)
		series_remove(series, idle);
	return idle;
}

/* An unnamed key can get a host series only if it already has its own series in its VM. */
static struct series *add_host_series(struct event_totals *totals, const struct series_key *key,
				      const struct vm *vm, bool has_own_series)
{
	const bool is_named = key_is_named(key);
	const bool claims = !is_named && has_own_series && make_room_in_host(totals, vm);
	struct series *series = series_add(&totals->series, key, is_named || claims);
	struct host_total *total;

	if (!series || totals->nr_host_totals == totals->series.nr_items)
		return series;
	total = array_push(totals->host_totals, totals->nr_host_totals);
	if (!total)
		return NULL;
	*total = (struct host_total){ .owner_vm = claims ? vm->id : 0 };
	return series;
}

static int account_row(struct event_totals *totals, const struct series_key *key,
		       const struct row *row)
{
	struct vm_totals *vm_totals = find_or_add_vm(totals, row);
	struct series *shared;
	struct series *own;

	if (!vm_totals)
		return fail_no_memory();
	own = series_find(&vm_totals->series, key);
	if (!own)
		own = series_add(&vm_totals->series, key,
				 make_room_in_vm(totals, &vm_totals->series, row));
	shared = series_find(&totals->series, key);
	if (own && !shared)
		shared = add_host_series(totals, key, row->vm, !own->reason.is_other);
	if (!own || !shared)
		return fail_no_memory();
	own->changed_ns = shared->changed_ns = totals->now_ns;

	return add_stats(own, own->reason.is_idle ? &vm_totals->idle : &vm_totals->busy, &row->stats) ?:
		       add_stats(shared, &totals->host_totals[shared - totals->series.items].times,
				 &row->stats);
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;

	return COMPARE(b->stats.samples, a->stats.samples) ?: COMPARE(a->reason, b->reason);
}

/* Reads the rows directly: a view would leave out the time of a row that was read in mid-update. */
static int account_rows(struct event_totals *totals, const struct view_spec *spec,
			const struct snapshot *delta)
{
	const struct row **rows = calloc(delta->nr_rows + 1, sizeof(const struct row *));
	size_t nr_rows = 0;
	int err = 0;

	if (!rows)
		return fail_no_memory();
	for (size_t i = 0; i < delta->nr_rows; i++)
		if (selection_has_reason(&spec->selection, delta->event, delta->rows[i].reason))
			rows[nr_rows++] = &delta->rows[i];
	/*
	 * Sort so that the busiest keys get the free series. Exits skip the sort: they have the
	 * most rows, and seldom reach their cap.
	 */
	if (!totals->is_of_exits)
		qsort(rows, nr_rows, sizeof(const struct row *), compare_busiest_first);

	for (size_t i = 0; i < nr_rows && !err; i++) {
		const struct series_key key = { delta->event, rows[i]->reason, spec->is_coarse };

		err = account_row(totals, &key, rows[i]);
	}
	free(rows);
	return err;
}

static int compare_vm_totals(const void *left, const void *right)
{
	const struct vm_totals *a = left;
	const struct vm_totals *b = right;

	return COMPARE(vcpu_rank(a->vm, a->vcpu), vcpu_rank(b->vm, b->vcpu));
}

static void forget_ended_vms(struct event_totals *totals)
{
	size_t kept = 0;

	array_sort(totals->vms, totals->nr_vms, compare_vm_totals);
	index_clear(&totals->index);
	for (size_t i = 0; i < totals->nr_vms; i++) {
		struct vm_totals *vm_totals = &totals->vms[i];

		if (vm_totals->vm->has_ended) {
			vm_totals_free(vm_totals);
		} else {
			index_add(&totals->index, vcpu_rank(vm_totals->vm, vm_totals->vcpu), kept);
			totals->vms[kept++] = *vm_totals;
		}
	}
	totals->nr_vms = kept;
}

int event_totals_add(struct event_totals *totals, const struct view_spec *spec,
		     const struct snapshot *delta, uint64_t duration_ns)
{
	int err;

	totals->now_ns += duration_ns;
	err = account_rows(totals, spec, delta);
	totals->event = delta->event;
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++)
		totals->drops[cause] += delta->drops[cause];
	forget_ended_vms(totals);
	return err;
}
