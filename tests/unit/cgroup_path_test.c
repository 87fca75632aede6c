// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/base/cgroup_path.h"

/* The path, or why there is none. */
static const char *parsed(const char *given, bool is_split)
{
	static char path[64];

	return cgroup_path_parse(path, sizeof(path), given, is_split) ?: path;
}

static void path_is_taken_in_either_form(void **state)
{
	static const struct {
		const char *given, *unified, *split;
	} cases[] = {
		{ "/", "/", "/" },
		{ "/a/b", "/a/b", "/a/b" },
		{ "//a/./.b//./", "/a/.b", "/a/.b" },
		{ "/sys/fs/cgroup", "/", "/" },
		{ "/sys/fs/cgroup/cpu/", "/cpu", "/" },
		{ "/sys/fs//cgroup/cpu,cpuacct/a", "/cpu,cpuacct/a", "/a" },
		{ "/sys/fs/cgroup/unified/a/b", "/unified/a/b", "/a/b" },
		{ "/sys/fs/cgroups/a", "/sys/fs/cgroups/a", "/sys/fs/cgroups/a" },
		{ "/../../a..", "/../../a..", "/../../a.." },
		{ "/a\\x2db\t", "/a\\x2db\\x09", "/a\\x2db\\x09" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_string_equal(parsed(cases[i].given, false), cases[i].unified);
		assert_string_equal(parsed(cases[i].given, true), cases[i].split);
	}
}

static void part_of_a_libvirt_domain_stands_for_the_domain(void **state)
{
	assert_string_equal(parsed("/m/machine-qemu\\x2d1\\x2da.scope/libvirt/emulator", false),
			    "/m/machine-qemu\\x2d1\\x2da.scope");
	assert_string_equal(parsed("/machine/qemu-1-a.libvirt-qemu/vcpu0", false),
			    "/machine/qemu-1-a.libvirt-qemu");
	assert_string_equal(parsed("/vms/emulator", false), "/vms/emulator");
}

static void impossible_path_is_refused_with_the_cause(void **state)
{
	char overlong[8192] = "/";

	memset(overlong + 1, 'a', sizeof(overlong) - 2);
	assert_string_equal(parsed(overlong, false), "is too long");
	assert_string_equal(parsed("", false), "does not start with '/'");
	assert_string_equal(parsed("0::/a", false), "does not start with '/'");
	assert_string_equal(parsed("/a/../b", false), "has '..' in it");
	assert_string_equal(parsed("/../a/..", false), "has '..' in it");
}

static void within_goes_by_whole_components(void **state)
{
	assert_true(cgroup_path_is_within("/a", "/a"));
	assert_true(cgroup_path_is_within("/a/b", "/a"));
	assert_true(cgroup_path_is_within("/a\n/b\n", "/a"));
	assert_true(cgroup_path_is_within("/a", "/"));
	assert_true(cgroup_path_is_within("/", "/"));
	assert_false(cgroup_path_is_within("/ab", "/a"));
	assert_false(cgroup_path_is_within("/a", "/a/b"));
	assert_false(cgroup_path_is_within("/", "/a"));
}

static void path_outside_our_namespace_is_not_below_its_root(void **state)
{
	assert_false(cgroup_path_is_within("/../a", "/"));
	assert_false(cgroup_path_is_within("/../../a", "/.."));
	assert_true(cgroup_path_is_within("/../a/b", "/../a"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(path_is_taken_in_either_form),
		cmocka_unit_test(part_of_a_libvirt_domain_stands_for_the_domain),
		cmocka_unit_test(impossible_path_is_refused_with_the_cause),
		cmocka_unit_test(within_goes_by_whole_components),
		cmocka_unit_test(path_outside_our_namespace_is_not_below_its_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
