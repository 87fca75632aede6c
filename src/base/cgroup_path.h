/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Paths of cgroups, in the form of /proc/PID/cgroup: from the root of their hierarchy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CGROUP_MOUNT "/sys/fs/cgroup"

/* Whether CGROUP_MOUNT has a folder for each hierarchy, as it does unless there is only v2. */
bool cgroup_mount_is_split(void);

/*
 * Takes that form or a folder under CGROUP_MOUNT. Returns NULL, or why @given cannot be a cgroup.
 * The result is printable.
 */
const char *cgroup_path_parse(char *path, size_t size, const char *given, bool is_split);

/* Where in @text a cgroup is named as libvirt names a domain's, or NULL. */
const char *cgroup_path_find_domain(const char *text);

/* Below a domain's cgroup, libvirt has one for each vCPU. To us they are all the domain's. */
void cgroup_path_cut_to_domain(char *path);

/* Whether @path, which a newline may end, is @ancestor or below it. */
bool cgroup_path_is_within(const char *path, const char *ancestor);

/* Whether it is a folder of no hierarchy under CGROUP_MOUNT. */
bool cgroup_path_is_absent(const char *path);
