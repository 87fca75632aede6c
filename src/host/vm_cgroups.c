// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Finds a VM's cgroups. The one that matters is that of its vCPU threads, but /proc cannot reliably
 * tell which threads those are: a thread's system call needs ptrace access, and its guest time
 * stays 0 until a tick lands in the guest. So read every thread's cgroup, and assume that a thread
 * which a manager moved out of the main thread's cgroup is a vCPU.
 */
#include "src/host/vm_names.h"

#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/cgroup_path.h"
#include "src/base/file.h"
#include "src/base/text.h"

/* With cgroup v1, /proc/PID/cgroup has a line for each of some 14 hierarchies. */
enum { MAX_CGROUP_FILE = 16 * 1024 };

/* The best path so far. */
struct choice {
	char path[VM_LABEL_SIZE];
	int rank;
};

static void choose(struct choice *choice, const char *path, int rank)
{
	snprintf(choice->path, sizeof(choice->path), "%s", path);
	choice->rank = MAX(choice->rank, rank);
}

/* Appends @path to names->cgroups, unless it or a descendant is already there. */
static void add_cgroup(struct vm_names *names, const char *path)
{
	char *line = names->cgroups;

	for (; *line; line += strcspn(line, "\n") + 1)
		if (cgroup_path_is_within(line, path))
			return;
	if (strlen(path) + sizeof("\n") <= (size_t)(names->cgroups + VM_CGROUPS_SIZE - line))
		stpcpy(stpcpy(line, path), "\n");
}

/* Prefer v1's cpu hierarchy, which managers set first, then v2 or systemd's, then any other. */
static int hierarchy_rank(char *controllers)
{
	if (!*controllers || !strcmp(controllers, "name=systemd"))
		return 2;
	for (const char *name; (name = strsep(&controllers, ","));)
		if (!strcmp(name, "cpu"))
			return 3;
	return 1;
}

/* A line is "ID:CONTROLLERS:PATH". A descendant beats its ancestor, whatever their ranks. */
static void take_line(struct vm_names *names, struct choice *best, char *line)
{
	char path[VM_LABEL_SIZE];
	char *controllers;
	int rank;

	strsep(&line, ":");
	controllers = strsep(&line, ":");
	if (!line || *line != '/' || !line[1])
		return;
	printable_copy(path, sizeof(path), line);
	cgroup_path_cut_to_domain(path);
	add_cgroup(names, path);

	rank = hierarchy_rank(controllers);
	if (cgroup_path_is_within(path, best->path) ||
	    (rank > best->rank && !cgroup_path_is_within(best->path, path)))
		choose(best, path, rank);
}

/* A thread's best cgroup. The root has rank 0, and the path is empty if the thread is gone. */
static struct choice read_thread(struct vm_names *names, const char *folder, const char *thread)
{
	static char text[MAX_CGROUP_FILE];
	struct choice best = { .path = "/" };
	char *rest = text;

	if (file_read(text, sizeof(text), "%s/task/%s/cgroup", folder, thread) <= 0)
		return (struct choice){};
	for (char *line; line = strsep(&rest, "\n"), rest;)
		take_line(names, &best, line);
	return best;
}

/* Prefer a pod's cgroup, and then one that differs from the main thread's. */
static int thread_rank(const char *path, const char *leaders_path)
{
	return 2 * (*pod_uid_find(path).text != '\0') + (strcmp(path, leaders_path) != 0);
}

static struct choice read_threads(struct vm_names *names, const char *folder)
{
	const struct choice leader = read_thread(names, folder, "..");
	struct choice best = {};
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *threads;

	choose(&best, leader.path, thread_rank(leader.path, leader.path));
	snprintf(path, sizeof(path), "%s/task", folder);
	threads = opendir(path);
	if (!threads)
		return best;
	while ((entry = readdir(threads))) {
		struct choice thread;
		int rank;

		if (entry->d_name[0] == '.')
			continue;
		thread = read_thread(names, folder, entry->d_name);
		rank = thread_rank(thread.path, leader.path);
		/* An exiting thread appears in the root of each v1 hierarchy, so ranks lower. */
		if (thread.rank >= MAX(leader.rank, 1) && rank > best.rank)
			choose(&best, thread.path, rank);
	}
	closedir(threads);
	return best;
}

/*
 * Kata boots a VM in its overhead cgroup, and moves the vCPU threads to the pod's cgroup long after
 * we have named the VM. The pod's cgroup already exists, so find it by the sandbox's id.
 */
static void predict_kata_cgroup(struct vm_names *names, struct choice *best)
{
	const struct identifier sandbox = sandbox_id_find(best->path);
	char pattern[256];
	glob_t found;

	if (!*sandbox.text ||
	    (!strstr(best->path, "/kata_overhead/") && !strstr(best->path, "/kata-overhead.")))
		return;
	snprintf(pattern, sizeof(pattern), CGROUP_MOUNT "{,/cpu}/kubepods{,*/*/,*/*/*/}*%s*",
		 sandbox.text);
	if (!glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &found)) {
		printable_copy(best->path, sizeof(best->path),
			       strstr(found.gl_pathv[0], "/kubepods"));
		add_cgroup(names, best->path);
	}
	globfree(&found);
}

void vm_cgroups_read(struct vm_names *names, const char *folder)
{
	struct choice best = read_threads(names, folder);

	predict_kata_cgroup(names, &best);
	printable_copy(names->labels[VM_CGROUP], VM_LABEL_SIZE, best.path);
	printable_copy(names->labels[VM_POD_UID], VM_LABEL_SIZE, pod_uid_find(best.path).text);
}
