// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/counters.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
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

static const struct counts unknown_counts = { UNKNOWN_COUNT, UNKNOWN_COUNT, UNKNOWN_COUNT };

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

/* Returns the count that the statistic is a part of, if any. */
static int64_t *count_of(struct counts *counts, const char *name)
{
	if (!strcmp(name, platform.exits_counter))
		return &counts->exits;
	if (!strcmp(name, "halt_poll_success_ns") || !strcmp(name, "halt_poll_fail_ns"))
		return &counts->halt_poll_ns;
	return !strcmp(name, "halt_wait_ns") ? &counts->halt_wait_ns : NULL;
}

void count_add(int64_t *count, int64_t part)
{
	if (part != UNKNOWN_COUNT)
		*count = *count == UNKNOWN_COUNT ? part : *count + part;
}

static struct counts stats_read(int fd, const struct kvm_stats_header *header)
{
	const size_t size = sizeof(struct kvm_stats_desc) + header->name_size;
	struct kvm_stats_desc *stat = malloc(size);
	struct counts counts = unknown_counts;

	if (!stat)
		err(1, "malloc");
	for (size_t i = 0; i < header->num_desc; i++) {
		int64_t *count;
		int64_t part;

		must_read(fd, stat, size, header->desc_offset + i * size);
		count = count_of(&counts, stat->name);
		if (!count)
			continue;
		must_read(fd, &part, sizeof(part), header->data_offset + stat->offset);
		count_add(count, part);
	}
	free(stat);
	if (counts.exits == UNKNOWN_COUNT)
		errx(1, "KVM has no counter '%s'", platform.exits_counter);
	return counts;
}

struct counts vcpu_counts_read(int kvm, int vcpu)
{
	struct kvm_stats_header header;
	struct counts counts;
	int fd;

	if (!has_stats_fds(kvm))
		return unknown_counts;
	fd = must_ioctl(vcpu, KVM_GET_STATS_FD, 0);
	must_read(fd, &header, sizeof(header), 0);
	counts = stats_read(fd, &header);
	close(fd);
	return counts;
}

void statistics_print(const char *name, int vcpu_or_vm)
{
	const int fd = must_ioctl(vcpu_or_vm, KVM_GET_STATS_FD, 0);
	struct kvm_stats_header header;
	struct kvm_stats_desc *stat;
	size_t size;

	must_read(fd, &header, sizeof(header), 0);
	size = sizeof(*stat) + header.name_size;
	stat = malloc(size);
	if (!stat)
		err(1, "malloc");
	printf(",\"%s\":{", name);
	for (size_t i = 0; i < header.num_desc; i++) {
		uint64_t sum = 0;
		uint64_t part;

		must_read(fd, stat, size, header.desc_offset + i * size);
		for (size_t word = 0; word < stat->size; word++) {
			must_read(fd, &part, sizeof(part),
				  header.data_offset + stat->offset + word * sizeof(part));
			sum += part;
		}
		printf("%s\"%s\":{\"type\":%" PRIu32 ",\"value\":%" PRIu64 "}", i ? "," : "",
		       stat->name, stat->flags & KVM_STATS_TYPE_MASK, sum);
	}
	printf("}");
	free(stat);
	close(fd);
}

static int64_t debugfs_read(int folder, const char *name)
{
	const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	char text[32] = "";

	if (fd < 0 && errno == ENOENT)
		return UNKNOWN_COUNT;
	checked((int)read(checked(fd, name), text, sizeof(text) - 1), name);
	close(fd);
	return strtoll(text, NULL, 10);
}

struct counts vm_counts_read(int folder)
{
	struct counts counts = unknown_counts;

	if (folder < 0)
		return counts;
	/* Until 5.14 it has this name on every architecture. */
	counts.exits = debugfs_read(folder, "exits");
	count_add(&counts.halt_poll_ns, debugfs_read(folder, "halt_poll_success_ns"));
	count_add(&counts.halt_poll_ns, debugfs_read(folder, "halt_poll_fail_ns"));
	return counts;
}
