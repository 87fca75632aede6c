/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The program that "-- COMMAND" runs, and the processes that it leaves behind. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct child {
	pid_t pid;  /* 0 once it has ended */
	int status; /* then its exit code, or 128 plus its signal */
	bool was_asked_to_stop;
	bool has_orphans;
};

/*
 * Makes us the parent of every orphan below it. If the program cannot run, this fails and sets
 * the status as a shell would.
 */
int child_start(struct child *child, char *const *argv, const sigset_t *mask);

/* Call after each SIGCHLD. */
void child_reap(struct child *child);

/* With signal 0, only notes that it was asked by someone else. */
void child_ask_to_stop(struct child *child, int signal);

bool child_has_descendant_vm(void);
