// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <inttypes.h>

#include "src/decode/symbols/kallsyms.h"

static struct symbols symbols_of(const char *text)
{
	FILE *stream = fmemopen((char *)text, strlen(text), "r");
	struct symbols symbols = {};

	assert_non_null(stream);
	assert_int_equal(symbols_read(&symbols, stream, "text"), 0);
	fclose(stream);
	return symbols;
}

static const char *name_at(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, address);

	return symbol ? symbol->name : "none";
}

static void lines_come_in_any_order_and_with_any_ending(void **state)
{
	struct symbols symbols = symbols_of(
		"ffffffffc0000100 t kvm_vcpu_block\t[kvm]\r\n"
		"\r\n\n"
		"ffffffff81000200 W weak\r\nffffffff81000010 t .L0\nffffffff81000020 t $x\n"
		"ffffffff81000000 T _stext\nffffffff81000000 t first\n"
		"ffffffff81000000 T __alias\n"
		"FFFFFFFF81000100 t \033second");

	assert_string_equal(name_at(&symbols, 0xffffffff80ffffff), "none");
	assert_string_equal(name_at(&symbols, 0xffffffff810000ff), "first");
	assert_string_equal(name_at(&symbols, 0xffffffff81000100), "\\x1bsecond");
	assert_string_equal(name_at(&symbols, 0xffffffff81000200), "weak");
	assert_string_equal(name_at(&symbols, 0xffffffffc00000ff), "none");
	assert_string_equal(symbols_find(&symbols, 0xffffffffc0000123)->module, "kvm");
	assert_null(symbols_find(&symbols, 0xffffffff81000200)->module);
	symbols_free(&symbols);
}

static void only_functions_with_addresses_count(void **state)
{
	struct symbols symbols = symbols_of("0000000000000000 T hidden\n"
					    "1000 D data\n"
					    "     U undefined\n"
					    "1000 T\n"
					    "1000 TT long_type\n"
					    "-1000 T signed\n"
					    "10000000000001000 T too_long\n");

	assert_int_equal(symbols.nr_items, 0);
	assert_string_equal(name_at(&symbols, 0x1000), "none");
	symbols_free(&symbols);
}

static void search_agrees_with_a_scan(void **state)
{
	FILE *stream = capture_begin();
	uint64_t starts[200];
	struct symbols symbols;

	random_seed(6);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		starts[i] = random_between(10, 1000);
		fprintf(stream, "%016" PRIx64 " t f\n", starts[i]);
	}
	symbols = symbols_of(capture_end());
	for (uint64_t address = 0; address < 1010; address++) {
		const struct symbol *found = symbols_find(&symbols, address);
		uint64_t nearest = 0;

		for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
			if (starts[i] <= address && starts[i] > nearest)
				nearest = starts[i];
		assert_int_equal(found ? found->address : 0, nearest);
	}
	symbols_free(&symbols);
}

static void read_error_is_no_end_of_file(void **state)
{
	FILE *folder = fopen("/", "re");
	struct symbols symbols = {};

	assert_non_null(folder);
	capture_stderr_begin();
	assert_int_equal(symbols_read(&symbols, folder, "/"), -EIO);
	assert_non_null(strstr(capture_stderr_end(), "cannot read / (Is a directory)"));
	fclose(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_come_in_any_order_and_with_any_ending),
		cmocka_unit_test(only_functions_with_addresses_count),
		cmocka_unit_test(search_agrees_with_a_scan),
		cmocka_unit_test(read_error_is_no_end_of_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
