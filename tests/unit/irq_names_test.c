// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <sys/stat.h>
#include <unistd.h>

#include "src/host/irq_names.h"

/* Reads a folder of its own, whose only entry has these actions. */
static struct irq_names names_of(const char *entry, const char *actions)
{
	char folder[] = "/tmp/kvmstat-irq.XXXXXX";
	struct irq_names names;
	FILE *file;

	assert_non_null(mkdtemp(folder));
	assert_false(chdir(folder) || mkdir(entry, 0700) || chdir(entry));
	file = fopen("actions", "w");
	assert_non_null(file);
	fputs(actions, file);
	fclose(file);

	assert_int_equal(irq_names_read(&names, folder), 0);
	assert_false(unlink("actions") || chdir("..") || rmdir(entry) || chdir("/") ||
		     rmdir(folder));
	return names;
}

static void assert_described(const char *actions, const char *description)
{
	struct irq_names names = names_of("24", actions);

	assert_int_equal(names.nr_lines, 1);
	assert_int_equal(names.lines[0].first, 24);
	assert_int_equal(names.lines[0].count, 1);
	assert_string_equal(names.lines[0].name, description);
	irq_names_free(&names);
}

static void assert_left_out(const char *entry, const char *actions)
{
	struct irq_names names = names_of(entry, actions);

	assert_int_equal(names.nr_lines, 0);
	irq_names_free(&names);
}

static void line_is_described_by_one_word_for_all_its_handlers(void **state)
{
	assert_described("nvme0q1\n", "nvme0q1");
	assert_described("ehci_hcd:usb1,i801_smbus,eth0\n", "ehci_hcd:usb1+i801_smbus+eth0");
}

static void handlers_name_cannot_drive_the_terminal(void **state)
{
	assert_described("eth\033[2J\xff\n", "eth\\x1b[2J\\xff");
}

static void long_list_is_cut(void **state)
{
	char actions[4096] = "";
	char description[IRQ_HANDLERS_SIZE] = "";

	memset(actions, 'a', sizeof(actions) - 1);
	memset(description, 'a', sizeof(description) - 1);
	assert_described(actions, description);
}

static void what_is_no_line_with_a_handler_is_left_out(void **state)
{
	struct irq_names names;

	assert_left_out("24", "");
	assert_left_out("24", "\n");
	assert_left_out("24x", "eth0\n");
	assert_int_equal(irq_names_read(&names, "/nonexistent"), 0);
	assert_int_equal(names.nr_lines, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_is_described_by_one_word_for_all_its_handlers),
		cmocka_unit_test(handlers_name_cannot_drive_the_terminal),
		cmocka_unit_test(long_list_is_cut),
		cmocka_unit_test(what_is_no_line_with_a_handler_is_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
