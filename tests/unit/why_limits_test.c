// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which cgroup's limit "why" names, in made-up trees of either version. */
#include "tests/unit/support.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

#include "src/commands/why/cgroup_limits.h"

static char mount[32];

static int make_mount(void **state)
{
	snprintf(mount, sizeof(mount), "/tmp/cgroups-XXXXXX");
	return !mkdtemp(mount);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int remove_mount(void **state)
{
	return nftw(mount, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *file, const char *text)
{
	char path[PATH_MAX];
	FILE *stream;

	snprintf(path, sizeof(path), "%s/%s", mount, file);
	for (char *slash = path + strlen(mount); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	stream = fopen(path, "we");
	assert_non_null(stream);
	fputs(text, stream);
	fclose(stream);
}

static void the_quota_that_throttles_now_is_named_though_another_did_before(void **state)
{
	static const char cgroups[] = "0::/machine/web/vcpu0\n";
	struct quotas before = {};
	struct quotas now = {};
	struct vm_facts facts = {};

	put("machine/web/vcpu0/cpu.max", "max 100000\n");
	put("machine/web/cpu.max", "90000 100000\n");
	put("machine/web/cpu.stat", "usage_usec 1\nnr_periods 9000\nnr_throttled 8000\n");
	put("machine/cpu.max", "30000 100000\n");
	put("machine/cpu.stat", "nr_periods 100\nnr_throttled 1\n");
	quotas_add(&before, mount, cgroups);
	put("machine/cpu.stat", "nr_periods 150\nnr_throttled 50\n");
	quotas_add(&now, mount, cgroups);
	quotas_add(&now, mount, cgroups);
	assert_int_equal(now.nr_items, 2);
	quotas_find_tightest(&now, &before, &facts);
	assert_string_equal(facts.texts[FACT_QUOTA], "/machine has cpu.max 30000 100000");
	assert_int_equal(facts.numbers[FACT_PERIODS], 50);
	assert_int_equal(facts.numbers[FACT_THROTTLED_PERIODS], 49);
}

static void version_1_takes_each_controllers_own_hierarchy(void **state)
{
	static const char cgroups[] =
		"5:cpuset:/other\n4:cpuacct,cpu:/a:b/web\n3:memory:/m/web\n0::/unified\n";
	char memory[VM_LABEL_SIZE];
	struct quotas quotas = {};

	put("cpu/a:b/web/cpu.cfs_quota_us", "-1\n");
	put("cpu/a:b/cpu.cfs_quota_us", "5000\n");
	put("cpu/a:b/cpu.cfs_period_us", "10000\n");
	put("memory/m/web/memory.limit_in_bytes", "9223372036854771712\n");
	quotas_add(&quotas, mount, cgroups);
	assert_int_equal(quotas.nr_items, 1);
	assert_string_equal(quotas.items->text, "/a:b has cpu.cfs_quota_us 5000 of 10000");
	memory_limit_read(memory, mount, cgroups);
	assert_string_equal(memory, "");
}

static void the_lowest_limit_on_memory_is_named(void **state)
{
	char memory[VM_LABEL_SIZE];

	put("machine/web/memory.high", "max\n");
	put("machine/web/memory.max", "8192\n");
	put("machine/memory.high", "4096\n");
	memory_limit_read(memory, mount, "0::/machine/web\n");
	assert_string_equal(memory, "/machine has memory.high 4096");
	memory_limit_read(memory, mount, "0::/\n");
	assert_string_equal(memory, "");
}

#define tree_test(test) cmocka_unit_test_setup_teardown(test, make_mount, remove_mount)

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_quota_that_throttles_now_is_named_though_another_did_before),
		tree_test(version_1_takes_each_controllers_own_hierarchy),
		tree_test(the_lowest_limit_on_memory_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
