// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/waiter.h"

#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/log.h"

/* Places in fds. The first three are borrowed. */
enum {
	FD_SOURCE,
	FD_INPUT,
	FD_OUTPUT,
	FD_SIGNALS,
	FD_TIMER,
	FD_FIRST_PROCESS,
};

static int add_fd(struct waiter *waiter, int fd, short events)
{
	struct pollfd *added = array_push(waiter->fds, waiter->nr_fds);

	if (!added)
		return fail_no_memory();
	*added = (struct pollfd){ .fd = fd, .events = events };
	return 0;
}

static int add_own_fd(struct waiter *waiter, int fd, const char *action)
{
	const int err = fd < 0 ? fail_errno(action) : add_fd(waiter, fd, POLLIN);

	if (err && fd >= 0)
		close(fd);
	return err;
}

int waiter_init(struct waiter *waiter, int output_fd)
{
	sigset_t *signals = &waiter->signals;
	int err;

	*waiter = (struct waiter){ .input_fd = -1 };
	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	sigaddset(signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, signals, &waiter->original_mask);

	err = add_fd(waiter, -1, POLLIN) ?: add_fd(waiter, -1, POLLIN);
	/* Asked for no events, poll() still tells when a pipe has lost its reader. */
	err = err ?: add_fd(waiter, output_fd, 0);
	if (!err)
		err = add_own_fd(waiter, signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK),
				 "wait for signals");
	if (!err)
		err = add_own_fd(waiter, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
				 "create a timer");
	return err;
}

void waiter_free(struct waiter *waiter)
{
	for (size_t i = FD_SIGNALS; i < waiter->nr_fds; i++)
		if (waiter->fds[i].fd >= 0)
			close(waiter->fds[i].fd);
	free(waiter->fds);
	*waiter = (struct waiter){};
}

int waiter_add_process(struct waiter *waiter, pid_t pid)
{
	const int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && errno == ESRCH)
		return 0;
	waiter->nr_processes_left++;
	return add_own_fd(waiter, fd, "watch a process for its end");
}

int waiter_watch_terminal(struct waiter *waiter)
{
	sigset_t *signals = &waiter->signals;

	sigaddset(signals, SIGHUP);
	sigaddset(signals, SIGTSTP);
	sigaddset(signals, SIGCONT);
	sigaddset(signals, SIGWINCH);
	sigprocmask(SIG_BLOCK, signals, NULL);
	if (signalfd(waiter->fds[FD_SIGNALS].fd, signals, 0) < 0)
		return fail_errno("wait for signals");
	return 0;
}

static void read_signals(struct waiter *waiter)
{
	struct signalfd_siginfo info;

	while (read(waiter->fds[FD_SIGNALS].fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			waiter->child_changed = true;
		} else if (info.ssi_signo == SIGTSTP) {
			waiter->wants_suspending = true;
		} else if (info.ssi_signo == SIGCONT || info.ssi_signo == SIGWINCH) {
			waiter->needs_repainting = true;
		} else {
			waiter->stop_signal = (int)info.ssi_signo;
			waiter->stop_came_from_terminal = info.ssi_code == SI_KERNEL;
		}
	}
}

bool waiter_is_told_to_stop(const struct waiter *waiter)
{
	sigset_t pending;

	sigpending(&pending);
	return waiter->stop_signal || sigismember(&pending, SIGINT) ||
	       sigismember(&pending, SIGTERM);
}

int waiter_wait(struct waiter *waiter, int source_fd, uint64_t until_ns)
{
	/* An absolute time holds across SIGSTOP, which a timeout does not. */
	const struct itimerspec timer = { .it_value = timespec_of(until_ns) };
	struct pollfd *fds = waiter->fds;

	fds[FD_SOURCE].fd = source_fd;
	fds[FD_INPUT].fd = waiter->input_fd;
	if (timerfd_settime(fds[FD_TIMER].fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return fail_errno("set a timer");
	if (poll(fds, waiter->nr_fds, -1) < 0)
		return errno == EINTR ? 0 : fail_errno("wait");

	if (fds[FD_SIGNALS].revents)
		read_signals(waiter);
	if (fds[FD_OUTPUT].revents || fds[FD_INPUT].revents & POLLHUP) {
		waiter->output_closed = true;
		fds[FD_OUTPUT].fd = -1;
	}
	for (size_t i = FD_FIRST_PROCESS; i < waiter->nr_fds; i++) {
		if (fds[i].revents) {
			close(fds[i].fd);
			fds[i].fd = -1;
			waiter->nr_processes_left--;
		}
	}
	return 0;
}
