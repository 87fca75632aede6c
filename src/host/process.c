// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/process.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/log.h"

/* As proc(5) numbers them. */
enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_SESSION = 6,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
	STAT_RESIDENT_PAGES = 24,
	STAT_PENDING_SIGNALS = 31,
	STAT_GUEST_TIME = 43,
};

/* The kernel's PF_SIGNALED. */
enum { FLAG_WAS_KILLED = 0x400 };

static const char *stat_field(const char *comm_end, enum stat_field wanted)
{
	const char *text = comm_end;

	for (int field = STAT_STATE; text && field <= (int)wanted; field++) {
		text = strchr(text, ' ');
		if (text)
			text++;
	}
	return text ?: "";
}

static uint64_t stat_number(const char *comm_end, enum stat_field wanted)
{
	return strtoull(stat_field(comm_end, wanted), NULL, 10);
}

int process_read(pid_t pid, struct process *process)
{
	char stat[1024];
	/* Read the main thread's file, as /proc/PID/stat sums over every thread. */
	const ssize_t length = file_read(stat, sizeof(stat), "/proc/%d/task/%d/stat", pid, pid);
	const char *comm = strchr(stat, '(');
	const char *comm_end = strrchr(stat, ')');

	*process = (struct process){};
	if (length < 0)
		return (int)length;
	if (!comm || !comm_end)
		return -ESRCH;

	process->id.pid = (uint32_t)pid;
	process->id.start_ticks = stat_number(comm_end, STAT_START_TIME);
	process->parent = (pid_t)stat_number(comm_end, STAT_PARENT);
	process->is_dead = *stat_field(comm_end, STAT_STATE) == 'Z' &&
			   stat_number(comm_end, STAT_THREADS) == 1;
	process->is_stopped = toupper(*stat_field(comm_end, STAT_STATE)) == 'T';
	process->is_in_uninterruptible_sleep = *stat_field(comm_end, STAT_STATE) == 'D';
	process->is_running = *stat_field(comm_end, STAT_STATE) == 'R';
	process->has_guest_time = stat_number(comm_end, STAT_GUEST_TIME);
	process->is_dying = stat_number(comm_end, STAT_FLAGS) & FLAG_WAS_KILLED ||
			    stat_number(comm_end, STAT_PENDING_SIGNALS) >> (SIGKILL - 1) & 1;
	process->leads_session = stat_number(comm_end, STAT_SESSION) == (uint64_t)pid;
	snprintf(process->comm, sizeof(process->comm), "%.*s", (int)(comm_end - comm - 1),
		 comm + 1);
	return 0;
}

bool process_has_guest_time(pid_t pid)
{
	char stat[1024];

	file_read(stat, sizeof(stat), "/proc/%d/stat", pid);
	return stat_number(strrchr(stat, ')'), STAT_GUEST_TIME);
}

struct memory_use process_memory_use(pid_t pid)
{
	const char *comm_end;
	char stat[1024];

	file_read(stat, sizeof(stat), "/proc/%d/stat", pid);
	comm_end = strrchr(stat, ')');
	return (struct memory_use){ stat_number(comm_end, STAT_MINOR_FAULTS),
				    stat_number(comm_end, STAT_MAJOR_FAULTS),
				    stat_number(comm_end, STAT_RESIDENT_PAGES) };
}

static bool pid_exists(pid_t pid)
{
	return !kill(pid, 0) || errno != ESRCH;
}

bool process_has_thread(pid_t pid, pid_t thread)
{
	return !tgkill(pid, thread, 0) || errno != ESRCH;
}

static pid_t process_of_thread(pid_t tid)
{
	char status[512];
	const char *line;

	file_read(status, sizeof(status), "/proc/%d/status", tid);
	line = strstr(status, "\nTgid:");
	return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : tid;
}

int process_find(pid_t pid, struct process *process)
{
	const int err = process_read(pid, process);
	const pid_t tgid = process_of_thread(pid);

	if (err && pid_exists(pid))
		return fail(err, "/proc hides process %d from this user; run with sudo", pid);
	if (err || process->is_dead)
		return fail(-ESRCH, "there is no process %d; 'kvmstat-bpf list' shows the VMs",
			    pid);
	if (tgid != pid)
		return fail(-EINVAL, "%d is a thread of process %d; use -p %d", pid, tgid, tgid);
	return 0;
}

bool process_has_ended(const struct process_id *id)
{
	struct process now;

	if (process_read((pid_t)id->pid, &now))
		return !pid_exists((pid_t)id->pid);
	return now.is_dead || now.id.start_ticks > id->start_ticks;
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
	struct process process = { .parent = pid };

	while (process.parent && !process_read(process.parent, &process))
		if (process.parent == ancestor)
			return true;
	return false;
}
