// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* with-floor clock|count PROGRAM ARG...: runs it with one half of floor.bpf.c, which must run too. */
#include <err.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "floor.skel.h"

int main(int argc, char **argv)
{
	struct floor_bpf *floor = floor_bpf__open();
	const bool counts = argc > 1 && !strcmp(argv[1], "count");
	int status;
	pid_t pid;

	if (!floor)
		err(1, "the floor's programs");
	bpf_program__set_autoload(floor->progs.floor_exit, !counts);
	bpf_program__set_autoload(floor->progs.floor_entry, !counts);
	bpf_program__set_autoload(floor->progs.count_exit, counts);
	if (floor_bpf__load(floor) || floor_bpf__attach(floor))
		err(1, "the floor's programs");
	if (argc < 3 || posix_spawnp(&pid, argv[2], NULL, NULL, &argv[2], environ) ||
	    waitpid(pid, &status, 0) < 0 || status)
		errx(1, "the command failed");
	if (counts ? !floor->bss->has_counted : !floor->bss->exit_ns || !floor->bss->entry_ns)
		errx(1, "the floor's programs never ran");
	floor_bpf__destroy(floor);
	return 0;
}
