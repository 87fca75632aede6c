// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Times pair.bpf.c on this machine's own CPU. It attaches nothing. */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "bpf/shared/slot.h"
#include "pair.skel.h"

enum {
	ROUNDS = 100,
	REPEATS = 100000,
	MANY_VCPUS = 2048,
	NR_ROWS = 8 * MANY_VCPUS,
};

static uint32_t time_ns(const struct bpf_program *program)
{
	const uint8_t packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = REPEATS);

	if (bpf_prog_test_run_opts(bpf_program__fd(program), &run))
		err(1, "BPF_PROG_TEST_RUN");
	return run.duration;
}

static uint64_t samples_counted(const struct bpf_map *counters)
{
	struct row_counters row;
	uint64_t samples = 0;

	for (uint32_t index = 0; index < NR_ROWS; index++) {
		if (bpf_map__lookup_elem(counters, &index, sizeof(index), &row, sizeof(row), 0))
			err(1, "row %u", index);
		for (int i = 0; i < NR_BUCKETS; i++)
			samples += row.buckets[i];
	}
	return samples;
}

static struct pair_bpf *load(uint32_t nr_vcpus)
{
	struct pair_bpf *programs = pair_bpf__open();

	if (!programs)
		err(1, "open");
	programs->bss->vcpu_mask = nr_vcpus - 1;
	programs->data->control.has_started = true;
	programs->data->control.nr_free_rows[POOL_EXITS] = NR_ROWS;
	bucket_table_fill(&programs->data->control.bucket_table);
	bpf_map__set_max_entries(programs->maps.rows, NR_ROWS);
	bpf_map__set_max_entries(programs->maps.counters, NR_ROWS);
	bpf_map__set_max_entries(programs->maps.free_exit_rows, NR_ROWS);
	bpf_map__set_max_entries(programs->maps.listed, 1);
	bpf_map__set_max_entries(programs->maps.new_vcpus, (uint32_t)getpagesize());
	if (pair_bpf__load(programs))
		err(1, "load (it takes root)");
	for (uint32_t index = 0; index < NR_ROWS; index++)
		if (bpf_map_update_elem(bpf_map__fd(programs->maps.free_exit_rows), NULL, &index,
					0))
			err(1, "free row %u", index);
	return programs;
}

static void measure(uint32_t nr_vcpus)
{
	struct pair_bpf *programs = load(nr_vcpus);
	uint32_t clock_ns = UINT32_MAX;
	uint32_t pair_ns = UINT32_MAX;

	/* The best of many short rounds, as others may share the CPU. */
	for (int i = 0; i < ROUNDS; i++) {
		const uint32_t round_clock_ns = time_ns(programs->progs.only_clock);
		const uint32_t round_pair_ns = time_ns(programs->progs.pair);

		clock_ns = MIN(clock_ns, round_clock_ns);
		pair_ns = MIN(pair_ns, round_pair_ns);
	}
	if (samples_counted(programs->maps.counters) != (uint64_t)ROUNDS * REPEATS)
		errx(1, "the rows lack some of the pairs");
	printf("%5u %16u %15d\n", nr_vcpus, clock_ns, (int)(pair_ns - clock_ns));
	pair_bpf__destroy(programs);
}

int main(void)
{
	printf("%5s %16s %15s\n", "vCPUs", "two clocks, ns", "the rest, ns");
	measure(1);
	measure(MANY_VCPUS);
	return 0;
}
