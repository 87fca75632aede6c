// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/host/vm_name.h"

/* Each "|" in @arguments stands for a NUL. Without one at the end, the line is truncated. */
static const char *name_of(const char *arguments)
{
	static char name[VM_NAME_SIZE];
	const size_t length = strlen(arguments);
	char *cmdline = strdup(arguments);

	assert_non_null(cmdline);
	for (size_t i = 0; i < length; i++)
		if (cmdline[i] == '|')
			cmdline[i] = '\0';
	vm_name_from_cmdline(name, cmdline, length, "comm");
	free(cmdline);
	return name;
}

static void qemu_name_is_found_with_one_dash_or_two(void **state)
{
	assert_string_equal(name_of("qemu|-m|1G|-name|my web|-smp|2|"), "my web");
	assert_string_equal(name_of("qemu|--name|web|"), "web");
}

static void libvirt_name_is_the_guest_key_wherever_it_stands(void **state)
{
	assert_string_equal(name_of("qemu|-name|guest=web-1,debug-threads=on|-S|"), "web-1");
	assert_string_equal(name_of("qemu|-name|process=p,guest=a=b|"), "a=b");
}

static void proxmox_name_is_the_first_item_and_not_its_id(void **state)
{
	assert_string_equal(name_of("/usr/bin/kvm|-id|100|-name|mail,debug-threads=on|"), "mail");
}

static void firecracker_id_is_taken_whole(void **state)
{
	assert_string_equal(name_of("firecracker|--id|fc-7|--api-sock|api|"), "fc-7");
	assert_string_equal(name_of("firecracker|--id=a,b|"), "a,b");
}

static void name_wins_over_id_in_either_order(void **state)
{
	assert_string_equal(name_of("vmm|--id|7|--name=web|"), "web");
	assert_string_equal(name_of("vmm|--name=web|--id|7|"), "web");
}

static void doubled_comma_is_a_comma(void **state)
{
	assert_string_equal(name_of("qemu|-name|a,,b|"), "a,b");
	assert_string_equal(name_of("qemu|-name|guest=a,,,debug-threads=on|"), "a,");
	assert_string_equal(name_of("qemu|-name|web,process=p,,guest=no|"), "web");
}

static void last_name_counts_as_in_qemu(void **state)
{
	assert_string_equal(name_of("qemu|-name|old|-name|new|"), "new");
	assert_string_equal(name_of("qemu|-name|old,guest=new|"), "new");
	assert_string_equal(name_of("qemu|-name|web|-name|debug-threads=on|"), "web");
}

static void program_name_stands_in_for_a_missing_or_empty_one(void **state)
{
	assert_string_equal(name_of(""), "comm");
	assert_string_equal(name_of("qemu|-name||-S|"), "comm");
	assert_string_equal(name_of("qemu|-name|guest=,process=p|"), "comm");
	assert_string_equal(name_of("vmm|--namespace|a|--idle=b|-names|c|"), "comm");
}

static void line_truncated_anywhere_gives_what_there_is_of_the_name(void **state)
{
	const char whole[] = "qemu|-name|web-1,debug-threads=on|";
	const size_t start = strlen("qemu|-name|");

	for (size_t length = 0; length < sizeof(whole); length++) {
		char cut[sizeof(whole)] = "";
		char expected[8] = "comm";

		memcpy(cut, whole, length);
		if (length > start)
			snprintf(expected, sizeof(expected), "%.*s", (int)(length - start),
				 "web-1");
		assert_string_equal(name_of(cut), expected);
	}
}

static void name_from_any_source_is_made_printable(void **state)
{
	char name[VM_NAME_SIZE];

	assert_string_equal(name_of("qemu|-name|a\nb|"), "a\\x0ab");
	assert_string_equal(name_of("firecracker|--id|\xff|"), "\\xff");
	vm_name_from_cmdline(name, "", 0, "\x1b[m");
	assert_string_equal(name, "\\x1b[m");
}

static void overlong_name_is_cut_between_characters(void **state)
{
	char arguments[2 * VM_NAME_SIZE];
	char kept[VM_NAME_SIZE - 1] = "";

	/* There is room for one more byte, and the next character has two. */
	memset(kept, 'x', sizeof(kept) - 1);
	snprintf(arguments, sizeof(arguments), "qemu|-name|%sżółw|", kept);
	assert_string_equal(name_of(arguments), kept);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qemu_name_is_found_with_one_dash_or_two),
		cmocka_unit_test(libvirt_name_is_the_guest_key_wherever_it_stands),
		cmocka_unit_test(proxmox_name_is_the_first_item_and_not_its_id),
		cmocka_unit_test(firecracker_id_is_taken_whole),
		cmocka_unit_test(name_wins_over_id_in_either_order),
		cmocka_unit_test(doubled_comma_is_a_comma),
		cmocka_unit_test(last_name_counts_as_in_qemu),
		cmocka_unit_test(program_name_stands_in_for_a_missing_or_empty_one),
		cmocka_unit_test(line_truncated_anywhere_gives_what_there_is_of_the_name),
		cmocka_unit_test(name_from_any_source_is_made_printable),
		cmocka_unit_test(overlong_name_is_cut_between_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
