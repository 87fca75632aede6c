// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <math.h>

enum { MAX_SAMPLES = 1500 };

static int compare_samples(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Two passes, over distances from the first sample, so that no digit is lost. */
static double two_pass_deviation_ns(const uint64_t *samples_ns, size_t count)
{
	double mean = 0;
	double spread = 0;

	for (size_t i = 0; i < count; i++)
		mean += (double)(int64_t)(samples_ns[i] - samples_ns[0]) / (double)count;
	for (size_t i = 0; i < count; i++)
		spread += pow((double)(int64_t)(samples_ns[i] - samples_ns[0]) - mean, 2);
	return sqrt(spread / (double)(count - 1));
}

static void assert_deviation(const uint64_t *samples_ns, size_t count, double relative_error)
{
	const double expected = two_pass_deviation_ns(samples_ns, count);
	struct stats stats = stats_of(samples_ns, count);

	assert_near(stats_deviation_ns(&stats), expected, expected * relative_error);
	stats_free(&stats);
}

static void no_samples_give_zeros(void **state)
{
	const struct stats stats = {};

	assert_near(stats_mean_ns(&stats), 0, 0);
	assert_near(stats_deviation_ns(&stats), 0, 0);
	assert_near(stats_mean_error_percent(&stats), 0, 0);
	assert_int_equal(stats_percentile_ns(&stats, 500), 0);
}

static void one_sample_is_its_own_mean_and_every_percentile(void **state)
{
	struct stats stats = STATS(1234);

	assert_near(stats_mean_ns(&stats), 1234, 0);
	assert_near(stats_mean_error_percent(&stats), 0, 0);
	for (size_t i = 0; i < NR_PERCENTILES; i++)
		assert_int_equal(stats_percentile_ns(&stats, percentiles[i].per_mille), 1234);
	stats_free(&stats);
}

static void mean_error_is_perfs_figure(void **state)
{
	struct stats stats = STATS(200, 400, 400, 400, 500, 500, 700, 900);

	/* The squared distances from 500 add up to 320000, and sqrt(320000 / 7 / 8) = 75.59. */
	assert_near(stats_mean_ns(&stats), 500, 0);
	assert_near(stats_deviation_ns(&stats), 213.8089935, 1e-6);
	assert_near(stats_mean_error_percent(&stats), 15.1185789, 1e-6);
	stats_free(&stats);
}

static void exits_of_no_time_divide_nothing_by_zero(void **state)
{
	struct stats stats = STATS(0, 0, 0);

	assert_int_equal(stats.samples, 3);
	assert_near(stats_mean_error_percent(&stats), 0, 0);
	assert_int_equal(stats_percentile_ns(&stats, 500), 0);
	stats_free(&stats);
}

static void equal_hours_have_no_deviation_and_an_exact_median(void **state)
{
	struct stats stats = STATS(NSEC_PER_HOUR + 1, NSEC_PER_HOUR + 1, NSEC_PER_HOUR + 1);

	assert_near(stats_deviation_ns(&stats), 0, 0);
	assert_int_equal(stats_percentile_ns(&stats, 500), NSEC_PER_HOUR + 1);
	stats_free(&stats);
}

static void deviation_equals_that_of_two_passes(void **state)
{
	uint64_t samples_ns[MAX_SAMPLES];

	random_seed(5);
	for (int round = 0; round < 300; round++) {
		const size_t count = random_latency_ns(2, MAX_SAMPLES);
		const uint64_t high_ns = random_latency_ns(10, NSEC_PER_HOUR);

		for (size_t i = 0; i < count; i++)
			samples_ns[i] = random_latency_ns(1, high_ns);
		assert_deviation(samples_ns, count, 1e-9);
	}
}

static void huge_near_equal_samples_keep_their_small_deviation(void **state)
{
	uint64_t samples_ns[MAX_SAMPLES];

	random_seed(6);
	for (int round = 0; round < 300; round++) {
		const size_t count = random_latency_ns(2, MAX_SAMPLES);

		for (size_t i = 0; i < count; i++)
			samples_ns[i] = NSEC_PER_HOUR + random_between(0, 9);
		/* The clamp rests on the mean, of which a double holds no less than 1/2048 ns. */
		assert_deviation(samples_ns, count, 1e-3);
	}
}

static void percentile_is_by_nearest_rank(void **state)
{
	struct stats stats = STATS(1000, 2000, 4000, 8000);

	assert_int_equal(stats_percentile_ns(&stats, 250), 1000);
	assert_int_equal(stats_percentile_ns(&stats, 251), (1920 + 2048) / 2);
	assert_int_equal(stats_percentile_ns(&stats, 500), (1920 + 2048) / 2);
	assert_int_equal(stats_percentile_ns(&stats, 501), (3840 + 4096) / 2);
	assert_int_equal(stats_percentile_ns(&stats, 751), 8000);
	stats_free(&stats);
}

static void percentiles_are_within_7_percent_of_the_sorted_samples(void **state)
{
	uint64_t samples_ns[MAX_SAMPLES];

	random_seed(7);
	for (int round = 0; round < 200; round++) {
		const size_t count = random_latency_ns(1, MAX_SAMPLES);
		const uint64_t high_ns = random_latency_ns(100, 60 * NSEC_PER_SEC);
		struct stats stats;

		for (size_t i = 0; i < count; i++)
			samples_ns[i] = random_latency_ns(100, high_ns);
		stats = stats_of(samples_ns, count);
		qsort(samples_ns, count, sizeof(*samples_ns), compare_samples);

		for (uint32_t per_mille = 1, rank = 1; per_mille <= 1000; per_mille++) {
			while ((uint64_t)rank * 1000 < (uint64_t)per_mille * count)
				rank++;
			assert_near((double)stats_percentile_ns(&stats, per_mille),
				    (double)samples_ns[rank - 1],
				    0.07 * (double)samples_ns[rank - 1]);
		}
		stats_free(&stats);
	}
}

static void median_on_any_buckets_edge_is_within_7_percent(void **state)
{
	for (uint32_t bucket = bucket_of(100); bucket <= bucket_of(60 * NSEC_PER_SEC); bucket++) {
		const uint64_t edges_ns[] = { bucket_low_ns(bucket), bucket_high_ns(bucket) - 1 };

		for (size_t i = 0; i < ARRAY_SIZE(edges_ns); i++) {
			/* The extremes are far off, so that they do not narrow the bucket. */
			struct stats stats = STATS(1, edges_ns[i], NSEC_PER_HOUR);

			assert_near((double)stats_percentile_ns(&stats, 500), (double)edges_ns[i],
				    0.07 * (double)edges_ns[i]);
			stats_free(&stats);
		}
	}
}

static void empty_stats_on_either_side_of_a_sum_leave_the_minimum(void **state)
{
	struct stats more = STATS(500, 700);
	struct stats sum = {};

	assert_int_equal(stats_add(&sum, &more), 0);
	assert_int_equal(stats_add(&sum, &(struct stats){}), 0);
	assert_int_equal(sum.samples, 2);
	assert_int_equal(sum.min_ns, 500);
	assert_int_equal(sum.max_ns, 700);
	stats_free(&more);
	stats_free(&sum);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_samples_give_zeros),
		cmocka_unit_test(one_sample_is_its_own_mean_and_every_percentile),
		cmocka_unit_test(mean_error_is_perfs_figure),
		cmocka_unit_test(exits_of_no_time_divide_nothing_by_zero),
		cmocka_unit_test(equal_hours_have_no_deviation_and_an_exact_median),
		cmocka_unit_test(deviation_equals_that_of_two_passes),
		cmocka_unit_test(huge_near_equal_samples_keep_their_small_deviation),
		cmocka_unit_test(percentile_is_by_nearest_rank),
		cmocka_unit_test(percentiles_are_within_7_percent_of_the_sorted_samples),
		cmocka_unit_test(median_on_any_buckets_edge_is_within_7_percent),
		cmocka_unit_test(empty_stats_on_either_side_of_a_sum_leave_the_minimum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
