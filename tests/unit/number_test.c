// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <inttypes.h>

#include "src/base/number.h"

typedef bool parser(const char *text, uint64_t *value);

static uint64_t parsed(parser *parse, const char *text)
{
	uint64_t value;

	assert_true(parse(text, &value));
	return value;
}

static void check_refused(parser *parse, const char *const *texts)
{
	uint64_t value;

	/* As strings, so that a failure names the text. */
	for (; *texts; texts++)
		assert_string_equal(parse(*texts, &value) ? *texts : "refused", "refused");
}

#define assert_refused(parse, ...) check_refused(parse, (const char *const[]){ __VA_ARGS__, NULL })

static void number_is_decimal_up_to_64_bits(void **state)
{
	assert_int_equal(parsed(number_parse, "0"), 0);
	assert_int_equal(parsed(number_parse, "010"), 10);
	assert_refused(number_parse, "18446744073709551616");
	assert_int_equal(parsed(number_parse, "18446744073709551615"), UINT64_MAX);
}

static void number_has_no_sign_no_blank_and_nothing_left_over(void **state)
{
	assert_refused(number_parse, "", "-1", "+1", " 1", "1 ", "1\n", "1x", "1.0", "1e3", "0x10");
}

static void hexadecimal_needs_its_prefix_once(void **state)
{
	assert_int_equal(parsed(number_parse_c, "0XaF"), 175);
	assert_int_equal(parsed(number_parse_c, "010"), 10);
	assert_refused(number_parse_c, "0x", "af", "0x0x1", "0x-1", "0x 1", "0xg",
		       "0x10000000000000000");
}

static void any_number_comes_back_from_printf(void **state)
{
	random_seed(11);
	for (int i = 0; i < 2000; i++) {
		const uint64_t number = random_next() >> i % 64;
		char text[32];

		snprintf(text, sizeof(text), "%" PRIu64, number);
		assert_int_equal(parsed(number_parse, text), number);
		snprintf(text, sizeof(text), "0x%" PRIx64, number);
		assert_int_equal(parsed(number_parse_c, text), number);
	}
}

static void duration_takes_every_unit_and_defaults_to_seconds(void **state)
{
	assert_int_equal(parsed(duration_parse, "7us"), 7000);
	assert_int_equal(parsed(duration_parse, "500ms"), 500000000);
	assert_int_equal(parsed(duration_parse, "5s"), 5000000000);
	assert_int_equal(parsed(duration_parse, "5"), 5000000000);
	assert_int_equal(parsed(duration_parse, ".5m"), 30000000000);
	assert_int_equal(parsed(duration_parse, "1.5h"), 5400000000000);
	assert_int_equal(parsed(duration_parse, "2d"), 172800000000000);
}

static void decimal_duration_is_exact_to_the_ns(void **state)
{
	random_seed(12);
	for (int i = 0; i < 5000; i++) {
		const uint64_t ns = random_latency_ns(1, 24 * NSEC_PER_HOUR);
		char text[32];

		snprintf(text, sizeof(text), "%" PRIu64 ".%09" PRIu64, ns / NSEC_PER_SEC,
			 ns % NSEC_PER_SEC);
		assert_int_equal(parsed(duration_parse, text), ns);
	}
}

static void duration_is_a_plain_decimal_and_one_unit(void **state)
{
	assert_refused(duration_parse, "", "s", ".", ".s", "1.2.3", "-1", "+1", " 1", "1 s", "1,5");
	assert_refused(duration_parse, "1e3", "0x1", "inf", "nan", "5S", "5sec", "1m30s");
}

static void duration_ends_at_100_years(void **state)
{
	assert_int_equal(parsed(duration_parse, "36500d"), 3153600000000000000);
	assert_refused(duration_parse, "36501d", "18446744074", "99999999999999999999999999d");
}

static void duration_shows_three_digits_even_where_rounding_carries(void **state)
{
	static const struct {
		uint64_t ns;
		const char *text;
	} cases[] = {
		{ 0, "0ns" },		{ 999, "999ns" },	{ 1000, "1.00us" },
		{ 9994, "9.99us" },	{ 9996, "10.0us" },	{ 99949, "99.9us" },
		{ 99951, "100us" },	{ 999499, "999us" },	{ 999501, "1.00ms" },
		{ 12345678, "12.3ms" }, { 999999999, "1.00s" }, { UINT64_MAX, "18446744074s" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(duration_format(cases[i].ns).text, cases[i].text);
}

static void shown_duration_parses_back_to_within_half_a_percent(void **state)
{
	random_seed(13);
	for (int i = 0; i < 5000; i++) {
		const uint64_t ns = random_latency_ns(1000, NSEC_PER_HOUR);

		assert_near((double)parsed(duration_parse, duration_format(ns).text), (double)ns,
			    (double)ns / 200);
	}
}

static const char *printed(unsigned __int128 number)
{
	number_print(capture_begin(), number);
	return capture_end();
}

static void numbers_print_whole_up_to_128_bits(void **state)
{
	assert_string_equal(printed(0), "0");
	assert_string_equal(printed(UINT64_MAX), "18446744073709551615");
	assert_string_equal(printed((unsigned __int128)1 << 64), "18446744073709551616");
	assert_string_equal(printed(~(unsigned __int128)0),
			    "340282366920938463463374607431768211455");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(number_is_decimal_up_to_64_bits),
		cmocka_unit_test(number_has_no_sign_no_blank_and_nothing_left_over),
		cmocka_unit_test(hexadecimal_needs_its_prefix_once),
		cmocka_unit_test(any_number_comes_back_from_printf),
		cmocka_unit_test(duration_takes_every_unit_and_defaults_to_seconds),
		cmocka_unit_test(decimal_duration_is_exact_to_the_ns),
		cmocka_unit_test(duration_is_a_plain_decimal_and_one_unit),
		cmocka_unit_test(duration_ends_at_100_years),
		cmocka_unit_test(duration_shows_three_digits_even_where_rounding_carries),
		cmocka_unit_test(shown_duration_parses_back_to_within_half_a_percent),
		cmocka_unit_test(numbers_print_whole_up_to_128_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
