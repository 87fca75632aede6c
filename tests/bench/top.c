// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What "top" adds to the collector's cost on a large host, on this machine's CPU. The intervals are
 * made up, and the screen goes to /dev/null.
 */
#include <curses.h>
#include <err.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "arch/x86/x86.h"
#include "src/base/clock.h"
#include "src/commands/top/draw.h"

enum {
	NR_VMS = 200,
	NR_VCPUS = 4096,
	NR_REASONS = 20,
	NR_BINS = 24, /* three powers of two */
	NR_INTERVALS = 600,
};

static struct vm *vms[NR_VMS];
static struct state state;

static void must(int error)
{
	if (error)
		errx(1, "failed with %d", error);
}

/* Every row is busy, and one VM ends. */
static struct interval make_interval(uint32_t step)
{
	struct interval interval = { .duration_ns = NSEC_PER_SEC };
	struct snapshot *snapshot = interval_snapshot_of(&interval, &vmx_exits);
	struct bin bins[NR_BINS];
	struct row row = { .stats = { NR_BINS, 1, NSEC_PER_SEC, { bins, NR_BINS, NULL } } };
	struct vm **oldest = &vms[step % NR_VMS];

	(*oldest)->has_ended = true;
	vm_put(*oldest);
	*oldest = vm_new(NR_VMS + step, (pid_t)(NR_VMS + step), "vm");
	for (uint32_t i = 0; i < NR_VCPUS * NR_REASONS; i++) {
		const uint32_t first_bucket = 32 + i % NR_REASONS + (uint32_t)random() % 16;

		row.vm = vms[i % NR_VCPUS % NR_VMS];
		row.vcpu = i % NR_VCPUS / NR_VMS;
		row.reason = i / NR_VCPUS;
		for (uint32_t bin = 0; bin < NR_BINS; bin++)
			bins[bin] = (struct bin){ .bucket = first_bucket + bin, .samples = 1 };
		must(snapshot_add_row(snapshot, &row));
	}
	return interval;
}

static double draw_and_time(uint64_t start_ns)
{
	must(draw_screen(&state));
	refresh();
	return (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns) / NSEC_PER_MSEC;
}

static void time_keys(const char *what, const char *keys)
{
	const uint64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	while (*keys)
		must(state_press(&state, *keys++));
	printf("%-22s %6.1f ms\n", what, draw_and_time(start_ns));
}

static void time_intervals(uint32_t first_step, uint32_t nr_steps)
{
	struct rusage usage;
	double total_ms = 0;

	for (uint32_t step = first_step; step < first_step + nr_steps; step++) {
		struct interval interval = make_interval(step);
		const uint64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);

		must(state_add_interval(&state, &interval, step));
		total_ms += draw_and_time(start_ns);
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("intervals %3u to %3u   %6.1f ms each, peak %ld MiB, history of %zu\n", first_step,
	       first_step + nr_steps - 1, total_ms / nr_steps, usage.ru_maxrss / 1024,
	       state.figures.histories->nr_intervals);
}

int main(void)
{
	static const struct options options = { .view.sort_key = sort_keys };
	static struct measured measured = { .events = { &vmx_exits }, .nr_events = 1 };
	static const struct log_buffer log;
	FILE *nowhere = fopen("/dev/null", "r+");

	setlocale(LC_CTYPE, "C.UTF-8");
	if (!nowhere || !newterm("xterm", nowhere, nowhere))
		errx(1, "cannot start curses");
	resize_term(50, 132);
	for (uint32_t i = 0; i < NR_VMS; i++)
		vms[i] = vm_new(1 + i, (pid_t)(1 + i), "vm");
	measured.metadata.arch = arch_find("x86");
	measured.metadata.backend = *measured.metadata.arch->backends;
	measured.metadata.interval_ns = NSEC_PER_SEC;
	must(state_init(&state, &options, &measured, &log));

	printf("%d VMs, %d vCPUs, %d reasons each\n", NR_VMS, NR_VCPUS, NR_REASONS);
	for (uint32_t step = 1; step < NR_INTERVALS; step += NR_INTERVALS / 3)
		time_intervals(step, NR_INTERVALS / 3);
	time_keys("move the cursor", "jk");
	time_keys("sort", "s");
	time_keys("the host's reasons", "\n");
	time_keys("the host's heat map", "\n");
	return 0;
}
