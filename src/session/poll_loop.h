/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one place where a session sleeps: on a timer, signals, processes, its input and output. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct poll_loop {
	struct pollfd *fds;
	size_t nr_fds;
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

/*
 * Takes over the signals, which from now on only wake the loop. The job control signals and
 * SIGWINCH are among them if the caller @owns_terminal. @output_fd may be -1. The caller frees
 * @loop even if this fails.
 */
int poll_loop_init(struct poll_loop *loop, int output_fd, bool owns_terminal);
void poll_loop_free(struct poll_loop *loop);

int poll_loop_add_process(struct poll_loop *loop, pid_t pid);

/* Sleeps until something happens, @source_fd (or -1) is readable, or the monotonic @until_ns. */
int poll_loop_wait(struct poll_loop *loop, int source_fd, uint64_t until_ns);
