// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads how many samples were lost, by cause, and warns once of each cause. */
#include "src/collector/maps.h"

#include <bpf/libbpf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/collector/programs.h"

static const char *explain_missed(const struct programs *programs, enum event_kind kind)
{
	if (programs->mode->is_raw &&
	    (!event_has(kind, IS_DECODED) || event_has(kind, NEEDS_BREAKDOWN)))
		return PREEMPTED_PROGRAM;
	return "the kernel skipped our program while a reader of BPF maps was preempted; run that under 'chrt -Rf 1', and this tool too if it may not take that priority itself";
}

static bool pool_is_half_free(const struct programs *programs, enum row_pool pool)
{
	return __atomic_load_n(&programs->control->nr_free_rows[pool], __ATOMIC_RELAXED) >
	       bpf_map__max_entries(programs->free_rows[pool]) / 2;
}

static void warn_of_drops(struct drops *drops, const struct programs *programs,
			  enum event_kind kind, enum drop_cause cause)
{
	static const char *const explanations[NR_DROP_CAUSES] = {
		[DROP_VCPUS_FULL] = "there are too many vCPUs to follow; choose fewer VMs with -p",
		[DROP_EXIT_UNSEEN] =
			"this kernel does not trace some exits, or they cannot be matched to a vCPU; 'kvmstat-bpf check' says which it may be",
		[DROP_ENTRY_UNSEEN] =
			"this kernel does not trace some entries, so their exits have no time; 'kvmstat-bpf check' says which it may be",
		[DROP_RING_FULL] =
			"the ring buffer to user space is full; see that this tool gets a CPU, or enlarge the ring with --max-rows",
	};
	const enum row_pool pool = kind == EVENT_VMEXIT ? POOL_EXITS : POOL_KEYED;
	bool *has_warned = &drops->has_warned[cause == DROP_ROWS_FULL ? pool : POOL_EXITS][cause];
	const char *noun = kind == EVENT_VMEXIT ? "exits" : "events";

	if (*has_warned)
		return;
	*has_warned = true;
	if (cause == DROP_ROWS_FULL && pool_is_half_free(programs, pool))
		warning("%s are lost: the kernel refused a new row, as it may while a CPU is held up",
			noun);
	else if (cause == DROP_ROWS_FULL)
		warning("%s are lost: all %" PRIu32 " rows are in use; raise --max-rows", noun,
			bpf_map__max_entries(programs->free_rows[pool]));
	else
		warning("%s are lost: %s", noun,
			cause == DROP_MISSED ? explain_missed(programs, kind) :
					       explanations[cause]);
}

int drops_read_count(const struct programs *programs, uint32_t index, uint64_t *sum)
{
	const int nr_cpus = libbpf_num_possible_cpus();
	uint64_t *counts = nr_cpus > 0 ? calloc((size_t)nr_cpus, sizeof(*counts)) : NULL;
	int err = 0;

	*sum = 0;
	if (!counts)
		return fail_errno("count the CPUs");
	if (bpf_map__lookup_elem(programs->drops, &index, sizeof(index), counts,
				 (size_t)nr_cpus * sizeof(*counts), 0))
		err = fail_errno("read the count of lost exits");
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		*sum += counts[cpu];
	free(counts);
	return err;
}

/* How often the kernel skipped a program that would have made a sample of @event. */
static uint64_t misses_of(const struct programs *programs, const struct event *event)
{
	uint64_t misses = 0;

	if (event->kind == EVENT_VMEXIT || (event->kind == EVENT_CODE && !programs->mode->is_raw))
		return programs_misses(programs, HOOK_EXIT);
	if (event->kind == EVENT_FAULT)
		return programs_misses(programs, HOOK_FAULT);
	/* Skip the host's interrupt tracepoints, as they fire whether or not a vCPU runs. */
	for (enum hook hook = 0; hook < NR_HOOKS; hook++)
		if (event->hooks[hook].name &&
		    (hook_infos[hook].role != ROLE_IRQ_STATE || hook == HOOK_INTR_INFO))
			misses += programs_misses(programs, hook);
	return misses;
}

int drops_read(struct drops *drops, const struct programs *programs, struct snapshot *snapshot)
{
	const struct event *event = snapshot->event;
	uint64_t *totals = drops->totals[event->kind];
	uint64_t now[NR_DROP_CAUSES] = {};
	const uint64_t nr_misses = misses_of(programs, event);
	uint64_t nr_excused = 0;
	int err = 0;

	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES && !err; cause++) {
		/* Any exit of a vCPU that has no slot may have been this event's. */
		const enum event_kind kind = cause == DROP_VCPUS_FULL ? EVENT_VMEXIT : event->kind;

		err = drops_read_count(programs, drop_index(kind, cause), &now[cause]);
	}
	if (!err && nr_misses && event->kind == EVENT_MMIO)
		err = drops_read_count(programs, MISSED_MMIO_REQUESTS, &nr_excused);
	if (err)
		return err;
	now[DROP_MISSED] += nr_misses - MIN(nr_misses, nr_excused);
	/* A missed exit whose entry was seen is in both counts. */
	if (event->kind == EVENT_VMEXIT)
		now[DROP_EXIT_UNSEEN] -= MIN(now[DROP_EXIT_UNSEEN], now[DROP_MISSED]);

	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++) {
		const uint64_t added = now[cause] - MIN(now[cause], totals[cause]);

		if (added)
			warn_of_drops(drops, programs, event->kind, cause);
		totals[cause] += added;
		snapshot->drops[cause] += added;
	}
	return 0;
}
