/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one place where a session sleeps: on a timer, signals, processes, its input and output. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct waiter {
	struct pollfd *fds;
	size_t nr_fds;
	sigset_t signals; /* those that wait for us */
	sigset_t original_mask;
	int input_fd; /* the caller may set it, to be woken when that is readable */

	/* What has happened. The caller clears what it has dealt with. */
	int stop_signal;
	bool stop_came_from_terminal; /* so our whole process group has it */
	bool child_changed;
	bool output_closed; /* or the input has hung up */
	bool wants_suspending;
	bool needs_repainting; /* the window has a new size, or we were stopped */
	size_t nr_processes_left;
};

/* From here on SIGINT and SIGTERM wait for us. The caller frees @waiter even if it fails. */
int waiter_init(struct waiter *waiter, int output_fd);
void waiter_free(struct waiter *waiter);

int waiter_add_process(struct waiter *waiter, pid_t pid);

/* For a command that owns the screen: SIGHUP, SIGTSTP, SIGCONT and SIGWINCH wait for us too. */
int waiter_watch_terminal(struct waiter *waiter);

/* Whether SIGINT or SIGTERM has come, even since the last wait. */
bool waiter_is_told_to_stop(const struct waiter *waiter);

/* Sleeps until something happens, @source_fd (or -1) is readable, or the monotonic @until_ns. */
int waiter_wait(struct waiter *waiter, int source_fd, uint64_t until_ns);
