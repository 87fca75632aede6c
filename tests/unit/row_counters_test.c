// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static void assert_squares(const struct tally *tally, unsigned __int128 expected)
{
	assert_int_equal(tally->squares_high, (uint64_t)(expected >> 64));
	assert_int_equal(tally->squares_low, (uint64_t)expected);
}

static void assert_extremes(struct extremes extremes, uint64_t epoch, uint64_t min_ns,
			    uint64_t max_ns)
{
	assert_int_equal(extremes.epoch, epoch);
	assert_int_equal(extremes.min_ns, min_ns);
	assert_int_equal(extremes.max_ns, max_ns);
}

static void first_exit_sets_its_own_fields_and_no_others(void **state)
{
	/* 1000 ns is in the last eighth of 512 to 1024. */
	const struct tally expected = {
		.first_usual_stamp = EPOCH_STAMPS + 1000,
		.nr_usual_stamps = 1,
		.total_ns = 1000,
		.squares_low = 1000000,
		.current = { .epoch = 1, .min_ns = 1000, .max_ns = 1000 },
		.buckets[39] = 1,
	};
	struct tally tally = {};

	tally_add(&tally, 1000, 1);
	assert_memory_equal(&tally, &expected, sizeof(tally));
}

static void halt_of_5_s_keeps_its_whole_square(void **state)
{
	struct tally tally = {};

	tally_add(&tally, 5 * NSEC_PER_SEC, 1);
	/* (5e9)^2 = 2^64 + 6553255926290448384 */
	assert_int_equal(tally.squares_high, 1);
	assert_int_equal(tally.squares_low, 6553255926290448384);
}

static void square_is_exact_for_an_hour_and_around_every_power_of_two(void **state)
{
	struct tally hour = {};

	tally_add(&hour, NSEC_PER_HOUR, 1);
	assert_squares(&hour, (unsigned __int128)1296000000000 * 10000000000000);

	for (int bit = 0; bit < 64; bit++) {
		const uint64_t power = UINT64_C(1) << bit;

		for (uint64_t ns = power - 1; ns <= power + 1; ns++) {
			struct tally tally = {};

			tally_add(&tally, ns, 1);
			assert_squares(&tally, (unsigned __int128)ns * ns);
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
	struct tally tally = { .squares_low = UINT64_MAX - 100 };

	tally_add(&tally, 10, 1);
	tally_add(&tally, 0, 1);
	assert_squares(&tally, UINT64_MAX);
	tally_add(&tally, 1, 1);
	assert_squares(&tally, (unsigned __int128)1 << 64);
}

static void sums_stay_exact_over_many_exits(void **state)
{
	unsigned __int128 squares = 0;
	struct tally tally = {};
	uint64_t total_ns = 0;

	random_seed(3);
	for (int i = 0; i < 100000; i++) {
		const uint64_t ns = random_latency_ns(1, NSEC_PER_HOUR);

		tally_add(&tally, ns, 1);
		total_ns += ns;
		squares += (unsigned __int128)ns * ns;
		assert_squares(&tally, squares);
	}
	assert_int_equal(tally.total_ns, total_ns);
}

static void extremes_widen_within_an_epoch(void **state)
{
	struct tally tally = {};

	tally_add(&tally, 500, 1);
	tally_add(&tally, 900, 1);
	assert_extremes(tally.current, 1, 500, 900);
	tally_add(&tally, 0, 1);
	tally_add(&tally, 700, 1);
	assert_extremes(tally.current, 1, 0, 900);
}

static void new_epoch_starts_afresh_and_keeps_the_last_one_used(void **state)
{
	struct tally tally = {};

	tally_add(&tally, 100, 1);
	tally_add(&tally, 900, 1);
	tally_add(&tally, 400, 7);
	tally_add(&tally, 500, 7);
	assert_extremes(tally.previous, 1, 100, 900);
	assert_extremes(tally.current, 7, 400, 500);
	assert_int_equal(tally.total_ns, 1900);
}

/* The general way leaves usual_squares at 0, and no sum here reaches 2^64. */
static void assert_same_statistics(const struct tally *general, struct tally quick)
{
	quick.squares_low += quick.usual_squares;
	quick.usual_squares = 0;
	assert_memory_equal(general, &quick, sizeof(quick));
}

static void short_cut_takes_just_the_usual_times_and_changes_no_statistic(void **state)
{
	uint8_t short_buckets[NR_SHORT_UNITS];
	struct tally general = {};
	struct tally quick = {};
	uint64_t epoch = 1;
	int nr_usual = 0;

	short_buckets_fill(short_buckets);
	random_seed(4);
	for (int i = 0; i < 100000; i++) {
		const struct extremes *now = &general.current;
		const uint64_t edges[] = { 0, SHORT_NS - 2, now->min_ns, now->max_ns };
		const uint64_t near_edge = edges[random_between(0, 3)] + random_between(0, 2);
		const uint64_t ns = i % 4 ? random_latency_ns(1, 4 * (uint64_t)SHORT_NS) :
					    near_edge - !!near_edge;
		const bool is_usual = ns < SHORT_NS && now->epoch == epoch && ns >= now->min_ns &&
				      ns <= now->max_ns;
		const bool was_added = ns < SHORT_NS &&
				       tally_add_if_usual(&quick, ns, epoch * EPOCH_STAMPS,
							  short_buckets);

		assert_int_equal(was_added, is_usual);
		if (!was_added)
			tally_add(&quick, ns, epoch);
		tally_add(&general, ns, epoch);
		assert_same_statistics(&general, quick);
		nr_usual += was_added;
		epoch += !random_between(0, 15);
	}
	assert_in_range(nr_usual, 30000, 90000);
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
		cmocka_unit_test(extremes_widen_within_an_epoch),
		cmocka_unit_test(new_epoch_starts_afresh_and_keeps_the_last_one_used),
		cmocka_unit_test(short_cut_takes_just_the_usual_times_and_changes_no_statistic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
