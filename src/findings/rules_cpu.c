// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The causes in how the host shares its CPUs. */
#include <inttypes.h>

#include "src/findings/rule.h"

#define WAITS_FOR_OTHERS (COST_BIT(COST_CPU_WAIT) | COST_BIT(COST_HELPER_WAIT))

static void explain_quota(struct finding *finding, const struct proof *proof)
{
	const struct vm_facts *facts = proof->seen->facts;

	if (*facts->texts[FACT_QUOTA])
		say(finding, "%s, and was throttled in %" PRIu64 " of %" PRIu64 " periods.",
		    facts->texts[FACT_QUOTA], facts->numbers[FACT_THROTTLED_PERIODS],
		    facts->numbers[FACT_PERIODS]);
	else
		say(finding,
		    "It was ready to run while its cgroup, or one above that, was out of quota.");
}

const struct rule rule_cpu_quota = {
	.id = "cpu_quota",
	.phrase = "to a CPU quota",
	.kinds = COST_BIT(COST_QUOTA),
	.symptoms = COST_BIT(COST_SPIN),
	.explain = explain_quota,
	.cure = "Raise or remove the limit, where the VM's manager sets it.",
	.arguments = "--breakdown --by vcpu",
};

static void say_cpus(struct finding *finding, const struct observation *seen)
{
	if (*seen->facts->texts[FACT_CPUS])
		say(finding, "The VM may run on CPU(s) %s.", seen->facts->texts[FACT_CPUS]);
}

static void explain_contention(struct finding *finding, const struct proof *proof)
{
	enum { MAX_NAMED = 3, LEAST_PART = 20 };

	for (size_t i = 0; i < proof->nr_largest; i++) {
		const struct cost *task = &proof->largest[i];

		if (i && task->ns < proof->sum.ns / LEAST_PART)
			break;
		if (i < MAX_NAMED)
			say(finding, "%s had the CPU for %.0f%% of the wait.", task->reason->name,
			    100 * task->ns / proof->sum.ns);
		blame_task(finding, proof->seen, task->reason);
	}
	if (!proof->seen->has_budget)
		say(finding, "%s A CPU quota would look the same.",
		    finding->is_likely ? "Exits that need little work took milliseconds." :
					 "It was ready to run, and had no CPU.");
	else if (!proof->nr_largest)
		say(finding, "It was ready to run while other tasks had its CPU.");
	say_cpus(finding, proof->seen);
	if (proof->nr_largest && proof->largest->kind == COST_SIBLING_WAIT)
		finding->cure =
			"Give the VM as many host CPUs as it has busy vCPUs, or fewer vCPUs.";
	else if (proof->nr_largest && proof->largest->kind == COST_HELPER_WAIT)
		finding->cure =
			"Pin the VM's other threads apart from its vCPUs, as libvirt's emulatorpin and iothreadpin do.";
}

const struct rule rule_cpu_contention = {
	.id = "cpu_contention",
	.phrase = "waiting for a host CPU",
	.kinds = WAITS_FOR_OTHERS | COST_BIT(COST_SIBLING_WAIT),
	.symptoms = COST_BIT(COST_SPIN),
	.explain = explain_contention,
	.cure = "Move the other task or this VM, or pin them to different CPUs.",
	.arguments = "--event preempt -k total",
};

/* A spinning vCPU yields its CPU as it exits, so those exits' time includes the waits. */
static uint32_t kinds_if_siblings_spin(const struct costs *costs)
{
	const double siblings_ns = costs_ns(costs, COST_BIT(COST_SIBLING_WAIT));
	const double others_ns = costs_ns(costs, WAITS_FOR_OTHERS);
	const struct cost spins = costs_sum(costs, COST_BIT(COST_SPIN));

	if (siblings_ns <= others_ns || siblings_ns < spins.ns / 10 ||
	    spins.elapsed_ns < siblings_ns / 10)
		return 0;
	return COST_BIT(COST_SPIN) | COST_BIT(COST_SIBLING_WAIT);
}

static void explain_spinning(struct finding *finding, const struct proof *proof)
{
	say(finding,
	    "The guest exits %.0f times a second as it spins, while its %zu vCPUs wait for each other's CPUs.",
	    observed_rate(proof->seen, proof->sum.samples), proof->seen->nr_vcpus);
	say_cpus(finding, proof->seen);
	finding->is_likely = true;
}

const struct rule rule_lock_spinning = {
	.id = "lock_spinning",
	.phrase = "to locks whose holder has no CPU",
	.more_kinds = kinds_if_siblings_spin,
	.explain = explain_spinning,
	.cure = "Give the VM fewer vCPUs, or a host CPU for each. Turn on paravirtual spinlocks.",
	.arguments = "--breakdown --by vcpu",
};

static void explain_interrupts(struct finding *finding, const struct proof *proof)
{
	const struct vm_facts *facts = proof->seen->facts;
	/* A busy device's handlers also run in the exits for the host's timer, and lengthen them. */
	const bool is_device = costs_ns(proof->costs, COST_BIT(COST_DEVICE_IRQ)) >
			       proof->sum.ns / 5;

	say_largest_exits(finding, proof);
	if (is_device && *facts->texts[FACT_IRQ_CPUS])
		say(finding, "IRQ %" PRIu64 " goes to CPU(s) %s.", facts->numbers[FACT_IRQ],
		    facts->texts[FACT_IRQ_CPUS]);
	say_cpus(finding, proof->seen);
	if (is_device || !observation_has_event(proof->seen, EVENT_IRQ))
		return;
	if (observed_rate(proof->seen, proof->sum.samples) <=
	    MAX_TICK_EXITS_PER_SECOND * (double)proof->seen->nr_vcpus)
		finding->cure =
			"These are few but long, so other handlers run within them. Find those in /proc/interrupts and /proc/softirqs, and move them or the VM.";
	else
		finding->cure =
			"Find what sends timer interrupts or IPIs to those CPUs, such as a profiler, and move it or the VM.";
}

const struct rule rule_host_interrupts = {
	.id = "host_interrupts",
	.phrase = "to the host's interrupts",
	.kinds = COST_BIT(COST_DEVICE_IRQ) | COST_BIT(COST_SYSTEM_IRQ),
	.explain = explain_interrupts,
	.cure = "Move the IRQ to other CPUs, in /proc/irq/NUMBER/smp_affinity_list, or move the VM.",
	.arguments = "--event irq --names -k total",
};

static void explain_polling(struct finding *finding, const struct proof *proof)
{
	const struct cost halts = costs_sum(proof->costs, COST_BIT(COST_SHORT_HALT));

	if (halts.ns > proof->sum.ns / 2) {
		say(finding,
		    "The guest halts %.0f times a second, for %s each. That is too long for KVM's polling, so each pays for a sleep and a wake-up.",
		    observed_rate(proof->seen, halts.samples),
		    duration_of(halts.elapsed_ns / halts.samples).text);
		finding->cure =
			"Raise halt_poll_ns above that time, or poll in the guest with cpuidle-haltpoll.";
	} else {
		const uint64_t nr_polls = observed_counter(proof->seen, "halt_attempted_poll");
		const uint64_t nr_successful = observed_counter(proof->seen,
								"halt_successful_poll");

		say(finding,
		    "KVM polled in %" PRIu64 " halts, and %" PRIu64
		    " of them ended meanwhile. The others burnt a host CPU, and then slept anyway.",
		    nr_polls, nr_successful);
	}
	say_setting(finding, proof->seen, "kvm.halt_poll_ns");
}

const struct rule rule_halt_polling = {
	.id = "halt_polling",
	.phrase = "to halt polling that does not pay",
	.kinds = COST_BIT(COST_FAILED_POLLING) | COST_BIT(COST_SHORT_HALT),
	/* The guest's timer is what ends its halts. */
	.symptoms = COST_BIT(COST_TIMER) | COST_BIT(COST_APIC) | COST_BIT(COST_SYSTEM_IRQ),
	.explain = explain_polling,
	.cure = "Lower halt_poll_ns to spare the CPU, or raise it above the guest's usual halt.",
	.arguments = "counters --match 'halt_*'",
};
