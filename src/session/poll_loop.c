// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/poll_loop.h"

#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/session/stop_signals.h"

/* Places in fds. The first four are borrowed. */
enum {
	FD_SOURCE,
	FD_INPUT,
	FD_OUTPUT,
	FD_STOP,
	FD_SIGNALS,
	FD_TIMER,
	FD_FIRST_PROCESS,
};

static int add_fd(struct poll_loop *loop, int fd, short events)
{
	struct pollfd *added = array_push(loop->fds, loop->nr_fds);

	if (!added)
		return fail_no_memory();
	*added = (struct pollfd){ .fd = fd, .events = events };
	return 0;
}

static int add_own_fd(struct poll_loop *loop, int fd, const char *action)
{
	const int err = fd < 0 ? fail_errno(action) : add_fd(loop, fd, POLLIN);

	if (err && fd >= 0)
		close(fd);
	return err;
}

int poll_loop_init(struct poll_loop *loop, int output_fd, bool owns_terminal)
{
	const int stop_fd = stop_signals_catch();
	sigset_t signals;
	int err;

	*loop = (struct poll_loop){ .input_fd = -1 };
	if (stop_fd < 0)
		return fail_errno("wait for signals");
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	if (owns_terminal) {
		sigaddset(&signals, SIGTSTP);
		sigaddset(&signals, SIGCONT);
		sigaddset(&signals, SIGWINCH);
	}
	sigprocmask(SIG_BLOCK, &signals, &loop->original_mask);

	err = add_fd(loop, -1, POLLIN) ?: add_fd(loop, -1, POLLIN);
	/* Asked for no events, poll() still tells when a pipe has lost its reader. */
	err = err ?: add_fd(loop, output_fd, 0);
	err = err ?: add_fd(loop, stop_fd, POLLIN);
	if (!err)
		err = add_own_fd(loop, signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
				 "wait for signals");
	if (!err)
		err = add_own_fd(loop, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
				 "create a timer");
	return err;
}

void poll_loop_free(struct poll_loop *loop)
{
	for (size_t i = FD_SIGNALS; i < loop->nr_fds; i++)
		if (loop->fds[i].fd >= 0)
			close(loop->fds[i].fd);
	free(loop->fds);
	*loop = (struct poll_loop){};
}

int poll_loop_add_process(struct poll_loop *loop, pid_t pid)
{
	const int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && errno == ESRCH)
		return 0;
	loop->nr_processes_left++;
	return add_own_fd(loop, fd, "watch a process for its end");
}

static void read_signals(struct poll_loop *loop)
{
	struct signalfd_siginfo info;

	while (read(loop->fds[FD_SIGNALS].fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			loop->child_changed = true;
		} else if (info.ssi_signo == SIGTSTP) {
			loop->wants_suspending = true;
		} else {
			loop->needs_repainting = true;
		}
	}
}

static void read_stop_signals(struct poll_loop *loop)
{
	struct stop_signal stop;

	while (read(loop->fds[FD_STOP].fd, &stop, sizeof(stop)) == sizeof(stop)) {
		loop->stop_signal = stop.number;
		loop->stop_came_from_terminal = stop.is_from_terminal;
	}
}

int poll_loop_wait(struct poll_loop *loop, int source_fd, uint64_t until_ns)
{
	/* An absolute time holds across SIGSTOP, which a timeout does not. 0 would disarm it. */
	const struct itimerspec timer = { .it_value = timespec_of(until_ns ?: 1) };
	struct pollfd *fds = loop->fds;

	fds[FD_SOURCE].fd = source_fd;
	fds[FD_INPUT].fd = loop->input_fd;
	if (timerfd_settime(fds[FD_TIMER].fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return fail_errno("set a timer");
	if (TEMP_FAILURE_RETRY(poll(fds, loop->nr_fds, -1)) < 0)
		return fail_errno("wait");

	if (fds[FD_STOP].revents)
		read_stop_signals(loop);
	if (fds[FD_SIGNALS].revents)
		read_signals(loop);
	if (fds[FD_OUTPUT].revents || fds[FD_INPUT].revents & POLLHUP) {
		loop->output_closed = true;
		fds[FD_OUTPUT].fd = -1;
	}
	for (size_t i = FD_FIRST_PROCESS; i < loop->nr_fds; i++) {
		if (fds[i].revents) {
			close(fds[i].fd);
			fds[i].fd = -1;
			loop->nr_processes_left--;
		}
	}
	return 0;
}
