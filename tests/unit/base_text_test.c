// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <jansson.h>
#include <locale.h>

#include "src/base/text.h"

enum { MAX_BYTES = 24, ROOMY = 4 * MAX_BYTES + 1 };

static void assert_cut(size_t size, const char *from, const char *expected)
{
	/* On the heap and no larger, so that the sanitizer sees one byte too many. */
	char *to = malloc(size);

	assert_non_null(to);
	printable_copy(to, size, from);
	assert_string_equal(to, expected);
	free(to);
}

static void assert_copy(const char *from, const char *expected)
{
	assert_cut(ROOMY, from, expected);
}

static void text_in_any_script_is_unchanged(void **state)
{
	assert_copy("", "");
	assert_copy(" web-1 \"a\",~", " web-1 \"a\",~");
	assert_copy("żółw 仮想 🐢", "żółw 仮想 🐢");
	assert_copy("\xc2\xa0\xf4\x8f\xbf\xbf", "\xc2\xa0\xf4\x8f\xbf\xbf");
}

static void control_codes_are_spelled_out(void **state)
{
	assert_copy("a\nb\x1b[2J\x1f\x7f", "a\\x0ab\\x1b[2J\\x1f\\x7f");
	assert_copy("\xc2\x9b", "\\xc2\\x9b");
}

static void line_separators_and_direction_marks_are_spelled_out(void **state)
{
	assert_copy("\xe2\x80\xa8", "\\xe2\\x80\\xa8");
	assert_copy("\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac");
	assert_copy("\xe2\x81\xa6\xe2\x81\xa9", "\\xe2\\x81\\xa6\\xe2\\x81\\xa9");
}

static void malformed_utf8_is_spelled_out_and_what_follows_is_kept(void **state)
{
	assert_copy("\x80z\xffz", "\\x80z\\xffz");
	assert_copy("\xe4\xbbż\xe4", "\\xe4\\xbbż\\xe4");
	/* Overlong, a surrogate, and beyond Unicode. */
	assert_copy("\xc0\xaf\xe0\x9f\xbf", "\\xc0\\xaf\\xe0\\x9f\\xbf");
	assert_copy("\xed\xa0\x80", "\\xed\\xa0\\x80");
	assert_copy("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
}

static void cut_never_splits_a_character_or_an_escape(void **state)
{
	assert_cut(1, "a", "");
	assert_cut(4, "abcd", "abc");
	assert_cut(4, "a仮b", "a");
	assert_cut(5, "a仮b", "a仮");
	assert_cut(5, "a\nb", "a");
	assert_cut(6, "a\nb", "a\\x0a");
}

/* Half are continuation bytes, or few characters would get past their first. */
static void fill_with_random_bytes(char bytes[MAX_BYTES + 1])
{
	for (size_t i = 0; i < MAX_BYTES; i++)
		bytes[i] = (char)(random_next() & 1 ? random_between(0x80, 0xbf) :
						      random_between(1, 0xff));
	bytes[MAX_BYTES] = '\0';
}

static void any_bytes_at_any_size_become_valid_utf8_with_no_control_code(void **state)
{
	random_seed(14);
	for (int round = 0; round < 20000; round++) {
		const size_t size = random_between(1, ROOMY);
		char bytes[MAX_BYTES + 1];
		char text[ROOMY];
		json_t *string;

		fill_with_random_bytes(bytes);
		printable_copy(text, size, bytes);
		assert_true(strlen(text) < size);
		string = json_string(text);
		assert_non_null(string);
		json_decref(string);
		for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++)
			assert_false(*byte < 0x20 || *byte == 0x7f ||
				     (*byte == 0xc2 && byte[1] < 0xa0));
	}
}

/* So a name that is copied from a report into --vm selects its VM. */
static void printable_text_is_its_own_copy(void **state)
{
	random_seed(15);
	for (int round = 0; round < 5000; round++) {
		char bytes[MAX_BYTES + 1];
		char text[ROOMY];

		fill_with_random_bytes(bytes);
		printable_copy(text, sizeof(text), bytes);
		assert_true(strlen(text) >= MAX_BYTES);
		assert_copy(text, text);
	}
}

static void width_is_in_cells_of_the_terminal(void **state)
{
	const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

	if (!utf8) {
		print_message("# this system lacks the locale C.UTF-8\n");
		skip();
	}
	freelocale(utf8);
	assert_int_equal(text_width("web-\uc11c\ubc84"), 8);
	assert_int_equal(text_width("e\u0301"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_in_any_script_is_unchanged),
		cmocka_unit_test(control_codes_are_spelled_out),
		cmocka_unit_test(line_separators_and_direction_marks_are_spelled_out),
		cmocka_unit_test(malformed_utf8_is_spelled_out_and_what_follows_is_kept),
		cmocka_unit_test(cut_never_splits_a_character_or_an_escape),
		cmocka_unit_test(any_bytes_at_any_size_become_valid_utf8_with_no_control_code),
		cmocka_unit_test(printable_text_is_its_own_copy),
		cmocka_unit_test(width_is_in_cells_of_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
