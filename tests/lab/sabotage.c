// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A preload library for the faults that no stock kernel shows on demand. $SABOTAGE is one of:
 *
 *   silent-attach   attaching seems to work, but the programs are never called
 *   silent-first    the same, for the first program only
 *   silent-second   the same, for the second
 *   refuse-attach   attaching fails
 *   refuse-bpf      every bpf() fails, as under a seccomp profile
 *   unload-kvm      the first bpf() runs the script "unload-kvm", if there is one
 *   hour-passes     the monotonic clock is an hour on, once there is a file "hour-has-passed"
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SYSCALL_ARGS = 6 };

static bool sabotage_is(const char *kind)
{
	return !strcmp(getenv("SABOTAGE") ?: "", kind);
}

static bool is_silenced(void)
{
	static int attached;

	return sabotage_is(attached++ ? "silent-second" : "silent-first") ||
	       sabotage_is("silent-attach");
}

static bool attaches_to_tracepoint(enum bpf_cmd command, const union bpf_attr *attr)
{
	return command == BPF_RAW_TRACEPOINT_OPEN ||
	       (command == BPF_LINK_CREATE && attr->link_create.attach_type != BPF_TRACE_ITER);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved. */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	long args[MAX_SYSCALL_ARGS];
	bool is_attach;
	va_list list;

	va_start(list, number);
	for (int i = 0; i < MAX_SYSCALL_ARGS; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	is_attach = number == SYS_bpf &&
		    attaches_to_tracepoint((enum bpf_cmd)args[0], (const union bpf_attr *)args[1]);
	if (number == SYS_bpf && sabotage_is("unload-kvm") && !rename("unload-kvm", "unloading") &&
	    system("LD_PRELOAD= sh unloading"))
		abort();
	if (is_attach && is_silenced())
		return eventfd(0, EFD_CLOEXEC);
	if (((is_attach || number == SYS_perf_event_open) && sabotage_is("refuse-attach")) ||
	    (number == SYS_bpf && sabotage_is("refuse-bpf"))) {
		errno = EPERM;
		return -1;
	}
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	const int result = (int)syscall(SYS_clock_gettime, clock, time);

	if (clock == CLOCK_MONOTONIC && sabotage_is("hour-passes") &&
	    !access("hour-has-passed", F_OK))
		time->tv_sec += 3600;
	return result;
}

/* The older way to attach to a perf event. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list list;
	long argument;

	va_start(list, request);
	argument = va_arg(list, long);
	va_end(list);
	if (request == PERF_EVENT_IOC_SET_BPF && sabotage_is("silent-attach"))
		return 0;
	return (int)syscall(SYS_ioctl, fd, request, argument);
}
