// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/vm_id_map.h"

#include <string.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/base/macros.h"

void vm_id_map_free(struct vm_id_map *vm_ids)
{
	for (size_t i = 0; i < vm_ids->nr_entries; i++)
		vm_put(vm_ids->entries[i].vm);
	free(vm_ids->entries);
	index_free(&vm_ids->index);
}

static void prune(struct vm_id_map *vm_ids)
{
	size_t nr_kept = 0;

	index_clear(&vm_ids->index);
	for (size_t i = 0; i < vm_ids->nr_entries; i++) {
		if (vm_ids->entries[i].vm->references == 1) {
			vm_put(vm_ids->entries[i].vm);
			continue;
		}
		index_add(&vm_ids->index, vm_ids->entries[i].recorded_id, nr_kept);
		vm_ids->entries[nr_kept++] = vm_ids->entries[i];
	}
	vm_ids->nr_entries = vm_ids->nr_after_pruning = nr_kept;
}

void vm_id_map_begin_frame(struct vm_id_map *vm_ids, uint64_t run)
{
	vm_ids->frame++;
	/* Within a run, prune only when the map has doubled: a constant cost per frame. */
	if (run != vm_ids->run || vm_ids->nr_entries > 2 * vm_ids->nr_after_pruning)
		prune(vm_ids);
	if (run != vm_ids->run) {
		vm_ids->run = run;
		vm_ids->first_id = *vm_ids->last_id;
		vm_ids->nr_of_other_runs = vm_ids->nr_entries;
	}
}

static bool is_same_vm(const struct vm *vm, pid_t pid, const struct vm_names *names)
{
	return vm->pid == pid && !strcmp(vm->name, names->name) &&
	       !strcmp(vm->labels[VM_UUID], names->labels[VM_UUID]);
}

static struct vm_id_entry *find_entry(const struct vm_id_map *vm_ids, uint32_t recorded_id,
				      pid_t pid, const struct vm_names *names)
{
	struct vm_id_entry *entry;

	index_for_each(entry, &vm_ids->index, recorded_id, vm_ids->entries) {
		if (entry->run == vm_ids->run && entry->recorded_id == recorded_id &&
		    (names ? is_same_vm(entry->vm, pid, names) : entry->frame == vm_ids->frame))
			return entry;
	}
	return NULL;
}

static struct vm_id_entry *find_in_other_runs(const struct vm_id_map *vm_ids, pid_t pid,
					      const struct vm_names *names)
{
	for (size_t i = 0; i < MIN(vm_ids->nr_of_other_runs, vm_ids->nr_entries); i++)
		if (vm_ids->entries[i].run != vm_ids->run &&
		    is_same_vm(vm_ids->entries[i].vm, pid, names))
			return &vm_ids->entries[i];
	return NULL;
}

static struct vm_id_entry *add_entry(struct vm_id_map *vm_ids, uint32_t id, pid_t pid,
				     const struct vm_names *names)
{
	struct vm *vm = vm_new_labelled(id, pid, names);
	struct vm_id_entry *entry = vm ? array_push(vm_ids->entries, vm_ids->nr_entries) : NULL;

	if (!entry) {
		vm_put(vm);
		return NULL;
	}
	entry->vm = vm;
	*vm_ids->last_id = MAX(*vm_ids->last_id, id);
	return entry;
}

int vm_id_map_describe(struct vm_id_map *vm_ids, uint32_t recorded_id, pid_t pid,
		       const struct vm_names *names)
{
	struct vm_id_entry *entry = find_entry(vm_ids, recorded_id, pid, names);

	if (!entry) {
		/* An entry from another run stays indexed by its old id too, until prune(). */
		if (index_reserve(&vm_ids->index,
				  vm_ids->nr_entries + vm_ids->nr_of_other_runs + 1))
			return fail_no_memory();
		entry = find_in_other_runs(vm_ids, pid, names) ?:
				add_entry(vm_ids, vm_ids->first_id + recorded_id, pid, names);
		if (!entry)
			return fail_no_memory();
		index_add(&vm_ids->index, recorded_id, (size_t)(entry - vm_ids->entries));
	}
	*entry = (struct vm_id_entry){ entry->vm, vm_ids->run, recorded_id, vm_ids->frame };
	return 0;
}

struct vm *vm_id_map_find(const struct vm_id_map *vm_ids, uint32_t recorded_id)
{
	const struct vm_id_entry *entry = find_entry(vm_ids, recorded_id, 0, NULL);

	return entry ? entry->vm : NULL;
}
