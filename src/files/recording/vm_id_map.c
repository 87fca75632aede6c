// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/vm_id_map.h"

#include <string.h>
#include <sys/param.h>

#include "src/base/log.h"

void vm_id_map_free(struct vm_id_map *map)
{
	for (size_t i = 0; i < map->nr_entries; i++)
		vm_put(map->entries[i].vm);
	free(map->entries);
	index_free(&map->by_number);
	index_free(&map->by_identity);
	index_free(&map->by_run);
	index_free(&map->in_frame);
}

void vm_id_map_rewind(struct vm_id_map *map)
{
	for (size_t i = 0; i < map->nr_entries; i++)
		map->entries[i].last_end_ns = 0;
}

void vm_id_map_begin_frame(struct vm_id_map *map)
{
	/* Not cleared but freed, or one large frame would slow down all that follow. */
	index_free(&map->in_frame);
	map->nr_in_frame = 0;
	map->is_counted_twice = false;
}

static uint64_t identity_of(const struct vm_line *line)
{
	uint64_t hash = hash_text(HASH_START, line->hostname);

	hash = hash_text(hash_number(hash, (uint64_t)line->pid), line->names.name);
	return hash_text(hash_number(hash, 0), line->names.labels[VM_UUID]);
}

static uint64_t run_key_of(const struct vm_id_entry *entry)
{
	return hash_number(entry->identity, entry->run);
}

static uint64_t number_key_of(const struct vm_id_entry *entry)
{
	return hash_number(run_key_of(entry), entry->recorded_id);
}

static struct vm_id_entry *find_by_number(const struct vm_id_map *map,
					  const struct vm_id_entry *like)
{
	struct vm_id_entry *entry;

	index_for_each(entry, &map->by_number, number_key_of(like), map->entries)
		if (entry->identity == like->identity && entry->run == like->run &&
		    entry->recorded_id == like->recorded_id)
			return entry;
	return NULL;
}

static bool run_has_identity(const struct vm_id_map *map, const struct vm_id_entry *like)
{
	const struct vm_id_entry *entry;

	index_for_each(entry, &map->by_run, run_key_of(like), map->entries)
		if (entry->identity == like->identity && entry->run == like->run)
			return true;
	return false;
}

static const struct vm_id_entry *find_by_identity(const struct vm_id_map *map, uint64_t identity)
{
	const struct vm_id_entry *entry;

	index_for_each(entry, &map->by_identity, identity, map->entries)
		if (entry->identity == identity)
			return entry;
	return NULL;
}

static struct vm *new_vm(struct vm_id_map *map, const struct vm_line *line, uint32_t *last_id)
{
	const bool is_only_run = *last_id == map->last_recorded_id &&
				 (!map->nr_entries || map->entries->run == line->frame->run);

	if (!is_only_run)
		return vm_new_labelled(++*last_id, line->pid, &line->names);
	*last_id = map->last_recorded_id = MAX(*last_id, line->recorded_id);
	return vm_new_labelled(line->recorded_id, line->pid, &line->names);
}

/* One process may have several VMs with the same identity. Only its first is known again. */
static struct vm_id_entry *add_entry(struct vm_id_map *map, struct vm_id_entry entry,
				     const struct vm_line *line, uint32_t *last_id)
{
	const size_t place = map->nr_entries;
	const bool is_first_in_run = !run_has_identity(map, &entry);
	const struct vm_id_entry *same = is_first_in_run ? find_by_identity(map, entry.identity) :
							   NULL;
	struct vm_id_entry *added = NULL;

	entry.vm = same ? vm_get(same->vm) : new_vm(map, line, last_id);
	entry.first = same ? same->first : (uint32_t)place;
	if (entry.vm && !index_reserve(&map->by_identity, place + 1) &&
	    !index_reserve(&map->by_run, place + 1))
		added = index_push(&map->by_number, number_key_of(&entry), map->entries,
				   map->nr_entries);
	if (!added) {
		vm_put(entry.vm);
		return NULL;
	}
	*added = entry;
	if (is_first_in_run)
		index_add(&map->by_run, run_key_of(&entry), place);
	if (is_first_in_run && entry.first == place)
		index_add(&map->by_identity, entry.identity, place);
	return added;
}

int vm_id_map_describe(struct vm_id_map *map, const struct vm_line *line, uint32_t *last_id)
{
	const struct segment *frame = line->frame;
	const struct vm_id_entry like = { .identity = identity_of(line),
					  .run = frame->run,
					  .recorded_id = line->recorded_id };
	const struct vm_id_entry *entry = find_by_number(map, &like) ?:
						  add_entry(map, like, line, last_id);
	struct vm_id_entry *first;

	if (!entry || index_reserve(&map->in_frame, ++map->nr_in_frame))
		return fail_no_memory();
	index_add(&map->in_frame, line->recorded_id, (size_t)(entry - map->entries));

	first = &map->entries[entry->first];
	map->is_counted_twice |= first->last_run != frame->run &&
				 first->last_end_ns > frame->start_ns;
	first->last_run = frame->run;
	first->last_end_ns = frame->end_ns;
	return 0;
}

struct vm *vm_id_map_find(const struct vm_id_map *map, uint32_t recorded_id)
{
	const struct vm_id_entry *entry;

	index_for_each(entry, &map->in_frame, recorded_id, map->entries)
		if (entry->recorded_id == recorded_id)
			return entry->vm;
	return NULL;
}
