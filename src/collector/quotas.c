// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The collector's side of bpf/extended/keyed_rows.bpf.h: it takes shared rows back from the VMs. */
#include "src/collector/extended.h"

#include <bpf/libbpf.h>

#include "src/base/clock.h"
#include "src/base/log.h"

#define MIN_IDLE_NS NSEC_PER_SEC

static struct row_quota_key key_of(const struct known_vm *vm)
{
	return (struct row_quota_key){ vm->first_vcpu.vm_key, vm->first_vcpu.vm_generation };
}

/* Gives zeros for a VM that has taken none. */
static struct row_quota rows_held(const struct programs *programs, const struct known_vm *vm)
{
	const struct row_quota_key key = key_of(vm);
	struct row_quota held = {};

	bpf_map__lookup_elem(programs_map(programs, "rows_taken"), &key, sizeof(key), &held,
			     sizeof(held), 0);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		held.nr_rows[kind] -= vm->rows_returned.nr_rows[kind];
	return held;
}

static bool is_over_quota(const struct programs *programs, uint32_t nr_held)
{
	const int64_t nr_taken = __atomic_load_n(programs->nr_shared_rows_taken, __ATOMIC_RELAXED);

	/* As if it had one fewer, or a cold key would take the row that we have freed. */
	return nr_held &&
	       !quota_allows(nr_held - 1, programs->extended->nr_shared_rows - nr_taken + 1, false);
}

static int retire_idle_rows(struct rows *rows, struct known_vm *vm, uint64_t now_ns)
{
	const struct programs *programs = rows->programs;
	const struct row_quota_key key = key_of(vm);
	struct row_quota held = rows_held(programs, vm);
	bool has_returned = false;
	int err = 0;

	for (size_t place = 0; place < vm->nr_rows && !err; place++) {
		struct known_row *row = &vm->rows[place];
		const struct row_id *id = &row->hash_key.id;

		if (row->is_retired || id->key == KEY_OTHER ||
		    now_ns - row->changed_ns < MIN_IDLE_NS ||
		    !is_over_quota(programs, held.nr_rows[id->kind]))
			continue;
		err = rows_retire(rows, row, now_ns);
		held.nr_rows[id->kind]--;
		vm->rows_returned.nr_rows[id->kind]++;
		__atomic_fetch_sub(programs->nr_shared_rows_taken, 1, __ATOMIC_RELAXED);
		has_returned = true;
	}
	if (!err && has_returned &&
	    bpf_map__update_elem(programs_map(programs, "rows_returned"), &key, sizeof(key),
				 &vm->rows_returned, sizeof(vm->rows_returned), BPF_ANY))
		return fail_errno("give a VM's rows back");
	return err;
}

int quotas_retire_idle_rows(struct rows *rows, const struct vcpu_table *vcpus, uint64_t now_ns)
{
	int err = 0;

	for (struct known_vm *vm = vcpus->vms; vm && !err; vm = vm->next)
		if (vm->nr_rows >= NR_OWN_ROWS && *rows->programs->nr_shared_rows_taken)
			err = retire_idle_rows(rows, vm, now_ns);
	return err;
}

void quotas_return_of_ended(const struct programs *programs, const struct vcpu_table *vcpus)
{
	for (const struct known_vm *vm = vcpus->vms; vm; vm = vm->next) {
		const struct row_quota_key key = key_of(vm);
		struct row_quota held;

		if (vm->nr_vcpus)
			continue;
		held = rows_held(programs, vm);
		bpf_map__delete_elem(programs_map(programs, "rows_taken"), &key, sizeof(key), 0);
		bpf_map__delete_elem(programs_map(programs, "rows_returned"), &key, sizeof(key), 0);
		for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
			__atomic_fetch_sub(programs->nr_shared_rows_taken, held.nr_rows[kind],
					   __ATOMIC_RELAXED);
	}
}
