// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * outrank PID... | outrank [-a] COMMAND...: what "chrt -Rf 1" does, which busybox lacks. A vCPU
 * that preempts the reader of a BPF map is hidden from the classic path, and now none can.
 *
 * With -a all its threads have that rank, so that no vCPU preempts another inside a raw program.
 */
#include <ctype.h>
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void outrank(pid_t pid, bool is_inherited)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(pid, SCHED_FIFO | (is_inherited ? 0 : SCHED_RESET_ON_FORK), &lowest))
		err(1, "process %d", pid);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !isdigit(*argv[1])) {
		const bool is_inherited = argc > 2 && !strcmp(argv[1], "-a");
		char **command = &argv[1 + is_inherited];

		outrank(0, is_inherited);
		execvp(*command, command);
		err(1, "%s", *command);
	}
	for (int i = 1; i < argc; i++)
		outrank((pid_t)strtol(argv[i], NULL, 10), false);
	return 0;
}
