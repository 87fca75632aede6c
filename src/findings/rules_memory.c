// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The causes in how the host backs the guest's memory. */
#include <inttypes.h>
#include <string.h>

#include "src/base/text.h"
#include "src/decode/task_names.h"
#include "src/findings/rule.h"

enum { SMALLEST_PAGE_KB = 4, PAGES_PER_HUGE_PAGE = 512 };

static void say_faults(struct finding *finding, const struct proof *proof, const char *kind)
{
	say(finding, "The guest takes %.0f %s a second, at %s each.",
	    observed_rate(proof->seen, proof->sum.samples), kind,
	    duration_of(proof->sum.ns / proof->sum.samples).text);
}

/* A VM may have both a userfaultfd and pages in swap. Then where it sleeps decides. */
static uint32_t kinds_if_pager(const struct costs *costs)
{
	const struct vm_facts *facts = costs->seen->facts;

	if (strcmp(facts->texts[FACT_SLEEPS_IN], "handle_userfault") != 0 &&
	    (!facts->numbers[FACT_PAGER_PID] || facts->numbers[FACT_SWAP_KB]))
		return 0;
	return COST_BIT(COST_MEMORY_WAIT);
}

static void explain_late_pages(struct finding *finding, const struct proof *proof)
{
	const struct vm_facts *facts = proof->seen->facts;
	struct culprit *pager = finding->culprits;

	say(finding,
	    "Its pages come through a userfaultfd, as after a post-copy migration or from a snapshot.");
	if (!facts->numbers[FACT_PAGER_PID])
		return;
	pager->pid = (pid_t)facts->numbers[FACT_PAGER_PID];
	printable_copy(pager->name, sizeof(pager->name), facts->texts[FACT_PAGER]);
	finding->nr_culprits = 1;
	say(finding, "Process %d (%s) serves them.", pager->pid, pager->name);
}

const struct rule rule_late_pages = {
	.id = "late_pages",
	.phrase = "waiting for pages that a process supplies late",
	.more_kinds = kinds_if_pager,
	.symptoms = COSTS_OF_FAULTS | COST_BIT(COST_HELPER_WAIT),
	.explain = explain_late_pages,
	.cure = "Prefetch the guest's working set, serve huge pages, or speed that process up.",
	.arguments = "--event fault -k total",
};

/* Compressed swap is read without a sleep, so the faults' own work is the cost. */
static uint32_t kinds_if_faults_are_major(const struct costs *costs)
{
	const uint64_t *facts = costs->seen->facts->numbers;
	const double nr_faults = costs_sum(costs, COSTS_OF_FAULTS).samples;

	return facts[FACT_SWAP_KB] && (double)facts[FACT_MAJOR_FAULTS] > nr_faults / 8 ?
		       COSTS_OF_FAULTS :
		       0;
}

static void explain_swap(struct finding *finding, const struct proof *proof)
{
	const struct observation *seen = proof->seen;
	const uint64_t *facts = seen->facts->numbers;

	if (seen->budget.ns[BUDGET_MEMORY_IN_HALT] * 2 > seen->budget.ns[BUDGET_MEMORY])
		say(finding, "The guest halts while the host fetches its pages, so it looks idle.");
	else
		say(finding, "Its vCPUs sleep in faults on the guest's memory.");
	if (facts[FACT_SWAP_KB])
		say(finding, "%.1f MiB of its memory are in swap.",
		    (double)facts[FACT_SWAP_KB] / 1024);
	else if (seen->has_facts)
		say(finding,
		    "Its private memory is not in swap, so this is shared memory or a file.");
	else
		say(finding, "Pages that come late through a userfaultfd would look the same.");
	if (observed_rate(seen, (double)facts[FACT_MAJOR_FAULTS]) >= 1)
		say(finding, "It takes %.0f major faults a second.",
		    observed_rate(seen, (double)facts[FACT_MAJOR_FAULTS]));
	if (*seen->facts->texts[FACT_MEMORY_LIMIT])
		say(finding, "%s.", seen->facts->texts[FACT_MEMORY_LIMIT]);
	finding->is_likely |= !facts[FACT_SWAP_KB];
}

const struct rule rule_host_swap = {
	.id = "host_swap",
	.phrase = "waiting for the host's swap",
	.kinds = COST_BIT(COST_MEMORY_WAIT),
	.more_kinds = kinds_if_faults_are_major,
	.symptoms = COSTS_OF_FAULTS,
	.explain = explain_swap,
	.cure = "Give the host or the VM's cgroup more memory, or forbid swap there with memory.swap.max.",
	.arguments = "trace --stacks",
};

/* A first touch makes the host fault too, and the VM's resident memory grow. */
static bool faults_are_first_touches(const struct costs *costs)
{
	const double gain_kb = (double)costs->seen->facts->numbers[FACT_RESIDENT_GAIN_KB];

	return gain_kb > costs_sum(costs, COSTS_OF_FAULTS).samples * SMALLEST_PAGE_KB / 2;
}

/* A display's memslot always logs writes, so that flag alone proves little. */
static uint32_t kinds_if_logging(const struct costs *costs)
{
	const struct observation *seen = costs->seen;
	const uint64_t *facts = seen->facts->numbers;
	const double nr_host_faults = (double)(facts[FACT_MINOR_FAULTS] + facts[FACT_MAJOR_FAULTS]);

	if (seen->metadata->has_counters ? !observed_counter(seen, "dirty_logging_memslots") :
					   !seen->has_facts)
		return 0;
	return nr_host_faults < costs_sum(costs, COST_BIT(COST_WRITE_FAULT)).samples / 2 ?
		       COST_BIT(COST_WRITE_FAULT) :
		       0;
}

static void explain_logging(struct finding *finding, const struct proof *proof)
{
	const uint64_t nr_memslots = observed_counter(proof->seen, "dirty_logging_memslots");

	say_faults(finding, proof, "exits for its writes");
	if (nr_memslots)
		say(finding,
		    "%" PRIu64
		    " of its memslots log dirty pages, as during a migration or a snapshot.",
		    nr_memslots);
	else if (proof->seen->has_facts)
		say(finding, "The host has those pages, so KVM only makes them writable.");
	finding->is_likely |= !nr_memslots || !proof->seen->has_facts;
}

const struct rule rule_dirty_logging = {
	.id = "dirty_logging",
	.phrase = "to dirty logging",
	.kinds = COST_BIT(COST_DIRTY_LOG_FULL),
	.more_kinds = kinds_if_logging,
	/* The migration's thread, and the huge mappings that logging has broken up. */
	.symptoms = COSTS_OF_FAULTS | COST_BIT(COST_HELPER_WAIT) | COST_BIT(COST_SYSTEM_IRQ),
	.explain = explain_logging,
	.cure = "Finish or cancel the migration. Eager page splitting or a large dirty ring makes logging cheaper.",
	.arguments = "counters",
};

/* KVM counts the pages that are split now, and that is 0 each time that it has joined them again. */
static uint32_t kinds_if_pages_are_split(const struct costs *costs)
{
	const struct observation *seen = costs->seen;
	const char *setting = host_setting(&seen->metadata->host, "kvm.nx_huge_pages");

	if (!observed_counter(seen, "nx_lpage_splits") &&
	    (!setting || *setting != 'Y' || !seen->has_facts || faults_are_first_touches(costs)))
		return 0;
	return COST_BIT(COST_FETCH_FAULT);
}

static void explain_splits(struct finding *finding, const struct proof *proof)
{
	const uint64_t nr_split = observed_counter(proof->seen, "nx_lpage_splits");

	say_faults(finding, proof, "faults on its code");
	if (nr_split)
		say(finding,
		    "KVM has split %" PRIu64 " huge pages because the guest runs code in them.",
		    nr_split);
	finding->is_likely |= !nr_split;
	say_setting(finding, proof->seen, "kvm.nx_huge_pages");
}

const struct rule rule_nx_huge_pages = {
	.id = "nx_huge_pages",
	.phrase = "to huge pages that KVM splits for the iTLB multihit mitigation",
	.more_kinds = kinds_if_pages_are_split,
	.symptoms = COSTS_OF_FAULTS,
	.explain = explain_splits,
	.cure = "If you trust the guests, set kvm's parameter nx_huge_pages to off. That gives up the mitigation.",
	.arguments = "--event fault -k total",
};

/* A vCPU unmaps a page itself when it writes to one that was shared. */
static bool is_other_unmapper(const struct observation *seen, const struct reason *task)
{
	return !task_is(task, TASK_OWN_VCPU) && !task_is_measuring(task, seen->facts);
}

static uint32_t kinds_if_unmapped(const struct costs *costs)
{
	const struct observation *seen = costs->seen;
	double nr_unmaps = 0;

	for (size_t i = 0; seen->unmaps && i < seen->unmaps->nr_lines; i++)
		if (is_other_unmapper(seen, &seen->unmaps->lines[i].reason))
			nr_unmaps += (double)seen->unmaps->lines[i].stats->samples;
	if (!(nr_unmaps > 0) || faults_are_first_touches(costs) ||
	    (!seen->has_facts &&
	     nr_unmaps * PAGES_PER_HUGE_PAGE < costs_sum(costs, COSTS_OF_FAULTS).samples))
		return 0;
	return COSTS_OF_FAULTS;
}

static void explain_unmapping(struct finding *finding, const struct proof *proof)
{
	enum { MAX_NAMED = 3, LEAST_PART = 20 };
	const struct observation *seen = proof->seen;
	uint64_t most = 0;
	size_t nr_named = 0;

	say_faults(finding, proof, "page faults");
	for (size_t i = 0; i < seen->unmaps->nr_lines; i++) {
		const struct line *task = &seen->unmaps->lines[i];

		if (!is_other_unmapper(seen, &task->reason) ||
		    task->stats->samples < most / LEAST_PART)
			continue;
		most = most ?: task->stats->samples;
		if (nr_named++ < MAX_NAMED)
			say(finding, "%s took pages away %" PRIu64 " times.", task->reason.name,
			    task->stats->samples);
		blame_task(finding, seen, &task->reason);
	}
	say_setting(finding, seen,
		    strcmp(finding->culprits->name, "ksmd") ? "numa_balancing" : "ksm");
	finding->is_likely |= !seen->has_facts;
}

const struct rule rule_memory_unmapping = {
	.id = "memory_unmapping",
	.phrase = "to pages that the host takes away",
	.more_kinds = kinds_if_unmapped,
	/* Each unmapping kicks the vCPUs, to flush their TLBs. */
	.symptoms = COST_BIT(COST_SYSTEM_IRQ),
	.explain = explain_unmapping,
	.cure = "Turn KSM, NUMA balancing or the balloon off for this VM, whichever it is, or back the VM with hugetlbfs.",
	.arguments = "--event unmap,fault",
};
