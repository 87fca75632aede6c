// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/vcpu_status.h"

#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"

void statuses_free(struct vcpu_statuses *statuses)
{
	for (size_t i = 0; i < statuses->nr_items; i++)
		vm_put(statuses->items[i].vm);
	free(statuses->items);
	index_free(&statuses->index);
	*statuses = (struct vcpu_statuses){};
}

static struct vcpu_status *find_or_add(struct vcpu_statuses *statuses, struct vm *vm, uint32_t vcpu)
{
	const uint64_t key = (uint64_t)vm->id << 32 | vcpu;
	struct vcpu_status *status;

	index_for_each(status, &statuses->index, key, statuses->items)
		if (status->vm == vm && status->vcpu == vcpu)
			return status;
	status = index_push(&statuses->index, key, statuses->items, statuses->nr_items);
	if (status)
		*status = (struct vcpu_status){ .vm = vm_get(vm), .vcpu = vcpu };
	return status;
}

int statuses_add(struct vcpu_statuses *statuses, const struct vcpu_status *status)
{
	struct vcpu_status *own = find_or_add(statuses, status->vm, status->vcpu);

	if (!own)
		return fail_no_memory();
	own->watched_ns += status->watched_ns;
	own->guest_ns += status->guest_ns;
	own->paused_ns += status->paused_ns;
	own->stalled_ns = status->stalled_ns;
	own->stuck_in = status->stuck_in;
	return 0;
}

int statuses_extend(struct vcpu_statuses *statuses, const struct vcpu_statuses *next,
		    const char *host)
{
	int err = 0;

	for (size_t i = 0; i < statuses->nr_items; i++)
		if (!host || !strcmp(statuses->items[i].vm->host, host))
			statuses->items[i].stalled_ns = 0;
	for (size_t i = 0; i < next->nr_items && !err; i++)
		err = statuses_add(statuses, &next->items[i]);
	return err;
}
