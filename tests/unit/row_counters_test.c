// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static void assert_squares(const struct row_counters *row, unsigned __int128 expected)
{
	expected -= row->short_squares;
	assert_int_equal(row->long_squares_high, (uint64_t)(expected >> 64));
	assert_int_equal(row->long_squares_low, (uint64_t)expected);
}

static void first_exit_sets_its_own_fields_and_no_others(void **state)
{
	/* 1000 ns is in the last eighth of 512 to 1024. */
	const struct row_counters expected = {
		.min_ns = 1000,
		.max_ns = 1000,
		.total_ns = 1000,
		.short_squares = 1000000,
		.buckets[39] = 1,
	};
	struct row_counters row = EMPTY_ROW;

	count_sample(&row, 1000);
	assert_memory_equal(&row, &expected, sizeof(row));
}

static void halt_of_5_s_keeps_its_whole_square(void **state)
{
	struct row_counters row = EMPTY_ROW;

	count_sample(&row, 5 * NSEC_PER_SEC);
	/* (5e9)^2 = 2^64 + 6553255926290448384 */
	assert_int_equal(row.long_squares_high, 1);
	assert_int_equal(row.long_squares_low, 6553255926290448384);
}

static void square_is_exact_for_an_hour_and_around_every_power_of_two(void **state)
{
	struct row_counters hour = EMPTY_ROW;

	count_sample(&hour, NSEC_PER_HOUR);
	assert_squares(&hour, (unsigned __int128)1296000000000 * 10000000000000);

	for (int bit = 0; bit < 64; bit++) {
		const uint64_t power = UINT64_C(1) << bit;

		for (uint64_t ns = power - 1; ns <= power + 1; ns++) {
			struct row_counters row = EMPTY_ROW;

			count_sample(&row, ns);
			assert_squares(&row, (unsigned __int128)ns * ns);
		}
	}
}

static void upper_half_of_any_square_is_exact(void **state)
{
	assert_int_equal(square_high(UINT64_MAX), UINT64_MAX - 1);
	random_seed(2);
	for (int i = 0; i < 100000; i++) {
		const uint64_t ns = random_next() >> random_between(0, 40);

		assert_int_equal(square_high(ns), (uint64_t)((unsigned __int128)ns * ns >> 64));
	}
}

static void squares_carry_at_2_to_the_64_and_not_before(void **state)
{
	const uint64_t square = (uint64_t)SHORT_NS * SHORT_NS;
	struct row_counters row = { .long_squares_low = UINT64_MAX - square };

	count_sample(&row, SHORT_NS);
	assert_squares(&row, UINT64_MAX);
	row.long_squares_low = UINT64_MAX - square + 1;
	count_sample(&row, SHORT_NS);
	assert_squares(&row, (unsigned __int128)1 << 64);
}

static void sums_stay_exact_over_many_exits(void **state)
{
	unsigned __int128 squares = 0;
	struct row_counters row = EMPTY_ROW;
	uint64_t total_ns = 0;

	random_seed(3);
	for (int i = 0; i < 100000; i++) {
		const uint64_t ns = random_latency_ns(1, NSEC_PER_HOUR);

		count_sample(&row, ns);
		total_ns += ns;
		squares += (unsigned __int128)ns * ns;
		assert_squares(&row, squares);
	}
	assert_int_equal(row.total_ns, total_ns);
}

static void extremes_widen(void **state)
{
	struct row_counters row = EMPTY_ROW;

	count_sample(&row, 500);
	count_sample(&row, 900);
	assert_int_equal(row.min_ns, 500);
	count_sample(&row, 0);
	count_sample(&row, 700);
	assert_int_equal(row.min_ns, 0);
	assert_int_equal(row.max_ns, 900);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(first_exit_sets_its_own_fields_and_no_others),
		cmocka_unit_test(halt_of_5_s_keeps_its_whole_square),
		cmocka_unit_test(square_is_exact_for_an_hour_and_around_every_power_of_two),
		cmocka_unit_test(upper_half_of_any_square_is_exact),
		cmocka_unit_test(squares_carry_at_2_to_the_64_and_not_before),
		cmocka_unit_test(sums_stay_exact_over_many_exits),
		cmocka_unit_test(extremes_widen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
