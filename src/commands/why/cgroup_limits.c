// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/why/cgroup_limits.h"

#include <limits.h>
#include <stdio.h>

#include "src/base/file.h"
#include "src/base/number.h"
#include "src/base/text.h"

/* Version 1 shows a missing limit on memory as the greatest multiple of a page. */
#define NO_MEMORY_LIMIT (UINT64_C(1) << 62)

struct cgroup {
	char root[PATH_MAX / 2];
	char path[PATH_MAX / 2];
	bool is_v1;
};

/* Each line of @cgroups is "ID:CONTROLLERS:PATH". Version 2 names no controllers. */
static struct cgroup cgroup_of(const char *mount, const char *cgroups, const char *controller)
{
	struct cgroup cgroup = {};

	for (const char *line = cgroups; *line && !cgroup.is_v1;
	     line += strcspn(line, "\n"), line += !!*line) {
		const char *names = strchr(line, ':');
		const char *path = names ? strchr(names + 1, ':') : NULL;

		if (!path)
			break;
		for (const char *name = names + 1; name < path; name += strcspn(name, ",:") + 1)
			cgroup.is_v1 |= strcspn(name, ",:") == strlen(controller) &&
					after_prefix(name, controller);
		if (!cgroup.is_v1 && path != names + 1)
			continue;
		snprintf(cgroup.root, sizeof(cgroup.root), "%s/%s", mount,
			 cgroup.is_v1 ? controller : "");
		snprintf(cgroup.path, sizeof(cgroup.path), "%.*s", (int)strcspn(path + 1, "\n"),
			 path + 1);
	}
	return cgroup;
}

/* Moves to the parent. Returns false if that is the root, which has no limits. */
static bool cgroup_go_up(struct cgroup *cgroup)
{
	char *slash = strrchr(cgroup->path, '/');

	if (slash)
		*slash = '\0';
	return slash && *cgroup->path;
}

struct cgroup_value {
	char text[64];
};

/* The first line of a cgroup's file, or "". */
static struct cgroup_value value_of(const struct cgroup *cgroup, const char *file)
{
	struct cgroup_value value;

	file_read(value.text, sizeof(value.text), "%s%s/%s", cgroup->root, cgroup->path, file);
	value.text[strcspn(value.text, "\n")] = '\0';
	return value;
}

/* The path gives way if there is no room for it all. */
static void describe(char text[VM_LABEL_SIZE], const struct cgroup *cgroup, const char *file,
		     const char *value)
{
	enum { ROOM_FOR_LIMIT = 192 };
	size_t used;

	printable_copy(text, VM_LABEL_SIZE - ROOM_FOR_LIMIT, cgroup->path);
	used = strlen(text);
	used += (size_t)snprintf(text + used, VM_LABEL_SIZE - used, " has %s ", file);
	printable_copy(text + used, VM_LABEL_SIZE - used, value);
}

static void add_if_limited(struct quotas *quotas, const struct cgroup *cgroup)
{
	const char *file = cgroup->is_v1 ? "cpu.cfs_quota_us" : "cpu.max";
	const struct cgroup_value limit = value_of(cgroup, file);
	struct quota *quota = &quotas->items[quotas->nr_items];
	char text[1024];

	if (quotas->nr_items == MAX_QUOTAS || strtoll(limit.text, NULL, 10) <= 0)
		return;
	snprintf(text, sizeof(text), "%s%s%s", limit.text, cgroup->is_v1 ? " of " : "",
		 cgroup->is_v1 ? value_of(cgroup, "cpu.cfs_period_us").text : "");
	describe(quota->text, cgroup, file, text);
	for (const struct quota *known = quotas->items; known < quota; known++)
		if (!strcmp(known->text, quota->text))
			return;
	file_read(text, sizeof(text), "%s%s/cpu.stat", cgroup->root, cgroup->path);
	quota->nr_periods = number_after(text, "nr_periods ");
	quota->nr_throttled = number_after(text, "nr_throttled ");
	quotas->nr_items++;
}

void quotas_add(struct quotas *quotas, const char *mount, const char *cgroups)
{
	struct cgroup cgroup = cgroup_of(mount, cgroups, "cpu");

	for (bool has_more = *cgroup.path; has_more; has_more = cgroup_go_up(&cgroup))
		add_if_limited(quotas, &cgroup);
}

void memory_limit_read(char text[VM_LABEL_SIZE], const char *mount, const char *cgroups)
{
	static const char *const files[] = { "memory.high", "memory.max", "memory.limit_in_bytes" };
	struct cgroup cgroup = cgroup_of(mount, cgroups, "memory");
	uint64_t lowest = NO_MEMORY_LIMIT;

	*text = '\0';
	for (bool has_more = *cgroup.path; has_more; has_more = cgroup_go_up(&cgroup)) {
		for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
			const struct cgroup_value limit = value_of(&cgroup, files[i]);
			uint64_t bytes;

			if (number_parse(limit.text, &bytes) && bytes < lowest) {
				lowest = bytes;
				describe(text, &cgroup, files[i], limit.text);
			}
		}
	}
}

void quotas_find_tightest(const struct quotas *now, const struct quotas *before,
			  struct vm_facts *facts)
{
	for (size_t i = 0; i < now->nr_items; i++) {
		struct quota quota = now->items[i];

		for (const struct quota *old = before->items;
		     old < before->items + before->nr_items; old++) {
			if (!strcmp(old->text, quota.text) &&
			    old->nr_throttled <= quota.nr_throttled &&
			    old->nr_periods <= quota.nr_periods) {
				quota.nr_periods -= old->nr_periods;
				quota.nr_throttled -= old->nr_throttled;
			}
		}
		if (i && quota.nr_throttled <= facts->numbers[FACT_THROTTLED_PERIODS])
			continue;
		memcpy(facts->texts[FACT_QUOTA], quota.text, sizeof(quota.text));
		facts->numbers[FACT_PERIODS] = quota.nr_periods;
		facts->numbers[FACT_THROTTLED_PERIODS] = quota.nr_throttled;
	}
}
