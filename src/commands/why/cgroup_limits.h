/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the limits on CPU time and memory that a thread's cgroups have, in version 1 and 2. */
#pragma once

#include <string.h>

#include "src/model/vm_facts.h"

enum { MAX_QUOTAS = 16 };

struct quota {
	char text[VM_LABEL_SIZE]; /* as FACT_QUOTA */
	uint64_t nr_periods;
	uint64_t nr_throttled;
};

/* Zeroed, it is empty. */
struct quotas {
	struct quota items[MAX_QUOTAS];
	size_t nr_items;
};

/* @cgroups is the text of /proc/PID/cgroup. @mount is CGROUP_MOUNT, but for a test. */
void quotas_add(struct quotas *quotas, const char *mount, const char *cgroups);
void memory_limit_read(char text[VM_LABEL_SIZE], const char *mount, const char *cgroups);

/* Sets the facts of the quota that was throttled most often since @before. */
void quotas_find_tightest(const struct quotas *now, const struct quotas *before,
			  struct vm_facts *facts);

/* The number that follows @label in the text of a file such as cpu.stat, or 0. */
static inline uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}
