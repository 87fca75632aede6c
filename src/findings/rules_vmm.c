// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The causes in the VMM: its devices, and its stopping of the vCPUs. */
#include <inttypes.h>
#include <string.h>

#include "src/findings/rule.h"

static void say_sleep(struct finding *finding, const char *function)
{
	if (strstr(function, "futex"))
		say(finding, "It sleeps in %s, so it waits for a lock or for another thread.",
		    function);
	else
		say(finding, "It sleeps in %s.", function);
}

static void explain_stuck(struct finding *finding, const struct proof *proof)
{
	static const char *const places[NR_VCPU_STATES] = {
		[VCPU_IN_VMM] = ", in the VMM",
		[VCPU_ASLEEP] = ", asleep in the host's kernel",
		[VCPU_AWAITS_PAGE] = ", waiting for memory",
	};
	const struct observation *seen = proof->seen;

	for (size_t i = 0; i < seen->nr_vcpus; i++) {
		const struct vcpu_status *status = seen->vcpus[i].status;

		if (seen->vcpus[i].id != finding->worst_vcpu || !status)
			continue;
		say(finding, "vCPU %" PRIu32 " has been in one exit (%s) for %s%s%s.", status->vcpu,
		    reason_label(&status->stuck_in).text, status->began_unseen ? "at least " : "",
		    duration_format(status->stalled_ns).text, places[status->state] ?: "");
		if (status->may_be_paused)
			say(finding, "Its VMM may only have paused it.");
	}
	if (*seen->facts->texts[FACT_SLEEPS_IN])
		say_sleep(finding, seen->facts->texts[FACT_SLEEPS_IN]);
}

const struct rule rule_stuck = {
	.id = "stuck",
	.phrase = "to an exit that does not end",
	.kinds = COST_BIT(COST_STUCK),
	.symptoms = COST_BIT(COST_SPIN),
	.explain = explain_stuck,
	.cure = "See what the thread waits for, in /proc/PID/task/*/stack. Often it is storage that does not answer.",
	.arguments = "--breakdown --by vcpu",
};

static void explain_throttling(struct finding *finding, const struct proof *proof)
{
	say(finding, "Its VMM stops the vCPUs again and again, with short runs between.");
	if (observed_counter(proof->seen, "dirty_logging_memslots"))
		say(finding, "Dirty logging is on, so this is a migration that does not converge.");
	else
		finding->cure =
			"If a migration is under way, switch it to post-copy or give it more bandwidth. If not, find what pauses the VM.";
}

const struct rule rule_vmm_throttling = {
	.id = "vmm_throttling",
	.phrase = "to throttling by its VMM",
	.kinds = COST_BIT(COST_THROTTLED),
	/* The migration's logging and its thread, and the first stops, before they make a series. */
	.symptoms = COSTS_OF_FAULTS | COST_BIT(COST_DIRTY_LOG_FULL) | COST_BIT(COST_HELPER_WAIT) |
		    COST_BIT(COST_PAUSED),
	.explain = explain_throttling,
	.cure = "Switch the migration to post-copy, give it more bandwidth, or cancel it.",
	.arguments = "trace --slower-than 10ms",
};

static void explain_pause(struct finding *finding, const struct proof *proof)
{
	const struct vcpu_status *stops = proof->seen->stops;

	say(finding, "Its VMM or a signal stopped it for %s of %s.",
	    duration_of(finding->worst_percent / 100 * proof->seen->duration_ns).text,
	    duration_of(proof->seen->duration_ns).text);
	if (stops && stops->stalled_ns)
		say(finding, "At the end, it had been stopped for %s%s.",
		    stops->began_unseen ? "at least " : "",
		    duration_format(stops->stalled_ns).text);
}

const struct rule rule_paused = {
	.id = "paused",
	.phrase = "to being paused",
	.kinds = COST_BIT(COST_PAUSED),
	.explain = explain_pause,
	.cure = "Ask the VM's manager why. A full disk, a snapshot and the end of a migration all pause a VM.",
	.arguments = "-i 1",
};

static void explain_clock(struct finding *finding, const struct proof *proof)
{
	const struct observation *seen = proof->seen;
	const char *clock = proof->nr_largest ? proof->largest->reason->description : NULL;

	say(finding, "Each time that the guest reads its clock, it exits.");
	say_largest_exits(finding, proof);
	say_qemu_cpu(finding, seen, "hv-time");
	for (size_t i = 0; i < seen->nr_counters; i++)
		if (!strcmp(seen->counters[i]->name, "master_clock") && !seen->counters[i]->value)
			say(finding,
			    "KVM's master clock is off, as when the host's clock source is not the TSC.");
	if (strcmp(seen->metadata->arch->name, "x86") != 0) {
		finding->cure =
			"Have the guest read a counter that KVM does not trap, such as arm64's virtual one.";
		finding->arguments = "profile";
	} else if (clock && strstr(clock, "HV_X64")) {
		finding->cure =
			"Hyper-V's TSC page needs KVM's master clock. Make the TSC the host's clock source.";
	}
}

const struct rule rule_slow_clock = {
	.id = "slow_clock",
	.phrase = "to an emulated clock",
	.kinds = COST_BIT(COST_CLOCK),
	.explain = explain_clock,
	.cure = "In a Linux guest, make kvm-clock or the TSC the clock source. For Windows, add hv-time and hv-stimer to QEMU's -cpu.",
	.arguments = "--event ioport,mmio,msr --whole-exit --names",
};

static void explain_slow_vmm(struct finding *finding, const struct proof *proof)
{
	const struct vm_facts *facts = proof->seen->facts;
	const double vmm_percent = 100 * proof->sum.ns / proof->seen->duration_ns;

	say_largest_exits(finding, proof);
	if (finding->is_likely && !proof->seen->has_facts)
		say(finding, "That may include waits for a host CPU.");
	if (!facts->numbers[FACT_SAMPLED_PERCENT])
		return;
	if ((double)facts->numbers[FACT_ASLEEP_PERCENT] > vmm_percent / 2) {
		say_sleep(finding, facts->texts[FACT_SLEEPS_IN]);
		finding->cure =
			"Find what that device waits for. Give it a faster back end, or use virtio with an I/O thread.";
	} else {
		say(finding, "The VMM computes meanwhile, and hardly sleeps.");
		finding->cure =
			"Profile the VMM's vCPU threads with perf, or replace that device with virtio.";
	}
}

const struct rule rule_slow_vmm = {
	.id = "slow_vmm",
	.phrase = "to a VMM that is slow to answer",
	.kinds = COST_BIT(COST_SLOW_VMM),
	.explain = explain_slow_vmm,
	.cure = "Find out whether the VMM computes or waits for that device, or replace it with virtio.",
	.arguments = "trace --slower-than 100us",
};

static void explain_device(struct finding *finding, const struct proof *proof)
{
	const char *device = proof->nr_largest ? proof->largest->reason->description : NULL;

	say_largest_exits(finding, proof);
	if (proof->sum.vmm_ns > 0)
		say(finding, "The VMM takes %.0f%% of that time.",
		    100 * proof->sum.vmm_ns / proof->sum.ns);
	if (!device && finding->is_likely && proof->nr_largest &&
	    strstr(proof->largest->reason->name, ":W"))
		say(finding, "These may be virtio's doorbells, which are harmless.");
	if (device && !strcmp(device, "serial"))
		finding->cure =
			"Have the guest log less to its serial console, or give it a virtio console.";
	else if (!device)
		finding->cure =
			"Look the device up, as with QEMU's 'info mtree', and replace it with its virtio kind.";
}

const struct rule rule_emulated_device = {
	.id = "emulated_device",
	.phrase = "to an emulated device",
	.kinds = COST_BIT(COST_DEVICE),
	/* The device's interrupts. */
	.symptoms = COST_BIT(COST_APIC),
	.explain = explain_device,
	.cure = "Replace the device with its virtio kind, or have the guest use it less.",
	.arguments = "--event ioport,mmio --whole-exit --names",
};
