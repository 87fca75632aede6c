// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/vcpu_status.h"

#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"

const char *const vcpu_state_names[NR_VCPU_STATES] = {
	[VCPU_UNKNOWN] = "unknown",	[VCPU_RUNNING] = "running",
	[VCPU_RUNNABLE] = "runnable",	[VCPU_WOKEN] = "runnable",
	[VCPU_ASLEEP] = "asleep",	[VCPU_HALTED] = "halted",
	[VCPU_PARKED] = "parked",	[VCPU_AWAITS_PAGE] = "awaits_page",
	[VCPU_IN_VMM] = "in_vmm",	[VCPU_HELD] = "held",
	[VCPU_NO_THREAD] = "no_thread", [VCPU_MAY_BE_GONE] = "ended",
	[VCPU_IS_GONE] = "ended",
};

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
	own->throttled_ns += status->throttled_ns;
	for (size_t i = 0; i < NR_BUDGET_SUMS; i++)
		own->budget_ns[i] += status->budget_ns[i];
	own->stalled_ns = status->stalled_ns;
	own->stuck_in = status->stuck_in;
	own->state = status->state;
	own->began_unseen = status->began_unseen;
	own->may_be_paused = status->may_be_paused;
	own->is_throttled = status->is_throttled;
	return 0;
}

void status_clear_stall(struct vcpu_status *status)
{
	status->stalled_ns = 0;
	status->began_unseen = status->may_be_paused = status->is_throttled = false;
}

int statuses_extend(struct vcpu_statuses *statuses, const struct vcpu_statuses *next,
		    const char *host)
{
	int err = 0;

	for (size_t i = 0; i < statuses->nr_items; i++)
		if (!host || !strcmp(statuses->items[i].vm->host, host))
			status_clear_stall(&statuses->items[i]);
	for (size_t i = 0; i < next->nr_items && !err; i++)
		err = statuses_add(statuses, &next->items[i]);
	return err;
}
