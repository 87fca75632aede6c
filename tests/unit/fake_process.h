/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Names a process whose folder in /proc is made up. */
#pragma once

#include "tests/unit/support.h"

#include <limits.h>
#include <sys/stat.h>

#include "src/host/vm_names.h"

struct fake_process {
	const char *arguments; /* "|" stands for a NUL; with none at the end, they were cut short */
	const char *cgroup;    /* the file of the main thread */
	const char *thread_cgroups[2]; /* those of other threads */
	bool leads_session;
};

/* A NULL @text makes no file, as for a thread that has just ended. */
static inline void put_file(const char *folder, const char *name, const char *text)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	remove(path);
	if (!text)
		return;
	file = fopen(path, "w");
	assert_non_null(file);
	for (; *text; text++)
		fputc(*text == '|' ? '\0' : *text, file);
	assert_int_equal(fclose(file), 0);
}

static inline void put_files(const char *folder, const struct fake_process *fake)
{
	put_file(folder, "cmdline", fake->arguments);
	put_file(folder, "cgroup", fake->cgroup);
	put_file(folder, "task/1/cgroup", fake->cgroup);
	put_file(folder, "task/2/cgroup", fake->thread_cgroups[0]);
	put_file(folder, "task/3/cgroup", fake->thread_cgroups[1]);
}

/* Its program is called "comm". The result lasts until the next call. */
static inline const struct vm_names *names_of(const struct fake_process *fake)
{
	static const char *const below[] = { "task", "task/1", "task/2", "task/3" };
	static struct vm_names names;
	const struct process process = { .comm = "comm", .leads_session = fake->leads_session };
	char folder[] = P_tmpdir "/kvmstat-bpf-XXXXXX";
	char path[PATH_MAX];

	assert_non_null(mkdtemp(folder));
	for (size_t i = 0; i < ARRAY_SIZE(below); i++) {
		snprintf(path, sizeof(path), "%s/%s", folder, below[i]);
		assert_int_equal(mkdir(path, 0700), 0);
	}
	put_files(folder, fake);

	vm_names_read(&names, folder, &process);

	put_files(folder, &(struct fake_process){});
	for (size_t i = ARRAY_SIZE(below); i--;)
		put_file(folder, below[i], NULL);
	assert_int_equal(remove(folder), 0);
	return &names;
}
