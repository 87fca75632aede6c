// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/registry.h"

#include <string.h>

#include "src/base/macros.h"

void registry_free(struct registry *registry)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		event_totals_free(&registry->events[kind]);
	statuses_free(&registry->statuses);
	counters_free(&registry->counters);
	*registry = (struct registry){};
}

static int add_vm_status(struct vcpu_statuses *statuses, struct vm *vm)
{
	return statuses_add(statuses, &(struct vcpu_status){ .vm = vm, .vcpu = ALL_VCPUS });
}

static int add_event(struct registry *registry, const struct snapshot *delta,
		     const struct interval *interval)
{
	/* POWER's "hcall", if measured alone, goes in the exit metrics, for compatibility. */
	const bool is_lone_hcall = interval->nr_events == 1 &&
				   delta->event->kind == EVENT_HYPERCALL &&
				   !strcmp(delta->event->name, "hcall");
	const enum event_kind kind = is_lone_hcall ? EVENT_VMEXIT : delta->event->kind;
	struct event_totals *totals = &registry->events[kind];
	int err;

	totals->is_of_exits = kind == EVENT_VMEXIT;
	err = event_totals_add(totals, registry->spec, delta, interval->duration_ns);
	for (size_t i = 0; i < totals->nr_vms && !err; i++)
		err = add_vm_status(&registry->statuses, totals->vms[i].vm);
	return err;
}

/* Selects by VM and vCPU only. As in a report, --reason does not apply to statuses. */
static bool is_selected(const struct registry *registry, const struct vcpu_status *status)
{
	struct row row = { .vm = status->vm, .vcpu = status->vcpu };

	return view_reduce_row(registry->spec, &row);
}

static int add_statuses(struct registry *registry, const struct vcpu_statuses *delta)
{
	struct vcpu_statuses *statuses = &registry->statuses;
	int err = 0;

	for (size_t i = 0; i < statuses->nr_items; i++)
		status_clear_stall(&statuses->items[i]);
	/* Add the blank VM statuses first, or they would overwrite a paused VM's stalled_ns. */
	for (size_t i = 0; i < delta->nr_items && !err; i++)
		if (is_selected(registry, &delta->items[i]))
			err = add_vm_status(statuses, delta->items[i].vm);
	for (size_t i = 0; i < delta->nr_items && !err; i++)
		if (is_selected(registry, &delta->items[i]))
			err = statuses_add(statuses, &delta->items[i]);
	return err;
}

static int compare_statuses(const void *left, const void *right)
{
	const struct vcpu_status *a = left;
	const struct vcpu_status *b = right;

	return COMPARE(vcpu_rank(a->vm, a->vcpu), vcpu_rank(b->vm, b->vcpu));
}

static int sort_and_drop_ended(struct vcpu_statuses *statuses)
{
	struct vcpu_statuses old = *statuses;
	int err = 0;

	*statuses = (struct vcpu_statuses){};
	array_sort(old.items, old.nr_items, compare_statuses);
	for (size_t i = 0; i < old.nr_items && !err; i++)
		if (!old.items[i].vm->has_ended)
			err = statuses_add(statuses, &old.items[i]);
	statuses_free(&old);
	return err;
}

static int drop_counters_of_ended(struct counters *counters)
{
	struct counters old = *counters;
	bool has_ended = false;
	int err = 0;

	for (size_t i = 0; i < old.nr_items; i++)
		has_ended |= old.items[i].vm->has_ended;
	if (!has_ended)
		return 0;
	*counters = (struct counters){};
	for (size_t i = 0; i < old.nr_items && !err; i++)
		if (!old.items[i].vm->has_ended)
			err = counters_add(counters, &old.items[i]);
	counters_free(&old);
	return err;
}

int registry_add(struct registry *registry, const struct interval *interval)
{
	int err = 0;

	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = add_event(registry, &interval->snapshots[i], interval);
	err = err ?: add_statuses(registry, &interval->statuses);
	err = err ?: counters_extend(&registry->counters, &interval->counters, NULL);
	err = err ?: drop_counters_of_ended(&registry->counters);
	return err ?: sort_and_drop_ended(&registry->statuses);
}
