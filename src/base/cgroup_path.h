/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Paths of cgroups, in the form of /proc/PID/cgroup: from the root of their hierarchy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CGROUP_MOUNT "/sys/fs/cgroup"

/* Whether CGROUP_MOUNT has a directory for each hierarchy, as with cgroup v1 or a hybrid setup. */
bool cgroup_mount_is_split(void);

/*
 * Converts @given, a cgroup path or a directory under CGROUP_MOUNT, to a printable cgroup path in
 * @path. Returns NULL, or a message that says why @given cannot be a cgroup.
 */
const char *cgroup_path_parse(char *path, size_t size, const char *given, bool is_split);

/* Finds the name of a libvirt domain's cgroup in @text. Returns NULL if there is none. */
const char *cgroup_path_find_domain(const char *text);

/* Truncates @path after a libvirt domain's cgroup, so that its per-vCPU cgroups count as one. */
void cgroup_path_cut_to_domain(char *path);

/* Whether @path, which a newline may end, is @ancestor or below it. */
bool cgroup_path_is_within(const char *path, const char *ancestor);

/* Whether no hierarchy under CGROUP_MOUNT has the cgroup @path. */
bool cgroup_path_is_absent(const char *path);
