// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The timer of "profile --cycles": a perf event on each CPU's clock, which runs a BPF program. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/collector/programs.h"

static int attach_on_cpu(struct programs *programs, int cpu)
{
	const struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(event),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = SAMPLE_PERIOD_NS,
		.exclude_idle = true,
	};
	const struct bpf_program *program = programs->hooks[HOOK_CPU_CLOCK];
	const int fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
	const int error = errno;

	if (link) {
		programs->timer_links[programs->nr_timer_links++] = link;
		return 0;
	}
	if (fd >= 0)
		close(fd);
	/* ENODEV means that the CPU is offline. */
	return error == ENODEV ? 0 : -error;
}

static int attach_on_all_cpus(struct programs *programs)
{
	const int nr_cpus = libbpf_num_possible_cpus();
	int err = 0;

	if (nr_cpus < 0)
		return nr_cpus;
	programs->timer_links = calloc((size_t)nr_cpus, sizeof(struct bpf_link *));
	if (!programs->timer_links)
		return -ENOMEM;
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++)
		err = attach_on_cpu(programs, cpu);
	return err;
}

struct check_result attach_timer(struct programs *programs)
{
	const int err = attach_on_all_cpus(programs);

	if (!err)
		return MET;
	return unmet(
		"cannot start the sampling timer (%s); it takes perf events on every CPU, so run with sudo, or use 'profile' without --cycles",
		strerror(-err));
}
