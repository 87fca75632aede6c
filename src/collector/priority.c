// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/priority.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

static bool is_enabled;
static bool is_raised;
static unsigned int depth;

void priority_enable(void)
{
	is_enabled = true;
}

void priority_raise(void)
{
	if (!depth++ && is_enabled && sched_getscheduler(0) == SCHED_OTHER)
		is_raised = !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
}

void priority_restore(void)
{
	const int saved_errno = errno;

	if (!--depth && is_raised) {
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
		is_raised = false;
	}
	errno = saved_errno;
}

void priority_keep_right(void)
{
	struct rlimit limit;

	if (is_enabled && !getrlimit(RLIMIT_RTPRIO, &limit) && !limit.rlim_cur)
		setrlimit(RLIMIT_RTPRIO, &(struct rlimit){ 1, limit.rlim_max ?: 1 });
}
