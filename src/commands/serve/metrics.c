// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/metrics.h"

enum measure { COUNT, TIME, HISTOGRAM };

static void label_reason(struct labels *labels, const struct reason *reason)
{
	labels_add(labels, "reason", reason->name);
	labels_add(labels, "idle", reason->is_idle ? "true" : "");
	labels_add(labels, "nested", reason->is_nested ? "true" : "");
	labels_add(labels, "failed_entry", reason->is_failed_entry ? "true" : "");
}

/* The id tells VMs apart within one run, and the pid across runs. */
static void label_vm(struct labels *labels, const struct vm *vm, uint32_t vcpu)
{
	labels->length = 0;
	labels_add(labels, "vm", vm->name);
	labels_add_number(labels, "pid", (uint32_t)vm->pid);
	labels_add_number(labels, "vm_id", vm->id);
	if (vcpu != ALL_VCPUS)
		labels_add_number(labels, "vcpu", vcpu);
}

static void expose_host(const struct exposition *out, const struct ledger *ledger,
			enum measure measure)
{
	struct labels labels = {};

	for (size_t i = 0; i < ledger->nr_totals; i++) {
		const struct stats *stats = &ledger->totals[i].stats;

		if (!stats->samples)
			continue;
		labels.length = 0;
		label_reason(&labels, &ledger->totals[i].reason);
		if (measure == COUNT)
			expose_number(out, &labels, stats->samples);
		else if (measure == TIME)
			expose_seconds(out, &labels, stats->total_ns);
		else
			expose_histogram(out, &labels, stats);
	}
}

static void expose_entries(const struct exposition *out, const struct ledger *ledger,
			   const struct account *account, struct labels *labels,
			   enum measure measure)
{
	const size_t vm_length = labels->length;

	for (size_t i = 0; i < account->nr_entries; i++) {
		const struct entry *entry = &account->entries[i];

		labels->length = vm_length;
		label_reason(labels, &ledger->totals[entry->reason].reason);
		if (measure == COUNT)
			expose_number(out, labels, entry->samples);
		else
			expose_seconds(out, labels, entry->total_ns);
	}
}

static void expose_accounts(const struct exposition *out, const struct ledger *ledger,
			    enum measure measure)
{
	struct labels labels = {};

	for (size_t i = 0; i < ledger->nr_accounts; i++) {
		const struct account *account = &ledger->accounts[i];

		label_vm(&labels, account->vm, account->vcpu);
		if (measure == HISTOGRAM)
			expose_histogram(out, &labels, &account->busy);
		else
			expose_entries(out, ledger, account, &labels, measure);
	}
}

static void expose_names(const struct exposition *out, const struct ledger *ledger)
{
	struct labels labels = {};

	for (size_t i = 0; i < ledger->nr_accounts; i++) {
		const struct vm *vm = ledger->accounts[i].vm;

		if (i && vm == ledger->accounts[i - 1].vm)
			continue;
		label_vm(&labels, vm, ALL_VCPUS);
		for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
			labels_add(&labels, vm_label_names[label], vm->labels[label]);
		expose_number(out, &labels, 1);
	}
}

static void expose_drops(const struct exposition *out, const struct ledger *ledger)
{
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++) {
		struct labels labels = {};

		labels_add(&labels, "cause", drop_cause_names[cause]);
		expose_number(out, &labels, ledger->drops[cause]);
	}
}

void metrics_expose(struct exposition *out, const struct ledger *ledger)
{
	expose_family(out, "kvmstat_host_exits_total", "counter",
		      "Exits of all VMs, including those that have ended.");
	expose_host(out, ledger, COUNT);
	expose_family(out, "kvmstat_host_exit_seconds_total", "counter",
		      "Time from exit to entry of all VMs, including those that have ended.");
	expose_host(out, ledger, TIME);
	expose_family(out, "kvmstat_host_exit_duration_seconds", "histogram",
		      "Time from one exit to its entry, over all VMs.");
	expose_host(out, ledger, HISTOGRAM);

	expose_family(out, "kvmstat_vm_info", "gauge", "What a living VM is known by.");
	expose_names(out, ledger);
	expose_family(out, "kvmstat_vm_exits_total", "counter", "Exits of a VM.");
	expose_accounts(out, ledger, COUNT);
	expose_family(out, "kvmstat_vm_exit_seconds_total", "counter",
		      "Time from exit to entry of a VM.");
	expose_accounts(out, ledger, TIME);
	expose_family(out, "kvmstat_vm_exit_duration_seconds", "histogram",
		      "Time from one exit of a VM to its entry, with idle exits left out.");
	expose_accounts(out, ledger, HISTOGRAM);

	expose_family(out, "kvmstat_dropped_exits_total", "counter",
		      "Exits that are in no other metric.");
	expose_drops(out, ledger);
}
