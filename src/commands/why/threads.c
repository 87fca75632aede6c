// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/why/threads.h"

#include <glob.h>
#include <linux/kcmp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/host/process.h"

enum {
	NR_ROUNDS = 32,
	ROUND_NS = 3100 * 1000, /* out of step with the usual timers */
	MAX_SAMPLED_THREADS = 256,
	MAX_FUNCTIONS = 8,
	FUNCTION_SIZE = 64,
};

/* The number at the end of "/proc/PID/task/TID" or "/proc/PID/fd/FD". */
static int last_number(const char *path)
{
	return (int)strtol(strrchr(path, '/') + 1, NULL, 10);
}

int vcpu_threads_find(struct threads *threads, pid_t pid)
{
	char pattern[40];
	glob_t found;
	int err = 0;

	*threads = (struct threads){};
	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*", pid);
	if (glob(pattern, 0, NULL, &found))
		return 0;
	for (size_t i = 0; i < found.gl_pathc && !err; i++) {
		struct process thread;
		pid_t *added;

		if (process_read(last_number(found.gl_pathv[i]), &thread) || !thread.has_guest_time)
			continue;
		added = array_push(threads->ids, threads->nr_ids);
		if (added)
			*added = (pid_t)thread.id.pid;
		else
			err = fail_no_memory();
	}
	globfree(&found);
	return err;
}

struct sleeps {
	struct threads threads;
	bool is_blind; /* a thread slept, and the kernel did not say where */
	uint32_t counts[MAX_FUNCTIONS];
	char functions[MAX_FUNCTIONS][FUNCTION_SIZE];
};

static void sample_thread(struct sleeps *sleeps, pid_t id)
{
	char function[FUNCTION_SIZE];
	struct process thread;
	size_t place = 0;

	/* "0" stands for no function. KVM's waits in a halt all have "vcpu" or "vcore" in their
	 * names. */
	if (file_read(function, sizeof(function), "/proc/%d/task/%d/wchan", id, id) <= 1) {
		sleeps->is_blind |= !process_read(id, &thread) && !thread.is_running &&
				    file_read(function, sizeof(function), "/proc/%d/task/%d/wchan",
					      id, id) <= 1 &&
				    !process_read(id, &thread) && !thread.is_running;
		return;
	}
	if (strstr(function, "vcpu") || strstr(function, "vcore"))
		return;
	while (place < MAX_FUNCTIONS && sleeps->counts[place] &&
	       strcmp(sleeps->functions[place], function) != 0)
		place++;
	if (place < MAX_FUNCTIONS) {
		memcpy(sleeps->functions[place], function, sizeof(function));
		sleeps->counts[place]++;
	}
}

static void set_sleep_facts(struct vm_facts *facts, const struct sleeps *sleeps)
{
	size_t commonest = 0;

	for (size_t i = 0; i < MAX_FUNCTIONS; i++)
		if (sleeps->counts[i] > sleeps->counts[commonest])
			commonest = i;
	if (sleeps->is_blind && !sleeps->counts[commonest])
		return;
	printable_copy(facts->texts[FACT_SLEEPS_IN], VM_LABEL_SIZE, sleeps->functions[commonest]);
	facts->numbers[FACT_SAMPLED_PERCENT] = 100 * sleeps->threads.nr_ids;
	facts->numbers[FACT_ASLEEP_PERCENT] = 100 * sleeps->counts[commonest] / NR_ROUNDS;
}

int sleeps_sample(struct vm_facts *const *facts, size_t nr_facts)
{
	const struct timespec pause = timespec_of(ROUND_NS);
	struct sleeps *all = calloc(nr_facts + 1, sizeof(*all));
	size_t nr_threads = 0;
	size_t nr_vms = 0;
	int err = 0;

	if (!all)
		return fail_no_memory();
	for (; nr_vms < nr_facts && nr_threads < MAX_SAMPLED_THREADS && !err; nr_vms++) {
		err = vcpu_threads_find(&all[nr_vms].threads, facts[nr_vms]->vm->pid);
		nr_threads += all[nr_vms].threads.nr_ids;
	}
	for (int round = 0; round < NR_ROUNDS && nr_threads && !err; round++) {
		nanosleep(&pause, NULL);
		for (struct sleeps *sleeps = all; sleeps < all + nr_vms; sleeps++)
			for (size_t i = 0; i < sleeps->threads.nr_ids; i++)
				sample_thread(sleeps, sleeps->threads.ids[i]);
	}
	for (size_t i = 0; i < nr_vms; i++) {
		set_sleep_facts(facts[i], &all[i]);
		free(all[i].threads.ids);
	}
	free(all);
	return err;
}

static bool is_userfaultfd(const char *path)
{
	char link[32] = "";

	return readlink(path, link, sizeof(link) - 1) > 0 &&
	       !strcmp(link, "anon_inode:[userfaultfd]");
}

/* Returns another process that has the file @fd of @pid open, or else @pid. */
static pid_t find_other_holder(pid_t pid, int fd)
{
	pid_t holder = pid;
	glob_t found;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found))
		return pid;
	for (size_t i = 0; i < found.gl_pathc && holder == pid; i++) {
		const char *path = found.gl_pathv[i];
		const pid_t other = (pid_t)strtol(path + strlen("/proc/"), NULL, 10);

		if (is_userfaultfd(path) &&
		    !syscall(SYS_kcmp, pid, other, KCMP_FILE, fd, last_number(path)))
			holder = other;
	}
	globfree(&found);
	return holder;
}

void pager_find(struct vm_facts *facts)
{
	const pid_t pid = facts->vm->pid;
	struct process pager;
	char pattern[40];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc && !facts->numbers[FACT_PAGER_PID]; i++) {
		if (!is_userfaultfd(found.gl_pathv[i]) ||
		    process_read(find_other_holder(pid, last_number(found.gl_pathv[i])), &pager))
			continue;
		facts->numbers[FACT_PAGER_PID] = pager.id.pid;
		printable_copy(facts->texts[FACT_PAGER], VM_LABEL_SIZE,
			       (pid_t)pager.id.pid == pid ? facts->vm->name : pager.comm);
	}
	globfree(&found);
}
