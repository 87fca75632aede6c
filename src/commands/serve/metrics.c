// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Writes a registry as metrics. Users rely on their names and labels, which are documented in
 * docs/reference/metrics.md.
 */
#include "src/commands/serve/registry.h"

#include "src/base/macros.h"
#include "src/model/time_budget.h"

enum metric_kind { COUNT, TIME, HISTOGRAM, PARTS };

/* The output, and the labels of the next series to be written. */
struct metrics_writer {
	struct exposition *out;
	const struct output *output;
	struct labels labels;
};

/* A restart of the exporter must not change these, or it would resolve the alerts on them. */
static void label_vm(struct labels *labels, const struct vm *vm, uint32_t vcpu)
{
	labels->length = 0;
	labels_add(labels, "vm", vm->name);
	labels_add_number(labels, "pid", (uint32_t)vm->pid);
	labels_add_number(labels, "vm_id", vm->lasting_id);
	if (vcpu == NO_VCPU)
		labels_add(labels, "vcpu", "none");
	else if (vcpu != ALL_VCPUS)
		labels_add_number(labels, "vcpu", vcpu);
}

/* Starts the labels afresh. @vm_totals is NULL for the host. */
static void label_owner(struct labels *labels, const struct event_totals *totals,
			const struct vm_totals *vm_totals)
{
	labels->length = 0;
	if (vm_totals)
		label_vm(labels, vm_totals->vm, vm_totals->vcpu);
	if (totals->event && !totals->is_of_exits)
		labels_add(labels, "event", totals->event->name);
}

static void label_reason(struct metrics_writer *writer, const char *name,
			 const struct reason *reason)
{
	struct labels *labels = &writer->labels;

	labels_add(labels, name, reason->name);
	labels_add(labels, "idle", reason->is_idle ? "true" : "");
	labels_add(labels, "nested", reason->is_nested ? "true" : "");
	labels_add(labels, "failed_entry", reason->is_failed_entry ? "true" : "");
	if (writer->output->shows_names)
		labels_add(labels, "description", reason->description ?: "");
}

static void expose_parts(struct metrics_writer *writer, const struct times *times)
{
	const size_t length = writer->labels.length;

	for (size_t i = 0; i < NR_PARTS && !stats_are_empty(&times->stats); i++) {
		labels_add(&writer->labels, "part", part_names[i].word);
		expose_seconds(writer->out, &writer->labels,
			       times->breakdown.ns[part_names[i].part]);
		writer->labels.length = length;
	}
}

/* HISTOGRAM and PARTS are only for the host's series, as only those have host_totals. */
static void expose_series(struct metrics_writer *writer, const struct event_totals *totals,
			  const struct series_list *series, enum metric_kind measure)
{
	const size_t length = writer->labels.length;

	for (size_t i = 0; i < series->nr_items; i++) {
		const struct series *item = &series->items[i];

		label_reason(writer, totals->is_of_exits ? "reason" : "key", &item->reason);
		if (measure == COUNT)
			expose_number(writer->out, &writer->labels, item->samples);
		else if (measure == TIME)
			expose_seconds(writer->out, &writer->labels, item->total_ns);
		else if (measure == HISTOGRAM)
			expose_histogram(writer->out, &writer->labels,
					 &totals->host_totals[i].times.stats);
		else
			expose_parts(writer, &totals->host_totals[i].times);
		writer->labels.length = length;
	}
}

static void expose_host(struct metrics_writer *writer, const struct event_totals *totals,
			enum metric_kind measure)
{
	label_owner(&writer->labels, totals, NULL);
	expose_series(writer, totals, &totals->series, measure);
}

static void expose_vms(struct metrics_writer *writer, const struct event_totals *totals,
		       enum metric_kind measure)
{
	for (size_t i = 0; i < totals->nr_vms; i++) {
		const struct vm_totals *vm_totals = &totals->vms[i];

		label_owner(&writer->labels, totals, vm_totals);
		if (measure == HISTOGRAM) {
			expose_histogram(writer->out, &writer->labels, &vm_totals->busy.stats);
		} else if (measure == PARTS) {
			expose_parts(writer, &vm_totals->busy);
			labels_add(&writer->labels, "idle", "true");
			expose_parts(writer, &vm_totals->idle);
		} else {
			expose_series(writer, totals, &vm_totals->series, measure);
		}
	}
}

static void expose_drops(struct metrics_writer *writer, const struct event_totals *totals,
			 enum metric_kind measure)
{
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++) {
		label_owner(&writer->labels, totals, NULL);
		labels_add(&writer->labels, "cause", drop_cause_names[cause]);
		expose_number(writer->out, &writer->labels, totals->drops[cause]);
	}
}

struct family {
	const char *name;
	const char *help;
};

/* Events have their own families, as one exit can also be counted under several events. */
static const struct family_pair {
	void (*expose)(struct metrics_writer *writer, const struct event_totals *totals,
		       enum metric_kind measure);
	enum metric_kind measure;
	struct family exits;
	struct family events;
} family_pairs[] = {
	{ expose_host,
	  COUNT,
	  { "kvmstat_host_exits_total", "Exits of all VMs, including those that have ended." },
	  { "kvmstat_host_events_total", "Events of all VMs, including those that have ended." } },
	{ expose_host,
	  TIME,
	  { "kvmstat_host_exit_seconds_total",
	    "Time from exit to entry of all VMs, including those that have ended." },
	  { "kvmstat_host_event_seconds_total",
	    "Time in the events of all VMs, including those that have ended." } },
	{ expose_host,
	  HISTOGRAM,
	  { "kvmstat_host_exit_duration_seconds",
	    "Time from one exit to its entry, over all VMs." },
	  { "kvmstat_host_event_duration_seconds", "Time of one event, over all VMs." } },
	{ expose_host,
	  PARTS,
	  { "kvmstat_host_exit_part_seconds_total", "Where the time of all VMs' exits went." },
	  { "kvmstat_host_event_part_seconds_total", "Where the time of all VMs' events went." } },
	{ expose_vms,
	  COUNT,
	  { "kvmstat_vm_exits_total", "Exits of a VM." },
	  { "kvmstat_vm_events_total", "Events of a VM." } },
	{ expose_vms,
	  TIME,
	  { "kvmstat_vm_exit_seconds_total", "Time from exit to entry of a VM." },
	  { "kvmstat_vm_event_seconds_total", "Time in the events of a VM." } },
	{ expose_vms,
	  HISTOGRAM,
	  { "kvmstat_vm_exit_duration_seconds",
	    "Time from one exit of a VM to its entry, with idle exits left out." },
	  { "kvmstat_vm_event_duration_seconds",
	    "Time of one event of a VM, with idle ones left out." } },
	{ expose_vms,
	  PARTS,
	  { "kvmstat_vm_exit_part_seconds_total", "Where the time of a VM's exits went." },
	  { "kvmstat_vm_event_part_seconds_total", "Where the time of a VM's events went." } },
	{ expose_drops,
	  COUNT,
	  { "kvmstat_dropped_exits_total", "Exits that are in no other metric." },
	  { "kvmstat_dropped_events_total", "Events that are in no other metric." } },
};

static void expose_pair(struct metrics_writer *writer, const struct registry *registry,
			const struct family_pair *pair)
{
	const char *type = pair->measure == HISTOGRAM ? "histogram" : "counter";

	expose_family(writer->out, pair->exits.name, type, pair->exits.help);
	pair->expose(writer, &registry->events[EVENT_VMEXIT], pair->measure);

	for (size_t kind = EVENT_VMEXIT + 1; kind < NR_EVENT_KINDS; kind++) {
		if (!registry->events[kind].event)
			continue;
		if (writer->out->family != pair->events.name)
			expose_family(writer->out, pair->events.name, type, pair->events.help);
		pair->expose(writer, &registry->events[kind], pair->measure);
	}
}

static void expose_info(struct metrics_writer *writer, const struct vcpu_status *status)
{
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		labels_add(&writer->labels, vm_label_names[label], status->vm->labels[label]);
	expose_number(writer->out, &writer->labels, 1);
}

static void expose_nr_vcpus(struct metrics_writer *writer, const struct vcpu_status *status)
{
	expose_number(writer->out, &writer->labels, status->vm->nr_vcpus);
}

static void expose_is_paused(struct metrics_writer *writer, const struct vcpu_status *status)
{
	expose_number(writer->out, &writer->labels, status->stalled_ns != 0);
}

static void expose_paused_time(struct metrics_writer *writer, const struct vcpu_status *status)
{
	expose_seconds(writer->out, &writer->labels, status->paused_ns);
}

static void expose_is_throttled(struct metrics_writer *writer, const struct vcpu_status *status)
{
	expose_number(writer->out, &writer->labels, status->is_throttled);
}

static void expose_throttled_time(struct metrics_writer *writer, const struct vcpu_status *status)
{
	expose_seconds(writer->out, &writer->labels, status->throttled_ns);
}

static void expose_each_vm(struct metrics_writer *writer, const struct vcpu_statuses *statuses,
			   void (*expose)(struct metrics_writer *writer,
					  const struct vcpu_status *status))
{
	for (size_t i = 0; i < statuses->nr_items; i++) {
		if (statuses->items[i].vcpu != ALL_VCPUS)
			continue;
		label_vm(&writer->labels, statuses->items[i].vm, ALL_VCPUS);
		expose(writer, &statuses->items[i]);
	}
}

static void expose_stuck(struct metrics_writer *writer, const struct vcpu_statuses *statuses)
{
	for (size_t i = 0; i < statuses->nr_items; i++) {
		const struct vcpu_status *status = &statuses->items[i];

		if (!status_is_stuck(status))
			continue;
		label_vm(&writer->labels, status->vm, status->vcpu);
		label_reason(writer, "reason", &status->stuck_in);
		expose_seconds(writer->out, &writer->labels, status->stalled_ns);
	}
}

static void expose_may_be_paused(struct metrics_writer *writer,
				 const struct vcpu_statuses *statuses)
{
	for (size_t i = 0; i < statuses->nr_items; i++) {
		if (!statuses->items[i].may_be_paused)
			continue;
		label_vm(&writer->labels, statuses->items[i].vm, statuses->items[i].vcpu);
		expose_number(writer->out, &writer->labels, 1);
	}
}

static void expose_guest_time(struct metrics_writer *writer, const struct time_budget *budget)
{
	expose_seconds(writer->out, &writer->labels, budget->ns[BUDGET_GUEST]);
}

static void expose_watched_time(struct metrics_writer *writer, const struct time_budget *budget)
{
	expose_seconds(writer->out, &writer->labels, budget->watched_ns);
}

static void expose_budget(struct metrics_writer *writer, const struct time_budget *budget)
{
	const size_t length = writer->labels.length;

	for (size_t part = 0; part < NR_BUDGET_PARTS; part++) {
		labels_add(&writer->labels, "part", budget_names[part].word);
		expose_seconds(writer->out, &writer->labels, budget->ns[part]);
		writer->labels.length = length;
	}
}

/* Per vCPU with --by vcpu; else summed up to the VM's own status, which follows its vCPUs'. */
static void expose_each_budget(struct metrics_writer *writer, const struct registry *registry,
			       void (*expose)(struct metrics_writer *writer,
					      const struct time_budget *budget))
{
	struct time_budget budget = {};

	for (size_t i = 0; i < registry->statuses.nr_items; i++) {
		const struct vcpu_status *status = &registry->statuses.items[i];

		time_budget_add(&budget, status);
		if (!budget.watched_ns ||
		    (registry->spec->grouping < BY_VCPU && status->vcpu != ALL_VCPUS))
			continue;
		label_vm(&writer->labels, status->vm, status->vcpu);
		expose(writer, &budget);
		budget = (struct time_budget){};
	}
}

static void expose_counters(struct metrics_writer *writer, const struct counters *counters,
			    bool wants_cumulative)
{
	for (size_t i = 0; i < counters->nr_items; i++) {
		const struct counter *each = &counters->items[i];

		if ((each->type == COUNTER_CUMULATIVE) != wants_cumulative)
			continue;
		label_vm(&writer->labels, each->vm, each->vcpu);
		labels_add(&writer->labels, "name", each->name);
		expose_number(writer->out, &writer->labels, each->value);
	}
}

static void expose_statuses(struct metrics_writer *writer, const struct registry *registry)
{
	struct exposition *out = writer->out;

	expose_family(out, "kvmstat_vm_info", "gauge", "What a living VM is known by.");
	expose_each_vm(writer, &registry->statuses, expose_info);
	expose_family(out, "kvmstat_vm_vcpus", "gauge", "The known vCPUs of a VM.");
	expose_each_vm(writer, &registry->statuses, expose_nr_vcpus);
	expose_family(out, "kvmstat_vm_paused", "gauge", "1 while a VM is paused.");
	expose_each_vm(writer, &registry->statuses, expose_is_paused);
	expose_family(out, "kvmstat_vm_paused_seconds_total", "counter",
		      "Time for which a VM was paused.");
	expose_each_vm(writer, &registry->statuses, expose_paused_time);
	expose_family(out, "kvmstat_vcpu_stuck_seconds", "gauge",
		      "Time so far in an exit that is not idle and has lasted over a second.");
	expose_stuck(writer, &registry->statuses);
	expose_family(out, "kvmstat_vcpu_may_be_paused", "gauge",
		      "1 for a stuck vCPU that its VMM may have paused in the middle of an exit.");
	expose_may_be_paused(writer, &registry->statuses);
	expose_family(out, "kvmstat_vm_throttled", "gauge", "1 while a VM's VMM throttles it.");
	expose_each_vm(writer, &registry->statuses, expose_is_throttled);
	expose_family(out, "kvmstat_vm_throttled_seconds_total", "counter",
		      "Time for which a VM's VMM has stopped it to throttle it.");
	expose_each_vm(writer, &registry->statuses, expose_throttled_time);
	if (!writer->output->shows_breakdown)
		return;

	expose_family(out, "kvmstat_vm_guest_seconds_total", "counter",
		      "Time that a VM's vCPUs spent in the guest.");
	expose_each_budget(writer, registry, expose_guest_time);
	expose_family(out, "kvmstat_vm_watched_seconds_total", "counter",
		      "Time for which a VM's vCPUs were watched, in the guest or not.");
	expose_each_budget(writer, registry, expose_watched_time);
	expose_family(out, "kvmstat_vm_budget_seconds_total", "counter",
		      "Where the time for which a VM's vCPUs were watched went.");
	expose_each_budget(writer, registry, expose_budget);
}

void metrics_expose(struct exposition *out, const struct registry *registry,
		    const struct output *output)
{
	struct metrics_writer writer = { .out = out, .output = output };

	for (size_t i = 0; i < ARRAY_SIZE(family_pairs); i++)
		if (family_pairs[i].measure != PARTS || output->shows_breakdown)
			expose_pair(&writer, registry, &family_pairs[i]);
	expose_statuses(&writer, registry);
	if (!output->shows_counters)
		return;
	expose_family(out, "kvmstat_vm_kvm_stat_total", "counter",
		      "The rise of one of KVM's own statistics of a VM.");
	expose_counters(&writer, &registry->counters, true);
	expose_family(out, "kvmstat_vm_kvm_level", "gauge",
		      "One of KVM's own statistics that go up and down, or a part of a VM's state.");
	expose_counters(&writer, &registry->counters, false);
}
