// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/cgroup_path.h"

#include <dirent.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "src/base/text.h"

bool cgroup_mount_is_split(void)
{
	struct statfs mount;

	return !statfs(CGROUP_MOUNT, &mount) && mount.f_type == TMPFS_MAGIC;
}

/* Returns the rest of @path if it starts with the whole components of @folder, or else NULL. */
static const char *after_folder(const char *path, const char *folder)
{
	const char *rest = after_prefix(path, folder);

	return rest && (*rest == '/' || *rest == '\n' || !*rest) ? rest : NULL;
}

/* Drops "/." and spare slashes, so the root comes out empty. */
static void normalize(char *to, const char *from)
{
	for (; *from; from++) {
		if (after_folder(from, "/."))
			from++;
		else if (!after_folder(from, "/"))
			*to++ = *from;
	}
	*to = '\0';
}

/* ".." is valid only at the start, where it leads out of our cgroup namespace. */
static bool has_inner_dotdot(const char *path)
{
	while (after_folder(path, "/.."))
		path += strlen("/..");
	for (; *path; path++)
		if (after_folder(path, "/.."))
			return true;
	return false;
}

const char *cgroup_path_find_domain(const char *text)
{
	const char *scope = strstr(text, "/machine-qemu\\x2d") ?: strstr(text, "/machine-ch\\x2d");

	return scope ?: strstr(text, ".libvirt-qemu");
}

void cgroup_path_cut_to_domain(char *path)
{
	const char *domain = cgroup_path_find_domain(path);

	if (domain)
		path[strchrnul(domain + 1, '/') - path] = '\0';
}

const char *cgroup_path_parse(char *path, size_t size, const char *given, bool is_split)
{
	char printable[PATH_MAX];
	char normalized[PATH_MAX] = "";
	const char *rest;

	if (*given != '/')
		return "does not start with '/'";
	printable_copy(printable, sizeof(printable), given);
	normalize(normalized, printable);
	cgroup_path_cut_to_domain(normalized);

	rest = after_folder(normalized, CGROUP_MOUNT);
	if (rest && *rest && is_split)
		rest = strchrnul(rest + 1, '/');
	rest = rest ?: normalized;
	if (has_inner_dotdot(rest))
		return "has '..' in it";
	return (size_t)snprintf(path, size, "%s", *rest ? rest : "/") < size ? NULL : "is too long";
}

bool cgroup_path_is_within(const char *path, const char *ancestor)
{
	const char *rest = after_folder(path, strcmp(ancestor, "/") ? ancestor : "");

	return rest && !after_folder(rest, "/..");
}

static bool is_folder(const char *hierarchy, const char *path)
{
	char whole[PATH_MAX];
	struct stat status;

	snprintf(whole, sizeof(whole), CGROUP_MOUNT "/%s%s", hierarchy, path);
	return !stat(whole, &status) && S_ISDIR(status.st_mode);
}

bool cgroup_path_is_absent(const char *path)
{
	DIR *hierarchies = cgroup_mount_is_split() ? opendir(CGROUP_MOUNT) : NULL;
	const struct dirent *entry;
	bool is_found = false;

	if (!hierarchies)
		return !is_folder(".", path);
	while (!is_found && (entry = readdir(hierarchies)))
		is_found = entry->d_name[0] != '.' && is_folder(entry->d_name, path);
	closedir(hierarchies);
	return !is_found;
}
