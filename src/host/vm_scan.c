// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds VMs by the KVM file descriptors that processes hold, never by a program's name. */
#include "src/host/process.h"

#include <dirent.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/host/vm_names.h"

#define VM_LINK "anon_inode:kvm-vm"

struct kvm_file {
	int fd;
	char link[sizeof(VCPU_LINK) + 12];
};

/* Some VMMs dup() their descriptors. Two VMs in one process have equal links too, so ask kcmp(). */
static bool is_duplicate(pid_t pid, const struct kvm_file *file, const struct kvm_file *known,
			 size_t nr_known)
{
	for (size_t i = 0; i < nr_known; i++)
		if (!strcmp(known[i].link, file->link) &&
		    !syscall(SYS_kcmp, pid, pid, KCMP_FILE, known[i].fd, file->fd))
			return true;
	return false;
}

static int count_kvm_files(DIR *fds, struct vm_process *found)
{
	struct kvm_file *known = NULL;
	const struct dirent *entry;
	size_t nr_known = 0;
	int err = 0;

	while (!err && (entry = readdir(fds))) {
		struct kvm_file file = { .fd = (int)strtol(entry->d_name, NULL, 10) };
		struct kvm_file *added;
		bool is_vm;

		if (readlinkat(dirfd(fds), entry->d_name, file.link, sizeof(file.link) - 1) < 0) {
			err = errno == EACCES ? -EACCES : 0;
			continue;
		}
		is_vm = !strcmp(file.link, VM_LINK);
		if ((!is_vm && strncmp(file.link, VCPU_LINK, strlen(VCPU_LINK)) != 0) ||
		    is_duplicate(found->pid, &file, known, nr_known))
			continue;

		found->nr_vms += is_vm;
		found->nr_vcpus += !is_vm;
		added = array_push(known, nr_known);
		if (added)
			*added = file;
		else
			err = -ENOMEM;
	}
	free(known);
	return err;
}

int vm_scan_process(pid_t pid, struct vm_process *found)
{
	struct process process;
	char path[32];
	DIR *fds;
	int err;

	*found = (struct vm_process){ .pid = pid };
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return -errno;
	err = count_kvm_files(fds, found);
	closedir(fds);
	if (err || (!found->nr_vms && !found->nr_vcpus))
		return err;

	/* vCPUs keep their VM alive after its own descriptor is closed. */
	found->nr_vms = found->nr_vms ?: 1;
	process_read(pid, &process);
	snprintf(path, sizeof(path), "/proc/%d", pid);
	vm_names_read(&found->names, path, &process);
	return 1;
}

static int add_if_vm(struct vm_list *list, pid_t pid)
{
	struct vm_process found;
	struct vm_process *added;
	const int result = vm_scan_process(pid, &found);

	if (result == -ENOMEM)
		return fail_no_memory();
	list->nr_unreadable += result == -EACCES || result == -EPERM;
	if (result <= 0)
		return 0;
	added = array_push(list->processes, list->nr_processes);
	if (!added)
		return fail_no_memory();
	*added = found;
	return 0;
}

int vm_scan_host(struct vm_list *list)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	uint64_t pid;
	int err = 0;

	*list = (struct vm_list){};
	if (!proc)
		return fail_errno("read /proc");
	while (!err && (entry = readdir(proc)))
		if (number_parse(entry->d_name, &pid))
			err = add_if_vm(list, (pid_t)pid);
	closedir(proc);
	return err;
}
