// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/stop_signals.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"

enum { PATIENCE_S = 2 };
enum { STDOUT, STDERR, EXTRA, NR_OUTPUTS };

static int pipe_ends[2] = { -1, -1 };
static volatile sig_atomic_t outputs[NR_OUTPUTS] = { STDOUT_FILENO, STDERR_FILENO, -1 };
static volatile sig_atomic_t is_cut[NR_OUTPUTS];
static volatile sig_atomic_t has_come;

/* A slow reader wakes us each time that it makes room. With none, we only went back to sleep once. */
static bool has_slept_throughout(void)
{
	static long last_count;
	struct rusage usage = {};
	const long earlier = last_count;

	getrusage(RUSAGE_SELF, &usage);
	last_count = usage.ru_nvcsw;
	return last_count - earlier <= 1;
}

static void cut_blocked_outputs(void)
{
	const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	for (size_t i = 0; i < NR_OUTPUTS && null >= 0; i++) {
		struct pollfd output = { .fd = outputs[i], .events = POLLOUT };

		if (output.fd >= 0 && !poll(&output, 1, 0))
			is_cut[i] = dup2(null, output.fd) >= 0;
	}
	if (null >= 0)
		close(null);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	/* The terminal sends SIGHUP only to the leader of its session. */
	const struct stop_signal stop = { number, info->si_code == SI_KERNEL && number != SIGHUP };
	const int saved_errno = errno;

	if (number == SIGALRM || !has_come) {
		if (has_slept_throughout() && number == SIGALRM)
			cut_blocked_outputs();
		alarm(PATIENCE_S);
	}
	if (number != SIGALRM)
		has_come |= write(pipe_ends[1], &stop, sizeof(stop)) > 0;
	errno = saved_errno;
}

int stop_signals_catch(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGALRM };
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t caught;

	has_come = false;
	if (pipe_ends[0] < 0 && pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK))
		return -1;
	sigfillset(&action.sa_mask);
	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction old;

		/* nohup leaves SIGHUP ignored. */
		if (numbers[i] == SIGHUP && !sigaction(SIGHUP, NULL, &old) &&
		    old.sa_handler == SIG_IGN)
			continue;
		sigaction(numbers[i], &action, NULL);
		sigaddset(&caught, numbers[i]);
	}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
	return pipe_ends[0];
}

bool stop_signals_have_come(void)
{
	return has_come;
}

void stop_signals_watch_output(int fd)
{
	outputs[EXTRA] = fd;
}

bool stop_signals_have_cut_output(void)
{
	return is_cut[EXTRA];
}

void stop_signals_warn_of_cut_output(void)
{
	if (is_cut[STDOUT])
		warning("nobody read standard output, so its end is lost");
}
