// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/child.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/host/process.h"

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128,
};

int child_start(struct child *child, char *const *argv, const sigset_t *mask)
{
	posix_spawnattr_t attributes;
	sigset_t defaults;
	int error;

	if (prctl(PR_SET_CHILD_SUBREAPER, 1))
		return fail_errno("adopt the command's orphans");
	/* If our parent ignored it, the kernel would discard the status. */
	signal(SIGCHLD, SIG_DFL);

	sigemptyset(&defaults);
	sigaddset(&defaults, SIGPIPE);
	sigaddset(&defaults, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &defaults);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(&child->pid, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (!error)
		return 0;

	*child = (struct child){ .status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN };
	return fail(-error, "cannot run '%s' (%s); check its path and permissions", argv[0],
		    strerror(error));
}

static int status_of(const struct child *child, int wait_status)
{
	if (WIFEXITED(wait_status))
		return WEXITSTATUS(wait_status);
	/* To die of being asked to stop is no failure. */
	if (child->was_asked_to_stop &&
	    (WTERMSIG(wait_status) == SIGINT || WTERMSIG(wait_status) == SIGTERM ||
	     WTERMSIG(wait_status) == SIGHUP))
		return 0;
	return STATUS_SIGNALLED + WTERMSIG(wait_status);
}

void child_reap(struct child *child)
{
	int wait_status;
	pid_t pid;

	while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
		if (pid == child->pid) {
			child->pid = 0;
			child->status = status_of(child, wait_status);
		}
	}
	child->has_orphans = !child->pid && !pid;
}

void child_ask_to_stop(struct child *child, int signal)
{
	child->was_asked_to_stop = true;
	if (child->pid)
		kill(child->pid, signal);
}

bool child_has_descendant_vm(void)
{
	struct vm_list list;
	bool has_vm = false;

	if (!vm_scan_host(&list))
		for (size_t i = 0; i < list.nr_processes && !has_vm; i++)
			has_vm = process_descends_from(list.processes[i].pid, getpid());
	free(list.processes);
	return has_vm;
}
