// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/maps.h"

#include <bpf/bpf.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"

/* How many rows ahead of the one being read their first cache line is prefetched, and the rest. */
enum { FIRST_LINE_AHEAD = 8, REST_AHEAD = 2 };

static enum row_pool pool_of(const struct rows *rows, uint32_t index)
{
	return index < rows->pool_sizes[POOL_EXITS] ? POOL_EXITS : POOL_KEYED;
}

/* The counters at @index must be zeros. */
static int push_free_row(const struct rows *rows, uint32_t index)
{
	const enum row_pool pool = pool_of(rows, index);

	if (bpf_map_update_elem(bpf_map__fd(rows->programs->free_rows[pool]), NULL, &index,
				BPF_ANY))
		return fail_errno("free a row");
	__atomic_fetch_add(&rows->programs->control->nr_free_rows[pool], 1, __ATOMIC_RELAXED);
	return 0;
}

int rows_start(struct rows *rows, const struct programs *programs)
{
	const uint32_t nr_counters = programs->nr_counters;
	int err = 0;

	*rows = (struct rows){
		.programs = programs,
		.is_known = calloc(nr_counters, sizeof(*rows->is_known)),
	};
	if (!rows->is_known)
		return fail_no_memory();
	rows->pool_sizes[POOL_EXITS] = bpf_map__max_entries(programs->free_rows[POOL_EXITS]);
	rows->pool_sizes[POOL_KEYED] = nr_counters - rows->pool_sizes[POOL_EXITS];
	for (uint32_t index = 0; index < nr_counters && !err; index++)
		err = push_free_row(rows, index);
	return err;
}

void rows_free(struct rows *rows)
{
	free(rows->is_known);
	*rows = (struct rows){};
}

/* We may have read @id while it was being written. It is whole if the hash agrees. */
static bool is_in_hash(const struct rows *rows, const struct row_key *key, uint32_t index)
{
	uint32_t found;

	return !bpf_map_lookup_elem(bpf_map__fd(rows->programs->rows), key, &found) &&
	       found == index;
}

static int add_if_in_use(struct rows *rows, const struct vcpu_table *vcpus, uint32_t index)
{
	struct row_counters *counters = &rows->programs->counters[index];
	const struct row_id id = *(const volatile struct row_id *)&counters->id;
	const struct known_vcpu *vcpu = id.serial ? vcpu_table_find_vcpu(vcpus, id.serial) : NULL;
	struct known_row *row;
	struct row_key key;

	if (!vcpu)
		return 0;
	key = (struct row_key){ .pid = vcpu->pid, .vcpu_id = vcpu->vcpu_id, .id = id };
	if (!is_in_hash(rows, &key, index))
		return 0;
	row = array_push(vcpu->known_vm->rows, vcpu->known_vm->nr_rows);
	if (!row)
		return fail_no_memory();
	*row = (struct known_row){ .hash_key = key, .counters = counters };
	rows->is_known[index] = true;
	rows->nr_known[pool_of(rows, index)]++;
	return 0;
}

static bool pool_has_new_rows(const struct rows *rows, enum row_pool pool)
{
	const int64_t nr_free = __atomic_load_n(&rows->programs->control->nr_free_rows[pool],
						__ATOMIC_RELAXED);

	return rows->nr_known[pool] + nr_free != rows->pool_sizes[pool];
}

int rows_refresh(struct rows *rows, const struct vcpu_table *vcpus)
{
	uint32_t first = 0;
	int err = 0;

	for (enum row_pool pool = 0; pool < NR_ROW_POOLS; first += rows->pool_sizes[pool++]) {
		if (!pool_has_new_rows(rows, pool))
			continue;
		for (uint32_t index = first; index < first + rows->pool_sizes[pool] && !err;
		     index++)
			if (!rows->is_known[index])
				err = add_if_in_use(rows, vcpus, index);
	}
	return err;
}

static int read_row(const struct plan *plan, struct vm *vm, struct known_row *known,
		    uint64_t now_ns, struct interval *interval)
{
	struct row row = { .vm = vm, .vcpu = known->hash_key.vcpu_id };
	struct row_delta delta;
	int err;

	if (plan->view && !view_reduce_row(plan->view, &row))
		return 0;
	known->changed_ns = now_ns;
	if (!known->has_reason)
		known->reason = known->counters->is_doorbell ?
					key_with(ACCESS_DOORBELL, known->hash_key.id.key) :
					plan_reason_of(plan, vm, &known->hash_key.id);
	known->has_reason = true;
	row.reason = known->reason;
	err = row_delta_take(&known->baseline, known->counters, &delta);
	row.stats = delta.stats;
	if (plan->bucket_step)
		row.stats.histogram.nr_bins = histogram_join(&delta.stats.histogram,
							     plan->bucket_step, delta.bins);
	if (err || stats_are_empty(&row.stats))
		return err;
	return snapshot_add_row(interval_find(interval, known->hash_key.id.kind), &row);
}

static bool may_have_changed(const struct known_row *row)
{
	return row_may_have_changed(&row->baseline, row->counters);
}

/* The guests have pushed the rows out of the caches. Prefetching lets the misses overlap. */
static int read_rows_of_vm(const struct plan *plan, const struct known_vm *vm, uint64_t now_ns,
			   struct interval *interval)
{
	const struct known_row *end = vm->rows + vm->nr_rows;
	int err = 0;

	for (struct known_row *row = vm->rows; row < end && !err; row++) {
		if (end - row > FIRST_LINE_AHEAD)
			__builtin_prefetch(row[FIRST_LINE_AHEAD].counters);
		if (end - row > REST_AHEAD && may_have_changed(&row[REST_AHEAD]))
			row_delta_prefetch(&row[REST_AHEAD].baseline, row[REST_AHEAD].counters);
		if (may_have_changed(row))
			err = read_row(plan, vm->vm, row, now_ns, interval);
	}
	return err;
}

int rows_read(const struct plan *plan, const struct vcpu_table *vcpus, uint64_t now_ns,
	      struct interval *interval)
{
	int err = 0;

	for (const struct known_vm *vm = vcpus->vms; vm && !err; vm = vm->next)
		err = read_rows_of_vm(plan, vm, now_ns, interval);
	return err;
}

int rows_retire(struct rows *rows, struct known_row *row, uint64_t now_ns)
{
	if (bpf_map_delete_elem(bpf_map__fd(rows->programs->rows), &row->hash_key))
		return fail_errno("delete a row");
	/* The vCPU may have the index cached, but checks the serial before each use. */
	__atomic_store_n(&row->counters->id.serial, 0, __ATOMIC_SEQ_CST);
	row->is_retired = true;
	row->changed_ns = now_ns;
	rows->nr_retired++;
	return 0;
}

static int remove_row(struct rows *rows, struct known_row *row)
{
	const uint32_t index = (uint32_t)(row->counters - rows->programs->counters);

	row_baseline_free(&row->baseline);
	rows->is_known[index] = false;
	rows->nr_known[pool_of(rows, index)]--;
	rows->nr_retired -= row->is_retired;
	if (!row->is_retired &&
	    bpf_map_delete_elem(bpf_map__fd(rows->programs->rows), &row->hash_key))
		return fail_errno("delete a row");
	memset(row->counters, 0, sizeof(*row->counters));
	return push_free_row(rows, index);
}

static int remove_ended_of_vm(struct rows *rows, const struct vcpu_table *vcpus,
			      struct known_vm *vm, uint64_t now_ns)
{
	size_t nr_kept = 0;
	int err = 0;

	for (size_t i = 0; i < vm->nr_rows; i++) {
		struct known_row *row = &vm->rows[i];

		if (!err && ((row->is_retired && now_ns - row->changed_ns >= NSEC_PER_SEC) ||
			     vcpu_has_ended(vcpu_table_find_vcpu(vcpus, row->hash_key.id.serial))))
			err = remove_row(rows, row);
		else
			vm->rows[nr_kept++] = *row;
	}
	vm->nr_rows = nr_kept;
	return err;
}

int rows_remove_ended(struct rows *rows, const struct vcpu_table *vcpus, uint64_t now_ns)
{
	int err = 0;

	for (struct known_vm *vm = vcpus->vms; vm && !err; vm = vm->next)
		err = remove_ended_of_vm(rows, vcpus, vm, now_ns);
	return err;
}
