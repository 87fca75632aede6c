// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Fitting tables, names and lines to a terminal's width. */
#include "tests/unit/support.h"

#include "src/base/text.h"
#include "src/output/terminal.h"
#include "src/output/text_table.h"

static const char *table_at(int width)
{
	static char text[1024];
	FILE *stream = fmemopen(text, sizeof(text), "w");
	struct text_table table = {};

	text_table_add_column(&table, (struct text_column){ "Name", NEED_ALWAYS, true, 0 });
	text_table_add_column(&table, (struct text_column){ "Low", NEED_LOW, false, 0 });
	text_table_add_column(&table, (struct text_column){ "Asked", NEED_ASKED_FOR, false, 0 });
	text_table_add_column(&table, (struct text_column){ "N", NEED_ALWAYS, false, 0 });
	text_table_add_cell(&table, "%s", "a_long_function_name:cpuid");
	for (int cell = 1; cell <= 3; cell++)
		text_table_add_cell(&table, "%d0", cell);
	assert_int_equal(text_table_finish(&table, stream, width), 0);
	fclose(stream);
	return text;
}

static void table_gives_up_gaps_then_long_names_then_columns(void **state)
{
	assert_string_equal(table_at(42), "Name                        Low  Asked   N\n"
					  "a_long_function_name:cpuid   10     20  30\n");
	assert_string_equal(table_at(39), "Name                       Low Asked  N\n"
					  "a_long_function_name:cpuid  10    20 30\n");
	assert_string_equal(table_at(33), "Name                 Low Asked  N\n"
					  "a_long_fu..ame:cpuid  10    20 30\n");
	assert_string_equal(table_at(29), "Name                 Asked  N\n"
					  "a_long_fu..ame:cpuid    20 30\n");
	assert_non_null(strstr(table_at(28), " 30\nNo room for Asked; "));
}

static void shortened_name_fits_and_keeps_whole_characters(void **state)
{
	static const char *const characters[] = { "a", "\u00e9", "\u65e5", "\U0001f600",
						  "e\u0301" };

	random_seed(3);
	for (int round = 0; round < 2000; round++) {
		const int width = (int)random_between(2, 30);
		char name[200] = "";
		char whole[sizeof(name)];
		char printable[4 * sizeof(name)];

		for (uint64_t left = random_between(0, 30); left; left--)
			snprintf(strchr(name, '\0'), 5, "%s",
				 characters[random_between(0, ARRAY_SIZE(characters) - 1)]);
		memcpy(whole, name, sizeof(whole));
		text_shorten(name, width);
		printable_copy(printable, sizeof(printable), name);
		assert_string_equal(printable, name);
		if (text_width(whole) <= width)
			assert_string_equal(name, whole);
		else
			assert_in_range(text_width(name), width - 1, width);
	}
}

static void line_breaks_only_at_blanks_and_colours_take_no_room(void **state)
{
	char line[] = "\033[1mpid 4711,\033[m  1234.56us \u65e5\u672c over 5.00s";
	char text[128];
	FILE *stream = fmemopen(text, sizeof(text), "w");

	line_print_wrapped(stream, line, 20);
	fclose(stream);
	assert_string_equal(text,
			    "\033[1mpid 4711,\033[m  1234.56us\n    \u65e5\u672c over 5.00s\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(table_gives_up_gaps_then_long_names_then_columns),
		cmocka_unit_test(shortened_name_fits_and_keeps_whole_characters),
		cmocka_unit_test(line_breaks_only_at_blanks_and_colours_take_no_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
