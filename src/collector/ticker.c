// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/ticker.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int start_on(struct ticker *ticker, const struct bpf_program *program, uint64_t period_ns,
		    int cpu)
{
	const struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(event),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period_ns,
		.exclude_idle = true,
	};
	const int fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
	const int error = errno;

	if (link) {
		ticker->links[ticker->nr_links++] = link;
		return 0;
	}
	if (fd >= 0)
		close(fd);
	/* That CPU is offline. */
	return error == ENODEV ? 0 : -error;
}

int ticker_start(struct ticker *ticker, const struct bpf_program *program, uint64_t period_ns)
{
	const int nr_cpus = libbpf_num_possible_cpus();
	int err = nr_cpus < 0 ? nr_cpus : 0;

	ticker->links = err ? NULL : calloc((size_t)nr_cpus, sizeof(struct bpf_link *));
	if (!ticker->links)
		return err ?: -ENOMEM;
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++)
		err = start_on(ticker, program, period_ns, cpu);
	return err;
}

void ticker_stop(struct ticker *ticker)
{
	while (ticker->nr_links)
		bpf_link__destroy(ticker->links[--ticker->nr_links]);
	free(ticker->links);
	ticker->links = NULL;
}
