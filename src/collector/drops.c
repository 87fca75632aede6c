// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/drops.h"

#include <bpf/libbpf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/base/log.h"

static void warn_of_drops(const struct programs *programs, enum drop_cause cause)
{
	static const char *const explanations[NR_DROP_CAUSES] = {
		[DROP_VCPUS_FULL] = "there are too many vCPUs to follow; choose fewer VMs with -p",
		[DROP_EXIT_UNSEEN] =
			"this kernel does not trace some exits; 'kvmstat-bpf check' says which it may be",
		[DROP_ENTRY_UNSEEN] =
			"this kernel does not trace some entries, so their exits have no time; 'kvmstat-bpf check' says which it may be",
		[DROP_MISSED] =
			"the kernel skipped our program while other BPF work was preempted; if that was our own reading, run under 'chrt -Rf 1'",
	};

	if (cause == DROP_ROWS_FULL)
		warning("exits are lost: all %" PRIu32 " rows are in use; raise --max-rows",
			bpf_map__max_entries(programs->rows));
	else
		warning("exits are lost: %s", explanations[cause]);
}

static int sum_over_cpus(const struct programs *programs, uint64_t sums[NR_DROP_CAUSES])
{
	const int nr_cpus = libbpf_num_possible_cpus();
	uint64_t *counts = nr_cpus > 0 ? calloc((size_t)nr_cpus, sizeof(*counts)) : NULL;
	int err = 0;

	if (!counts)
		return fail_errno("count the CPUs");
	for (uint32_t cause = 0; cause < NR_DROP_CAUSES && !err; cause++) {
		if (bpf_map__lookup_elem(programs->drops, &cause, sizeof(cause), counts,
					 (size_t)nr_cpus * sizeof(*counts), 0))
			err = fail_errno("read the count of lost exits");
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			sums[cause] += counts[cpu];
	}
	free(counts);
	return err;
}

int drops_read(const struct programs *programs, uint64_t totals[NR_DROP_CAUSES],
	       uint64_t added[NR_DROP_CAUSES])
{
	uint64_t now[NR_DROP_CAUSES] = {};
	const int err = sum_over_cpus(programs, now);

	if (err)
		return err;
	/* A missed exit whose entry was seen is in both counts. */
	now[DROP_MISSED] = programs_missed_exits(programs);
	now[DROP_EXIT_UNSEEN] -= MIN(now[DROP_EXIT_UNSEEN], now[DROP_MISSED]);

	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++) {
		added[cause] = now[cause] - MIN(now[cause], totals[cause]);
		if (added[cause] && !totals[cause])
			warn_of_drops(programs, cause);
		totals[cause] += added[cause];
	}
	return 0;
}
