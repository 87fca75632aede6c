// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"

/* The kernel gives its initial namespaces fixed inode numbers. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU
#define INITIAL_PID_NAMESPACE 0xeffffffcU

enum { KERNEL_MINOR_BITS = 20 };

bool host_has_module(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	return !access(path, F_OK);
}

static bool cpu_has_flag(const char *flag)
{
	char first_cpu[8192];
	const char *word;
	char *flags;
	char *rest;

	file_read(first_cpu, sizeof(first_cpu), "/proc/cpuinfo");
	flags = strstr(first_cpu, "\nflags");
	if (!flags)
		return false;
	flags = strtok_r(flags, "\n", &rest);
	while ((word = strsep(&flags, " ")))
		if (!strcmp(word, flag))
			return true;
	return false;
}

bool host_cpu_may_run(const struct backend *backend)
{
	return !backend->cpu_flag || cpu_has_flag(backend->cpu_flag);
}

const struct backend *host_backend(const struct arch *arch)
{
	const struct backend *const *backend = arch->backends;

	/* A built-in KVM appears in /sys/module even if it failed to initialize. */
	if (access("/sys/class/misc/kvm", F_OK))
		return NULL;
	for (; *backend; backend++)
		if (host_has_module((*backend)->module) && host_cpu_may_run(*backend))
			break;
	return *backend;
}

uint64_t host_kvm_instance(void)
{
	const struct backend *backend = host_backend(arch_native());
	struct stat folder;
	char path[64];
	char state[16];

	if (!backend)
		return 0;
	/* The module registers /dev/kvm before it has finished loading. */
	snprintf(path, sizeof(path), "/sys/module/%s", backend->module);
	if (file_read(state, sizeof(state), "%s/initstate", path) > 0 &&
	    strcmp(state, "live\n") != 0)
		return 0;
	return stat(path, &folder) ? 0 : folder.st_ino;
}

bool host_hides_guest_registers(void)
{
	const struct backend *backend = host_backend(arch_native());
	char value[8] = "";

	if (backend && backend->encryption)
		file_read(value, sizeof(value), "/sys/module/%s/parameters/%s", backend->module,
			  backend->encryption);
	return *value == 'Y';
}

uint64_t host_guest_ticks(void)
{
	enum { GUEST_COLUMN = 9, GUEST_NICE_COLUMN };
	uint64_t ticks = 0;
	char line[256];
	char *text = line + strlen("cpu");

	if (file_read(line, sizeof(line), "/proc/stat") < text - line)
		return 0;
	for (int column = 1; column <= GUEST_NICE_COLUMN; column++) {
		const uint64_t value = strtoull(text, &text, 10);

		if (column >= GUEST_COLUMN)
			ticks += value;
	}
	return ticks;
}

/* A kernel built without this kind of namespace has no file, and only the initial namespace. */
static struct stat namespace_file(const char *path, uint32_t initial)
{
	struct stat file;

	return stat(path, &file) ? (struct stat){ .st_ino = initial } : file;
}

struct pid_namespace host_pid_namespace(void)
{
	const struct stat file = namespace_file("/proc/self/ns/pid", INITIAL_PID_NAMESPACE);

	return (struct pid_namespace){
		.device = major(file.st_dev) << KERNEL_MINOR_BITS | minor(file.st_dev),
		.inode = (uint32_t)file.st_ino,
		.is_initial = file.st_ino == INITIAL_PID_NAMESPACE,
	};
}

bool host_is_initial_user_namespace(void)
{
	return namespace_file("/proc/self/ns/user", INITIAL_USER_NAMESPACE).st_ino ==
	       INITIAL_USER_NAMESPACE;
}

bool host_may_preempt(void)
{
	struct utsname kernel;
	char modes[64];

	/* With PREEMPT_DYNAMIC, only debugfs shows the current mode. */
	file_read(modes, sizeof(modes), "/sys/kernel/debug/sched/preempt");
	if (strstr(modes, "(none)") || strstr(modes, "(voluntary)"))
		return false;
	return !uname(&kernel) && strstr(kernel.version, "PREEMPT");
}

bool host_counts_cpu_waits(void)
{
	return !access("/proc/self/schedstat", F_OK);
}

uint64_t host_clock_offset_ns(const char *clock)
{
	char offsets[256];
	uint64_t seconds;
	char *text;

	file_read(offsets, sizeof(offsets), "/proc/self/timens_offsets");
	text = strstr(offsets, clock);
	if (!text)
		return 0;
	seconds = (uint64_t)strtoll(text + strlen(clock), &text, 10);
	return seconds * NSEC_PER_SEC + strtoull(text, NULL, 10);
}
