// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What /proc tells of the vCPUs of a process, for the classic attach mode. Declared in process.h. */
#include "src/host/process.h"

#include <dirent.h>
#include <linux/kvm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"

struct search {
	struct sleeping_vcpus found;
	pid_t pid;
	bool has_running_thread;
};

/* Does nothing unless @fd is a vCPU's that has not been found yet. */
static int add_vcpu(struct search *search, long fd, pid_t thread, enum vcpu_state state)
{
	struct sleeping_vcpus *found = &search->found;
	struct sleeping_vcpu *added;
	char link[64] = "";
	const char *digits;
	char path[64];
	uint32_t id;

	snprintf(path, sizeof(path), "/proc/%d/fd/%ld", search->pid, fd);
	digits = readlink(path, link, sizeof(link) - 1) > 0 ? after_prefix(link, VCPU_LINK) : NULL;
	if (!digits)
		return 0;
	id = (uint32_t)strtoul(digits, NULL, 10);
	for (size_t i = 0; i < found->nr_items; i++)
		if (found->items[i].id == id)
			return 0;
	added = array_push(found->items, found->nr_items);
	if (!added)
		return fail_no_memory();
	*added = (struct sleeping_vcpu){ id, thread, state };
	return 0;
}

/* The file "syscall" has "running", or the number of a system call and then its arguments. */
static int add_if_in_kvm_run(struct search *search, long thread)
{
	struct process task;
	char text[256];
	char *next;
	long fd;

	/* From Linux 6.13 KVM clones this thread in a KVM_RUN, whose registers it keeps. */
	if (process_read((pid_t)thread, &task) || after_prefix(task.comm, "kvm-nx-lpage"))
		return 0;
	if (file_read(text, sizeof(text), "/proc/%d/task/%ld/syscall", search->pid, thread) < 0 ||
	    after_prefix(text, "running"))
		search->has_running_thread = true;
	if (strtol(text, &next, 10) != SYS_ioctl)
		return 0;
	fd = strtol(next, &next, 16);
	if ((uint32_t)strtoull(next, NULL, 16) != KVM_RUN)
		return 0;
	/* KVM's waits for an interrupt all have one of these in their names. "0" is for no name. */
	file_read(text, sizeof(text), "/proc/%d/task/%ld/wchan", search->pid, thread);
	if (strstr(text, "vcpu") || strstr(text, "vcore"))
		return add_vcpu(search, fd, (pid_t)thread, VCPU_HALTED);
	if (strlen(text) > 1 || task.is_in_uninterruptible_sleep)
		return add_vcpu(search, fd, (pid_t)thread, VCPU_ASLEEP);
	return add_vcpu(search, fd, (pid_t)thread, VCPU_UNKNOWN);
}

/* A running thread may be in any of the other vCPUs, and will soon show that by an exit. */
static int add_if_in_vmm(struct search *search, long fd)
{
	return search->has_running_thread ? 0 : add_vcpu(search, fd, 0, VCPU_IN_VMM);
}

static int for_each_number(struct search *search, const char *folder,
			   int (*add)(struct search *search, long number))
{
	const struct dirent *entry;
	char path[64];
	DIR *numbers;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/%s", search->pid, folder);
	numbers = opendir(path);
	if (!numbers)
		return 0;
	while (!err && (entry = readdir(numbers)))
		if (*entry->d_name != '.')
			err = add(search, strtol(entry->d_name, NULL, 10));
	closedir(numbers);
	return err;
}

int sleeping_vcpus_read(struct sleeping_vcpus *found, pid_t pid)
{
	struct search search = { .pid = pid };
	const int err = for_each_number(&search, "task", add_if_in_kvm_run) ?:
				for_each_number(&search, "fd", add_if_in_vmm);

	*found = search.found;
	return err;
}
