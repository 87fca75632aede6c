// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Says which causes could not be checked, for lack of what a file or the classic mode leaves out. */
#include "src/findings/exit_kinds.h"
#include "src/findings/verdict.h"

static bool lacks_event(const struct observation *seen, const char *name)
{
	const struct event *event = event_find(seen->metadata->backend, name);

	return event && !observation_has_event(seen, event->kind);
}

static bool has_many_interrupts(const struct observation *seen)
{
	for (size_t vcpu = 0; vcpu < seen->nr_vcpus; vcpu++) {
		const struct group *exits = seen->vcpus[vcpu].groups[EVENT_VMEXIT];

		for (size_t i = 0; exits && i < exits->nr_lines; i++) {
			const struct line *line = &exits->lines[i];
			const struct exit_kind *kind = exit_kind_of(EVENT_VMEXIT, &line->reason);

			if (kind && kind->kind == COST_SYSTEM_IRQ &&
			    observed_rate(seen, (double)line->stats->samples) >
				    MAX_TICK_EXITS_PER_SECOND)
				return true;
		}
	}
	return false;
}

void verdict_add_gaps(struct verdict *verdict, const struct observation *seen)
{
	const struct file_metadata *metadata = seen->metadata;
	const struct {
		bool applies;
		const char *text;
	} gaps[] = {
		{ lacks_event(seen, "vmexit") || *metadata->filter_text.reasons,
		  "Exits that were not recorded, and any cause in them." },
		{ !metadata->has_breakdown,
		  "The time budget. Waits for a CPU, a quota or memory are guessed from long exits, and those in halts are missed." },
		{ metadata->has_breakdown && !seen->has_budget && seen->nr_vcpus,
		  "The time budget, which tells cpu_quota from cpu_contention, and swap from idle halts." },
		{ !metadata->interval_ns,
		  "stuck, paused and vmm_throttling, which perf's files do not show." },
		{ lacks_event(seen, "preempt"),
		  "Who had the CPU, and so lock_spinning (event preempt)." },
		{ lacks_event(seen, "unmap"), "memory_unmapping (event unmap)." },
		{ lacks_event(seen, "ioport") || lacks_event(seen, "mmio") ||
			  lacks_event(seen, "msr"),
		  "Which device or register, and so slow_clock (events ioport, mmio and msr)." },
		{ lacks_event(seen, "irq"), "Which of the host's interrupts (event irq)." },
		{ !metadata->backend->exit_precedes_irqs && has_many_interrupts(seen),
		  "The whole cost of host_interrupts. There are many, and this host may handle them before the exit's tracepoint, where that passes for guest time." },
		{ lacks_event(seen, "fault"),
		  "Which kind of fault, and so dirty_logging (event fault)." },
		{ !metadata->has_counters,
		  "nx_huge_pages, halt_polling, and why APICv is off (KVM's counters)." },
		{ !seen->has_facts,
		  "The VM's limits, its swap and its userfaultfd, which only 'why' reads, from a VM that still runs." },
	};

	_Static_assert(ARRAY_SIZE(gaps) <= MAX_GAPS, "a verdict has no room for them all");
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
		bool is_new = gaps[i].applies;

		for (size_t known = 0; known < verdict->nr_gaps; known++)
			is_new &= verdict->gaps[known] != gaps[i].text;
		if (is_new)
			verdict->gaps[verdict->nr_gaps++] = gaps[i].text;
	}
}
