// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Times pair.bpf.c on this machine's own CPU. It attaches nothing. */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "bpf/slot.h"
#include "pair.skel.h"

enum {
	ROUNDS = 200,
	REPEATS = 20000,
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

static uint64_t samples_counted(const struct bpf_map *rows)
{
	uint64_t samples = 0;
	struct tally tally;

	/* A key that is not there leads to the first. */
	for (struct row_key key = {}; !bpf_map__get_next_key(rows, &key, &key, sizeof(key));) {
		if (bpf_map__lookup_elem(rows, &key, sizeof(key), &tally, sizeof(tally), 0))
			err(1, "the row of reason %u", key.reason);
		for (int i = 0; i < NR_BUCKETS; i++)
			samples += tally.buckets[i];
	}
	return samples;
}

int main(void)
{
	struct pair_bpf *programs = pair_bpf__open();
	uint32_t clock_ns = UINT32_MAX;
	uint32_t pair_ns = UINT32_MAX;

	if (!programs)
		err(1, "open");
	short_buckets_fill(programs->bss->control.short_buckets);
	programs->bss->control.epoch_stamp = EPOCH_STAMPS;
	bpf_map__set_max_entries(programs->maps.rows, 4096);
	bpf_map__set_max_entries(programs->maps.listed, 1);
	bpf_map__set_max_entries(programs->maps.doorbell, (uint32_t)getpagesize());
	if (pair_bpf__load(programs))
		err(1, "load (it takes root)");

	/* The best of many short rounds, as others may share the CPU. */
	for (int i = 0; i < ROUNDS; i++) {
		const uint32_t round_clock_ns = time_ns(programs->progs.only_clock);
		const uint32_t round_pair_ns = time_ns(programs->progs.pair);

		clock_ns = MIN(clock_ns, round_clock_ns);
		pair_ns = MIN(pair_ns, round_pair_ns);
	}
	if (samples_counted(programs->maps.rows) != (uint64_t)ROUNDS * REPEATS)
		errx(1, "the rows lack some of the pairs");
	printf("reading the clock twice: %u ns\n", clock_ns);
	printf("that, the slot, the lookup and the arithmetic: %u ns (%.2f times)\n", pair_ns,
	       (double)pair_ns / clock_ns);
	pair_bpf__destroy(programs);
	return 0;
}
