// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/standing.h"

#include "src/base/array.h"
#include "src/base/log.h"

void standings_free(struct standings *standings)
{
	for (size_t i = 0; i < standings->nr_items; i++)
		vm_put(standings->items[i].vm);
	free(standings->items);
	index_free(&standings->index);
	*standings = (struct standings){};
}

static struct standing *find_or_add(struct standings *standings, struct vm *vm, uint32_t vcpu)
{
	const uint64_t key = (uint64_t)vm->id << 32 | vcpu;
	struct index_search search = index_search(&standings->index, key);
	struct standing *added;

	for (size_t place; index_next(&search, &place);)
		if (standings->items[place].vm == vm && standings->items[place].vcpu == vcpu)
			return &standings->items[place];

	added = array_push(standings->items, standings->nr_items);
	if (added) {
		*added = (struct standing){ .vm = vm_get(vm), .vcpu = vcpu };
		index_add(&standings->index, key, standings->nr_items - 1);
	}
	return added;
}

int standings_add(struct standings *standings, const struct standing *standing)
{
	const int err = index_reserve(&standings->index, standings->nr_items + 1);
	struct standing *own = err ? NULL : find_or_add(standings, standing->vm, standing->vcpu);

	if (!own)
		return err ?: fail_no_memory();
	own->watched_ns += standing->watched_ns;
	own->guest_ns += standing->guest_ns;
	own->paused_ns += standing->paused_ns;
	own->stalled_ns = standing->stalled_ns;
	own->stuck_in = standing->stuck_in;
	return 0;
}

int standings_extend(struct standings *standings, const struct standings *next)
{
	int err = 0;

	for (size_t i = 0; i < standings->nr_items; i++)
		standings->items[i].stalled_ns = 0;
	for (size_t i = 0; i < next->nr_items && !err; i++)
		err = standings_add(standings, &next->items[i]);
	return err;
}
