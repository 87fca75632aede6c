// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* with-floor PROGRAM ARG...: runs it with floor.bpf.c attached, and fails unless that ran too. */
#include <err.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "floor.skel.h"

int main(int argc, char **argv)
{
	struct floor_bpf *floor = floor_bpf__open_and_load();
	int status;
	pid_t pid;

	if (!floor || floor_bpf__attach(floor))
		err(1, "the floor's programs");
	if (argc < 2 || posix_spawnp(&pid, argv[1], NULL, NULL, &argv[1], environ) ||
	    waitpid(pid, &status, 0) < 0 || status)
		errx(1, "the command failed");
	if (!floor->bss->exit_ns || !floor->bss->entry_ns)
		errx(1, "the floor's programs never ran");
	floor_bpf__destroy(floor);
	return 0;
}
