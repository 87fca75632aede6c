// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/findings/observation.h"

#include <string.h>
#include <sys/param.h>

#include "src/base/clock.h"
#include "src/base/log.h"

static struct observation *find_vm(const struct observations *all, const struct vm *vm)
{
	struct observation *seen;

	index_for_each(seen, &all->index, vm->id, all->items)
		if (seen->vm == vm)
			return seen;
	return NULL;
}

/* These two return NULL if memory is out. */
static struct observation *find_or_add_vm(struct observations *all, const struct vm *vm)
{
	struct observation *seen = find_vm(all, vm);

	if (seen)
		return seen;
	seen = index_push(&all->index, vm->id, all->items, all->nr_items);
	if (seen) {
		*seen = all->blank;
		seen->vm = vm;
	}
	return seen;
}

/* gcc's analyzer loses track of an array that an item of another array holds. */
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wanalyzer-malloc-leak"
#endif
static struct observed_vcpu *find_or_add_vcpu(struct observation *seen, uint32_t id)
{
	struct observed_vcpu *vcpu;

	index_for_each(vcpu, &seen->vcpu_index, id, seen->vcpus)
		if (vcpu->id == id)
			return vcpu;
	vcpu = index_push(&seen->vcpu_index, id, seen->vcpus, seen->nr_vcpus);
	if (vcpu)
		*vcpu = (struct observed_vcpu){ .id = id };
	return vcpu;
}
#ifndef __clang__
#pragma GCC diagnostic pop
#endif

static int add_group(struct observations *all, const struct group *group, enum event_kind kind)
{
	struct observed_vcpu *vcpu;
	struct observation *seen;

	if (group->vcpu == NO_VCPU) {
		seen = find_vm(all, group->vm);
		if (seen && kind == EVENT_UNMAP)
			seen->unmaps = group;
		return 0;
	}
	seen = find_or_add_vm(all, group->vm);
	vcpu = seen ? find_or_add_vcpu(seen, group->vcpu) : NULL;
	if (!vcpu)
		return fail_no_memory();
	vcpu->groups[kind] = group;
	return 0;
}

static int add_status(struct observations *all, const struct vcpu_status *status)
{
	struct observation *seen = find_or_add_vm(all, status->vm);
	struct observed_vcpu *vcpu;

	if (seen && status->vcpu == ALL_VCPUS) {
		seen->stops = status;
		return 0;
	}
	vcpu = seen ? find_or_add_vcpu(seen, status->vcpu) : NULL;
	if (!vcpu)
		return fail_no_memory();
	vcpu->status = status;
	time_budget_add(&seen->budget, status);
	return 0;
}

static int add_counter(const struct observations *all, const struct counter *counter)
{
	struct observation *seen = counter->vm ? find_vm(all, counter->vm) : NULL;
	const struct counter **added;
	struct observed_vcpu *vcpu;

	if (!seen)
		return 0;
	added = array_push(seen->counters, seen->nr_counters);
	if (!added)
		return fail_no_memory();
	*added = counter;
	if (strcmp(counter->name, "halt_poll_fail_ns") != 0)
		return 0;
	index_for_each(vcpu, &seen->vcpu_index, counter->vcpu, seen->vcpus)
		if (vcpu->id == counter->vcpu)
			vcpu->failed_polling_ns = counter->value;
	return 0;
}

/* A VM that began or ended meanwhile is judged by its own time, but by no less than a second. */
static void finish_vm(struct observation *seen)
{
	uint64_t watched_ns = NSEC_PER_SEC;

	seen->has_budget = seen->metadata->has_breakdown && time_budget_is_known(&seen->budget);
	for (size_t i = 0; i < seen->nr_vcpus; i++)
		if (seen->vcpus[i].status)
			watched_ns = MAX(watched_ns, seen->vcpus[i].status->watched_ns);
	if (seen->has_budget)
		seen->duration_ns = MIN(seen->duration_ns, (double)watched_ns);
}

static int add_views(struct observations *all, const struct interval *interval)
{
	int err = 0;

	for (size_t event = 0; event < interval->nr_events && !err; event++) {
		const struct view *view = &all->views[event];

		err = view_build(&all->views[event], interval, event, &all->spec);
		for (size_t i = 0; !event && i < view->nr_statuses && !err; i++)
			err = add_status(all, view->statuses[i]);
		for (size_t i = 0; i < view->nr_groups && !err; i++)
			err = add_group(all, &view->groups[i], view->snapshot->event->kind);
	}
	return err;
}

int observations_build(struct observations *all, const struct interval *interval,
		       const struct file_metadata *metadata, const struct selection *selection)
{
	static const struct vm_facts no_facts;
	int err;

	*all = (struct observations){
		.blank = { .metadata = metadata,
			   .exits = metadata->backend->events[0],
			   .duration_ns = (double)MAX(interval->duration_ns, 1),
			   .facts = &no_facts },
		.spec = { .selection = *selection, .grouping = BY_VCPU, .sort_key = sort_keys },
	};
	for (size_t i = 0; i < interval->nr_events; i++)
		all->blank.events |= EVENT_BIT(interval->snapshots[i].event->kind);
	err = add_views(all, interval);
	for (size_t i = 0; i < interval->counters.nr_items && !err; i++)
		err = add_counter(all, &interval->counters.items[i]);
	for (size_t i = 0; i < interval->facts.nr_items; i++) {
		struct observation *seen = find_vm(all, interval->facts.items[i].vm);

		if (seen) {
			seen->facts = &interval->facts.items[i];
			seen->has_facts = true;
		}
	}
	for (size_t i = 0; i < all->nr_items; i++)
		finish_vm(&all->items[i]);
	return err;
}

void observations_free(struct observations *all)
{
	for (size_t i = 0; i < all->nr_items; i++) {
		free(all->items[i].vcpus);
		index_free(&all->items[i].vcpu_index);
		free(all->items[i].counters);
	}
	free(all->items);
	index_free(&all->index);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		view_free(&all->views[i]);
}

uint64_t observed_counter(const struct observation *seen, const char *name)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < seen->nr_counters; i++)
		if (!strcmp(seen->counters[i]->name, name))
			sum += seen->counters[i]->value;
	return sum;
}
