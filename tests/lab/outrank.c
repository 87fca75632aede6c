// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * outrank PID... | outrank COMMAND...: what "chrt -Rf 1" does, which busybox lacks. A vCPU that
 * preempts the reader of a BPF map is hidden from the classic path, and now none can.
 */
#include <ctype.h>
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static void outrank(pid_t pid)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(pid, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest))
		err(1, "process %d", pid);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !isdigit(*argv[1])) {
		outrank(0);
		execvp(argv[1], &argv[1]);
		err(1, "%s", argv[1]);
	}
	for (int i = 1; i < argc; i++)
		outrank((pid_t)strtol(argv[i], NULL, 10));
	return 0;
}
