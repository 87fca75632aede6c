// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/counters.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/lab/guest/guest.h"

struct listing {
	struct dirent **entries;
	int count;
};

static bool has_stats_fds(int kvm)
{
	return must_ioctl(kvm, KVM_CHECK_EXTENSION, KVM_CAP_BINARY_STATS_FD) > 0;
}

/* Attached nowhere, so that the tests' mounts stay as they were. Returns -1 to all but root. */
static int debugfs_mount(void)
{
	const int context = fsopen("debugfs", FSOPEN_CLOEXEC);
	int root = -1;

	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return root;
}

static struct listing listing_new(int debugfs)
{
	struct listing listing;

	listing.count = checked(scandirat(debugfs, "kvm", &listing.entries, NULL, NULL), "debugfs");
	return listing;
}

static void listing_free(const struct listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
}

static bool listing_has(const struct listing *listing, const char *name)
{
	for (int i = 0; i < listing->count; i++)
		if (!strcmp(listing->entries[i]->d_name, name))
			return true;
	return false;
}

/*
 * The folder is named PID-FD, after a pid that we cannot learn inside a pid namespace. So ours is
 * the one that is new, and getpid() only settles a tie with another VMM.
 */
static int folder_open(int debugfs, const struct listing *before, int vm)
{
	const struct listing after = listing_new(debugfs);
	char path[sizeof("kvm/") + NAME_MAX];
	int nr_candidates = 0;

	for (int i = 0; i < after.count; i++) {
		const char *name = after.entries[i]->d_name;
		char *rest;
		const long pid = strtol(name, &rest, 10);

		if (*rest != '-' || strtol(rest + 1, NULL, 10) != vm || listing_has(before, name))
			continue;
		snprintf(path, sizeof(path), "kvm/%s", name);
		if (pid == getpid()) {
			nr_candidates = 1;
			break;
		}
		nr_candidates++;
	}
	listing_free(&after);
	if (nr_candidates != 1)
		return -1;
	return checked(openat(debugfs, path, O_DIRECTORY | O_CLOEXEC), path);
}

int counted_vm_create(int kvm, int *folder)
{
	const int debugfs = has_stats_fds(kvm) ? -1 : debugfs_mount();
	struct listing before;
	int vm;

	*folder = -1;
	if (debugfs < 0)
		return must_ioctl(kvm, KVM_CREATE_VM, platform.vm_type);

	before = listing_new(debugfs);
	vm = must_ioctl(kvm, KVM_CREATE_VM, platform.vm_type);
	*folder = folder_open(debugfs, &before, vm);
	listing_free(&before);
	close(debugfs);
	return vm;
}

static void must_read(int fd, void *buffer, size_t size, size_t offset)
{
	if (pread(fd, buffer, size, (off_t)offset) != (ssize_t)size)
		err(1, "KVM's statistics");
}

/* Returns its offset among the values. */
static size_t counter_find(int fd, const struct kvm_stats_header *header, const char *wanted)
{
	const size_t size = sizeof(struct kvm_stats_desc) + header->name_size;
	struct kvm_stats_desc *stat = malloc(size);

	if (!stat)
		err(1, "malloc");
	for (size_t i = 0; i < header->num_desc; i++) {
		must_read(fd, stat, size, header->desc_offset + i * size);
		if (!strcmp(stat->name, wanted)) {
			const size_t offset = stat->offset;

			free(stat);
			return offset;
		}
	}
	errx(1, "KVM has no counter '%s'", wanted);
}

int64_t vcpu_exits_read(int kvm, int vcpu)
{
	struct kvm_stats_header header;
	int64_t exits;
	int fd;

	if (!has_stats_fds(kvm))
		return UNKNOWN_COUNT;
	fd = must_ioctl(vcpu, KVM_GET_STATS_FD, 0);
	must_read(fd, &header, sizeof(header), 0);
	must_read(fd, &exits, sizeof(exits),
		  header.data_offset + counter_find(fd, &header, platform.exits_counter));
	close(fd);
	return exits;
}

int64_t vm_exits_read(int folder)
{
	char text[32] = "";
	int fd;

	if (folder < 0)
		return UNKNOWN_COUNT;
	/* Until 5.14 it has this name on every architecture. */
	fd = checked(openat(folder, "exits", O_RDONLY | O_CLOEXEC), "exits in debugfs");
	checked((int)read(fd, text, sizeof(text) - 1), "exits in debugfs");
	close(fd);
	return strtoll(text, NULL, 10);
}
