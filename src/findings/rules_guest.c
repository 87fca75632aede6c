// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The causes in what the guest executes, and in the CPU features that would make that cheap. */
#include <string.h>

#include "src/base/text.h"
#include "src/findings/rule.h"

#define INHIBIT_PREFIX "apicv_inhibit_"
#define EXITS_WITHOUT_APICV (COST_BIT(COST_APIC) | COST_BIT(COST_IPI))

static void explain_split_locks(struct finding *finding, const struct proof *proof)
{
	say(finding,
	    "The guest locks memory across a cache line, and the host slows it down for that.");
	say_largest_exits(finding, proof);
	say_setting(finding, proof->seen, "split_lock_mitigate");
}

const struct rule rule_split_lock = {
	.id = "split_lock",
	.phrase = "to split locks",
	.kinds = COST_BIT(COST_SPLIT_LOCK),
	.explain = explain_split_locks,
	.cure = "Mend the guest's program. The sysctl kernel.split_lock_mitigate=0 ends the penalty, and lets it slow the whole host.",
	.arguments = "profile",
};

static void explain_nesting(struct finding *finding, const struct proof *proof)
{
	say(finding, "The guest runs a hypervisor of its own, as Windows does for VBS and WSL.");
	say_largest_exits(finding, proof);
	if (!strcmp(proof->seen->metadata->backend->module, "kvm_intel"))
		say_qemu_cpu(finding, proof->seen, "hv-evmcs");
}

const struct rule rule_nested_virtualization = {
	.id = "nested_virtualization",
	.phrase = "to nested virtualization",
	.kinds = COST_BIT(COST_NESTED),
	.explain = explain_nesting,
	.cure = "If the guest does not need that, hide vmx or svm from it. For Windows on Intel, add hv-evmcs to QEMU's -cpu.",
	.arguments = "--no-idle -k total",
};

static bool is_inhibit(const struct counter *counter)
{
	return counter->value && after_prefix(counter->name, INHIBIT_PREFIX);
}

static const char *apicv_parameter(const struct observation *seen)
{
	return strcmp(seen->metadata->backend->module, "kvm_amd") ? "kvm_intel.enable_apicv" :
								    "kvm_amd.avic";
}

static uint32_t kinds_if_apicv_is_off(const struct costs *costs)
{
	const struct observation *seen = costs->seen;
	const char *setting = host_setting(&seen->metadata->host, apicv_parameter(seen));

	for (size_t i = 0; i < seen->nr_counters; i++)
		if (is_inhibit(seen->counters[i]))
			return EXITS_WITHOUT_APICV;
	return setting && (*setting == 'N' || *setting == '0') ? EXITS_WITHOUT_APICV : 0;
}

static void explain_apicv(struct finding *finding, const struct proof *proof)
{
	/* In the order in which they are to be cured. */
	static const struct {
		const char *counter;
		const char *cure;
	} inhibits[] = {
		{ INHIBIT_PREFIX "disable", NULL },
		{ INHIBIT_PREFIX "disabled", NULL },
		{ INHIBIT_PREFIX "pit_reinj", "Set the PIT's lost_tick_policy to discard." },
		{ INHIBIT_PREFIX "hyperv", "Add hv-avic to QEMU's -cpu." },
		{ INHIBIT_PREFIX "nested", "Hide svm from the guest, or turn its hypervisor off." },
	};
	const struct observation *seen = proof->seen;
	const char *reason = NULL;

	say_largest_exits(finding, proof);
	for (size_t i = 0; i < ARRAY_SIZE(inhibits) && !reason; i++) {
		if (observed_counter(seen, inhibits[i].counter)) {
			reason = inhibits[i].counter;
			finding->cure = inhibits[i].cure ?: finding->cure;
		}
	}
	for (size_t i = 0; i < seen->nr_counters && !reason; i++) {
		if (is_inhibit(seen->counters[i])) {
			reason = seen->counters[i]->name;
			finding->cure =
				"Look that reason up in the kernel's enum kvm_apicv_inhibit, and remove it.";
		}
	}
	if (reason)
		say(finding, "KVM's reason to have it off is '%s'.",
		    reason + strlen(INHIBIT_PREFIX));
	say_setting(finding, seen, apicv_parameter(seen));
}

const struct rule rule_apicv_off = {
	.id = "apicv_off",
	.phrase = "to interrupts that APICv or AVIC would deliver without an exit",
	.more_kinds = kinds_if_apicv_is_off,
	/* The kicks by which KVM delivers them instead. */
	.symptoms = COST_BIT(COST_SYSTEM_IRQ),
	.explain = explain_apicv,
	.cure = "Load kvm_intel with enable_apicv=1, or kvm_amd with avic=1, if the CPU has that feature.",
	.arguments = "counters --match 'apicv*'",
};

/* Each of the guest's timers brings an interrupt of the host's and one of its own. */
static uint32_t kinds_that_follow(const struct costs *costs)
{
	const uint32_t interrupts = COST_BIT(COST_APIC) | COST_BIT(COST_SYSTEM_IRQ);
	const double nr_timers = costs_sum(costs, COST_BIT(COST_TIMER)).samples;

	return (nr_timers > costs_sum(costs, interrupts).samples / 4 ? interrupts : 0) |
	       (EXITS_WITHOUT_APICV & ~kinds_if_apicv_is_off(costs));
}

static void explain_loop(struct finding *finding, const struct proof *proof)
{
	const enum cost_kind kind = proof->nr_largest ? proof->largest->kind : COST_INSTRUCTION;

	say_largest_exits(finding, proof);
	if (kind == COST_TIMER || costs_ns(proof->costs, COST_BIT(COST_TIMER)) > proof->sum.ns / 4)
		finding->cure =
			"Find the guest's program that sets so many short timers, or give it more timer slack.";
	else if (kind == COST_IPI)
		finding->cure =
			"Have the guest's threads wake each other less, or poll in the guest with cpuidle-haltpoll.";
	else if (kind == COST_SPIN)
		finding->cure =
			"Find the lock that the guest's vCPUs contend for. They do not lack CPUs.";
}

const struct rule rule_guest_loop = {
	.id = "guest_loop",
	.phrase = "to an instruction that exits again and again",
	.kinds = COST_BIT(COST_INSTRUCTION) | COST_BIT(COST_TIMER) | COST_BIT(COST_SPIN),
	.more_kinds = kinds_that_follow,
	.explain = explain_loop,
	.cure = "Find the guest's code that runs it in a loop, and have it keep the result or do without.",
	.arguments = "profile",
};
