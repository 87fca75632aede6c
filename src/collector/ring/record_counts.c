// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/ring/record_counts.h"

#include <string.h>

#include "src/base/macros.h"

enum {
	MAX_ROWS = 1 << 18,
	/* Far from the ids of real VMs, so that those are the same with these events as without. */
	FIRST_PLACEHOLDER_ID = 1 << 30,
};

void record_counts_free(struct record_counts *counts)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		snapshot_free(&counts->by_kind[kind]);
	while (counts->nr_placeholders)
		vm_put(counts->placeholders[--counts->nr_placeholders]);
	free(counts->placeholders);
	counts->placeholders = NULL;
}

/* A process with several VMs is taken for its latest. */
static struct vm *vm_of_process(const struct vcpu_table *vcpus, pid_t pid)
{
	struct vm *latest = NULL;

	for (const struct known_vm *known = vcpus->vms; known; known = known->next)
		if (known->vm->pid == pid && (!latest || known->vm->id > latest->id))
			latest = known->vm;
	return latest;
}

struct vm *record_counts_find_vm(struct record_counts *counts, const struct vcpu_table *vcpus,
				 const struct event_record *record)
{
	struct vm *vm = vm_of_process(vcpus, (pid_t)record->pid);
	char comm[sizeof(record->comm) + 1] = "";
	struct vm **added;

	for (size_t i = 0; i < counts->nr_placeholders && !vm; i++)
		if (counts->placeholders[i]->pid == (pid_t)record->pid)
			vm = counts->placeholders[i];
	if (vm)
		return vm;

	memcpy(comm, record->comm, sizeof(record->comm));
	vm = vm_new(FIRST_PLACEHOLDER_ID + counts->nr_placeholders_ever++, (pid_t)record->pid,
		    comm);
	added = vm ? array_push(counts->placeholders, counts->nr_placeholders) : NULL;
	if (!added) {
		vm_put(vm);
		return NULL;
	}
	vm->has_ended = true;
	return *added = vm;
}

int record_counts_add(struct record_counts *counts, enum event_kind kind, struct row row)
{
	struct bin bin;

	row.stats = stats_of_one(event_has(kind, IS_SAMPLED) ? SAMPLE_PERIOD_NS : 0, &bin);
	counts->by_kind[kind].max_rows = MAX_ROWS;
	return snapshot_add_row(&counts->by_kind[kind], &row);
}

int record_counts_flush(struct record_counts *counts, const struct vcpu_table *vcpus,
			const struct view_spec *view, struct interval *interval)
{
	int err = 0;

	for (size_t event = 0; event < interval->nr_events; event++) {
		struct snapshot *snapshot = &interval->snapshots[event];
		const struct snapshot *counted = &counts->by_kind[snapshot->event->kind];

		snapshot->drops[DROP_ROWS_FULL] += counted->drops[DROP_ROWS_FULL];
		for (size_t i = 0; i < counted->nr_rows && !err; i++) {
			struct row row = counted->rows[i];

			if (row.vm->id >= FIRST_PLACEHOLDER_ID)
				row.vm = vm_of_process(vcpus, row.vm->pid) ?: row.vm;
			if (!view || view_reduce_row(view, &row))
				err = snapshot_add_row(snapshot, &row);
		}
	}
	record_counts_free(counts);
	return err;
}
