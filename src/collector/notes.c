// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/notes.h"

#include <string.h>

#include "src/base/array.h"

enum {
	MAX_NOTED_ROWS = 1 << 18,
	/* Far from those of the VMs, which so stay the same with these events or without. */
	FIRST_STAND_IN_ID = 1 << 30,
};

void notes_free(struct notes *notes)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		snapshot_free(&notes->counted[kind]);
	while (notes->nr_stand_ins)
		vm_put(notes->stand_ins[--notes->nr_stand_ins]);
	free(notes->stand_ins);
	notes->stand_ins = NULL;
}

/* A process with several VMs is taken for its latest. */
static struct vm *vm_of_process(const struct roster *roster, pid_t pid)
{
	struct vm *latest = NULL;

	for (const struct known_vm *known = roster->vms; known; known = known->next)
		if (known->vm->pid == pid && (!latest || known->vm->id > latest->id))
			latest = known->vm;
	return latest;
}

struct vm *notes_find_vm(struct notes *notes, const struct roster *roster, const struct note *note)
{
	struct vm *vm = vm_of_process(roster, (pid_t)note->pid);
	char comm[sizeof(note->comm) + 1] = "";
	struct vm **added;

	for (size_t i = 0; i < notes->nr_stand_ins && !vm; i++)
		if (notes->stand_ins[i]->pid == (pid_t)note->pid)
			vm = notes->stand_ins[i];
	if (vm)
		return vm;

	memcpy(comm, note->comm, sizeof(note->comm));
	vm = vm_new(FIRST_STAND_IN_ID + notes->nr_ever++, (pid_t)note->pid, comm);
	added = vm ? array_push(notes->stand_ins, notes->nr_stand_ins) : NULL;
	if (!added) {
		vm_put(vm);
		return NULL;
	}
	vm->has_ended = true;
	return *added = vm;
}

int notes_count(struct notes *notes, enum event_kind kind, struct row whose)
{
	const uint64_t ns = kind == EVENT_CYCLES ? TICK_NS : 0;
	struct bin bin = { bucket_of(ns), 1 };

	whose.stats = (struct stats){
		.samples = 1,
		.min_ns = ns,
		.max_ns = ns,
		.histogram = { .bins = &bin, .nr_bins = 1 },
		.total_ns = ns,
		.squares = (unsigned __int128)ns * ns,
	};
	notes->counted[kind].max_rows = MAX_NOTED_ROWS;
	return snapshot_add_row(&notes->counted[kind], &whose);
}

int notes_settle(struct notes *notes, const struct roster *roster, const struct plan *plan,
		 const struct view_spec *spec, struct snapshot *snapshots)
{
	int err = 0;

	for (size_t place = 0; place < plan->nr_events; place++) {
		const struct snapshot *counted = &notes->counted[plan->events[place]->kind];

		snapshots[place].drops[DROP_ROWS_FULL] += counted->drops[DROP_ROWS_FULL];
		for (size_t i = 0; i < counted->nr_rows && !err; i++) {
			struct row row = counted->rows[i];

			if (row.vm->id >= FIRST_STAND_IN_ID)
				row.vm = vm_of_process(roster, row.vm->pid) ?: row.vm;
			if (!spec || view_reduce_row(spec, &row))
				err = snapshot_add_row(&snapshots[place], &row);
		}
	}
	notes_free(notes);
	return err;
}
