// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/apart.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/log.h"

enum { PATIENCE_SECONDS = 2 };

/* Whatever becomes of it, it says nothing and leaves no core. */
static void go_quiet(void)
{
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(PATIENCE_SECONDS);
}

int run_apart(void (*work)(const void *argument, void *result), const void *argument, void *result,
	      size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const pid_t child = shared == MAP_FAILED ? -1 : fork();
	const int err = child < 0 ? fail_errno("start a process") : 0;

	if (!child) {
		go_quiet();
		work(argument, shared);
		_exit(0);
	}
	if (!err) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		memcpy(result, shared, size);
	}
	if (shared != MAP_FAILED)
		munmap(shared, size);
	return err;
}
