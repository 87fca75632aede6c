// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/metrics.h"

#include "src/base/array.h"

enum measure { COUNT, TIME, HISTOGRAM, PARTS };

/* A page in the making, with the labels of the series that comes next. */
struct writer {
	struct exposition *out;
	const struct output *output;
	struct labels labels;
};

/* The id tells VMs apart within one run, and the pid across runs. */
static void label_vm(struct labels *labels, const struct vm *vm, uint32_t vcpu)
{
	labels->length = 0;
	labels_add(labels, "vm", vm->name);
	labels_add_number(labels, "pid", (uint32_t)vm->pid);
	labels_add_number(labels, "vm_id", vm->id);
	if (vcpu == NO_VCPU)
		labels_add(labels, "vcpu", "none");
	else if (vcpu != ALL_VCPUS)
		labels_add_number(labels, "vcpu", vcpu);
}

/* Starts the labels afresh. @account is NULL for the host. */
static void label_owner(struct labels *labels, const struct book *book,
			const struct account *account)
{
	labels->length = 0;
	if (account)
		label_vm(labels, account->vm, account->vcpu);
	if (book->event && !book->is_of_exits)
		labels_add(labels, "event", book->event->name);
}

static void label_reason(struct writer *writer, const char *name, const struct reason *reason)
{
	struct labels *labels = &writer->labels;

	labels_add(labels, name, reason->name);
	labels_add(labels, "idle", reason->is_idle ? "true" : "");
	labels_add(labels, "nested", reason->is_nested ? "true" : "");
	labels_add(labels, "failed_entry", reason->is_failed_entry ? "true" : "");
	if (writer->output->shows_names)
		labels_add(labels, "description", reason->description ?: "");
}

static void expose_parts(struct writer *writer, const struct times *times)
{
	const size_t length = writer->labels.length;

	for (size_t i = 0; i < NR_PARTS && !stats_are_empty(&times->stats); i++) {
		labels_add(&writer->labels, "part", part_names[i].word);
		expose_seconds(writer->out, &writer->labels,
			       times->breakdown.ns[part_names[i].part]);
		writer->labels.length = length;
	}
}

/* Only the host's entries have a histogram and parts. */
static void expose_entries(struct writer *writer, const struct book *book,
			   const struct entries *entries, enum measure measure)
{
	const size_t length = writer->labels.length;

	for (size_t i = 0; i < entries->nr_items; i++) {
		const struct entry *entry = &entries->items[i];

		label_reason(writer, book->is_of_exits ? "reason" : "key", &entry->reason);
		if (measure == COUNT)
			expose_number(writer->out, &writer->labels, entry->samples);
		else if (measure == TIME)
			expose_seconds(writer->out, &writer->labels, entry->total_ns);
		else if (measure == HISTOGRAM)
			expose_histogram(writer->out, &writer->labels,
					 &book->totals[i].times.stats);
		else
			expose_parts(writer, &book->totals[i].times);
		writer->labels.length = length;
	}
}

static void expose_host(struct writer *writer, const struct book *book, enum measure measure)
{
	label_owner(&writer->labels, book, NULL);
	expose_entries(writer, book, &book->entries, measure);
}

static void expose_accounts(struct writer *writer, const struct book *book, enum measure measure)
{
	for (size_t i = 0; i < book->nr_accounts; i++) {
		const struct account *account = &book->accounts[i];

		label_owner(&writer->labels, book, account);
		if (measure == HISTOGRAM) {
			expose_histogram(writer->out, &writer->labels, &account->busy.stats);
		} else if (measure == PARTS) {
			expose_parts(writer, &account->busy);
			labels_add(&writer->labels, "idle", "true");
			expose_parts(writer, &account->idle);
		} else {
			expose_entries(writer, book, &account->entries, measure);
		}
	}
}

static void expose_drops(struct writer *writer, const struct book *book, enum measure measure)
{
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++) {
		label_owner(&writer->labels, book, NULL);
		labels_add(&writer->labels, "cause", drop_cause_names[cause]);
		expose_number(writer->out, &writer->labels, book->drops[cause]);
	}
}

struct family {
	const char *name;
	const char *help;
};

/* An exit can also be several events, so those have families apart. */
static const struct family_pair {
	void (*expose)(struct writer *writer, const struct book *book, enum measure measure);
	enum measure measure;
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
	{ expose_accounts,
	  COUNT,
	  { "kvmstat_vm_exits_total", "Exits of a VM." },
	  { "kvmstat_vm_events_total", "Events of a VM." } },
	{ expose_accounts,
	  TIME,
	  { "kvmstat_vm_exit_seconds_total", "Time from exit to entry of a VM." },
	  { "kvmstat_vm_event_seconds_total", "Time in the events of a VM." } },
	{ expose_accounts,
	  HISTOGRAM,
	  { "kvmstat_vm_exit_duration_seconds",
	    "Time from one exit of a VM to its entry, with idle exits left out." },
	  { "kvmstat_vm_event_duration_seconds",
	    "Time of one event of a VM, with idle ones left out." } },
	{ expose_accounts,
	  PARTS,
	  { "kvmstat_vm_exit_part_seconds_total", "Where the time of a VM's exits went." },
	  { "kvmstat_vm_event_part_seconds_total", "Where the time of a VM's events went." } },
	{ expose_drops,
	  COUNT,
	  { "kvmstat_dropped_exits_total", "Exits that are in no other metric." },
	  { "kvmstat_dropped_events_total", "Events that are in no other metric." } },
};

static void expose_pair(struct writer *writer, const struct ledger *ledger,
			const struct family_pair *pair)
{
	const char *type = pair->measure == HISTOGRAM ? "histogram" : "counter";

	expose_family(writer->out, pair->exits.name, type, pair->exits.help);
	pair->expose(writer, &ledger->books[EVENT_VMEXIT], pair->measure);

	for (size_t kind = EVENT_VMEXIT + 1; kind < NR_EVENT_KINDS; kind++) {
		if (!ledger->books[kind].event)
			continue;
		if (writer->out->family != pair->events.name)
			expose_family(writer->out, pair->events.name, type, pair->events.help);
		pair->expose(writer, &ledger->books[kind], pair->measure);
	}
}

static void expose_info(struct writer *writer, const struct standing *standing)
{
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		labels_add(&writer->labels, vm_label_names[label], standing->vm->labels[label]);
	expose_number(writer->out, &writer->labels, 1);
}

static void expose_is_paused(struct writer *writer, const struct standing *standing)
{
	expose_number(writer->out, &writer->labels, standing->stalled_ns != 0);
}

static void expose_paused_time(struct writer *writer, const struct standing *standing)
{
	expose_seconds(writer->out, &writer->labels, standing->paused_ns);
}

static void expose_each_vm(struct writer *writer, const struct standings *standings,
			   void (*expose)(struct writer *writer, const struct standing *standing))
{
	for (size_t i = 0; i < standings->nr_items; i++) {
		if (standings->items[i].vcpu != ALL_VCPUS)
			continue;
		label_vm(&writer->labels, standings->items[i].vm, ALL_VCPUS);
		expose(writer, &standings->items[i]);
	}
}

static void expose_stuck(struct writer *writer, const struct standings *standings)
{
	for (size_t i = 0; i < standings->nr_items; i++) {
		const struct standing *standing = &standings->items[i];

		if (!standing_is_stuck(standing))
			continue;
		label_vm(&writer->labels, standing->vm, standing->vcpu);
		label_reason(writer, "reason", &standing->stuck_in);
		expose_seconds(writer->out, &writer->labels, standing->stalled_ns);
	}
}

/* Of each vCPU, or summed up to the standing of their VM. */
static void expose_vcpu_time(struct writer *writer, const struct ledger *ledger, bool only_guest)
{
	unsigned __int128 watched_ns = 0;
	unsigned __int128 guest_ns = 0;

	for (size_t i = 0; i < ledger->standings.nr_items; i++) {
		const struct standing *standing = &ledger->standings.items[i];

		watched_ns += standing->watched_ns;
		guest_ns += standing->guest_ns;
		if (!watched_ns ||
		    (ledger->spec->grouping < BY_VCPU && standing->vcpu != ALL_VCPUS))
			continue;
		label_vm(&writer->labels, standing->vm, standing->vcpu);
		expose_seconds(writer->out, &writer->labels, only_guest ? guest_ns : watched_ns);
		watched_ns = guest_ns = 0;
	}
}

static void expose_standings(struct writer *writer, const struct ledger *ledger)
{
	struct exposition *out = writer->out;

	expose_family(out, "kvmstat_vm_info", "gauge", "What a living VM is known by.");
	expose_each_vm(writer, &ledger->standings, expose_info);
	expose_family(out, "kvmstat_vm_paused", "gauge", "1 while a VM is paused.");
	expose_each_vm(writer, &ledger->standings, expose_is_paused);
	expose_family(out, "kvmstat_vm_paused_seconds_total", "counter",
		      "Time for which a VM was paused.");
	expose_each_vm(writer, &ledger->standings, expose_paused_time);
	expose_family(out, "kvmstat_vcpu_stuck_seconds", "gauge",
		      "Time so far in an exit that is not idle and has lasted over a second.");
	expose_stuck(writer, &ledger->standings);
	if (!writer->output->shows_breakdown)
		return;

	expose_family(out, "kvmstat_vm_guest_seconds_total", "counter",
		      "Time that a VM's vCPUs spent in the guest.");
	expose_vcpu_time(writer, ledger, true);
	expose_family(out, "kvmstat_vm_watched_seconds_total", "counter",
		      "Time for which a VM's vCPUs were watched, in the guest or not.");
	expose_vcpu_time(writer, ledger, false);
}

void metrics_expose(struct exposition *out, const struct ledger *ledger,
		    const struct output *output)
{
	struct writer writer = { .out = out, .output = output };

	for (size_t i = 0; i < ARRAY_SIZE(family_pairs); i++)
		if (family_pairs[i].measure != PARTS || output->shows_breakdown)
			expose_pair(&writer, ledger, &family_pairs[i]);
	expose_standings(&writer, ledger);
}
