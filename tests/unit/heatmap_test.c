// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/model/heatmap.h"

static struct heatmap map;

static int map_setup(void **state)
{
	return heatmap_init(&map, 4);
}

static int map_teardown(void **state)
{
	heatmap_free(&map);
	return 0;
}

#define map_test(test) cmocka_unit_test_setup_teardown(test, map_setup, map_teardown)

static void add(int64_t first, int64_t length, uint64_t ns, uint64_t samples)
{
	const struct bin bin = { .bucket = bucket_of(ns), .samples = samples };

	heatmap_add(&map, (struct heatmap_range){ first, length }, &bin, 1);
}

/* By the labels of the axis, as a reader would find it. */
static uint32_t row_of(uint64_t ns)
{
	uint32_t row = map.nr_rows;

	while (row && heatmap_row_low_ns(&map, row - 1) > ns)
		row--;
	assert_true(row);
	return row - 1;
}

static void empty_map_has_no_rows(void **state)
{
	heatmap_fit(&map, 10);
	assert_int_equal(map.nr_rows, 0);
}

static void rows_are_as_fine_as_fit(void **state)
{
	add(0, 1, 1024, 1);
	add(3, 1, 4000, 1);
	heatmap_fit(&map, 4);
	assert_int_equal(heatmap_row_low_ns(&map, 0), 1024);
	assert_int_equal(heatmap_row_low_ns(&map, 1), 1536);
	assert_int_equal(heatmap_row_low_ns(&map, 3), 3072);
	heatmap_fit(&map, 2);
	assert_int_equal(heatmap_row_low_ns(&map, 0), 1024);
	assert_int_equal(heatmap_row_low_ns(&map, 1), 2048);
}

static void long_interval_is_spread_and_what_is_off_the_map_is_dropped(void **state)
{
	add(-3, 5, 1000, 10);
	add(3, 2, 1000, 1);
	add(4, 1, 1000, 99);
	heatmap_fit(&map, 1);
	assert_near(heatmap_samples(&map, 0, 0), 2, 0);
	assert_near(heatmap_samples(&map, 1, 0), 2, 0);
	assert_int_equal(heatmap_shade(&map, 2, 0), 0);
	assert_near(heatmap_samples(&map, 3, 0), 0.5, 0);
	assert_int_equal(heatmap_shade(&map, 3, 0), 1);
}

static void shades_go_by_powers_so_a_lone_exit_shows(void **state)
{
	static const uint64_t samples[] = { 1, 99, 100, 9999 };
	static const uint32_t shades[] = { 1, 2, 3, 4 };

	for (int i = 0; i < 4; i++)
		add(i, 1, 1000, samples[i]);
	heatmap_fit(&map, 1);
	assert_int_equal(map.shade_floors[4], 1000);
	for (int i = 0; i < 4; i++)
		assert_int_equal(heatmap_shade(&map, i, 0), shades[i]);
}

static void every_sample_is_in_the_row_that_the_axis_says(void **state)
{
	random_seed(5);
	for (int round = 0; round < 500; round++) {
		const uint32_t max_rows = (uint32_t)random_between(1, 70);
		const uint64_t longest_ns = random_latency_ns(2, NSEC_PER_HOUR);
		uint64_t samples_ns[20];
		double expected[NR_BANDS] = {};
		struct bin bins[NR_BANDS];
		struct stats stats;

		for (size_t i = 0; i < ARRAY_SIZE(samples_ns); i++)
			samples_ns[i] = random_latency_ns(longest_ns / 4096 + 1, longest_ns);
		stats = stats_of(samples_ns, ARRAY_SIZE(samples_ns));
		map.columns[1] = (struct heatmap_column){};
		heatmap_add(&map, (struct heatmap_range){ 1, 1 }, bins,
			    histogram_join(&stats.histogram, BUCKETS_PER_BAND, bins));
		stats_free(&stats);
		heatmap_fit(&map, max_rows);

		assert_in_range(map.nr_rows, 1, max_rows);
		for (size_t i = 0; i < ARRAY_SIZE(samples_ns); i++)
			expected[row_of(samples_ns[i])]++;
		for (uint32_t row = 0; row < map.nr_rows; row++)
			assert_near(heatmap_samples(&map, 1, row), expected[row], 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		map_test(empty_map_has_no_rows),
		map_test(rows_are_as_fine_as_fit),
		map_test(long_interval_is_spread_and_what_is_off_the_map_is_dropped),
		map_test(shades_go_by_powers_so_a_lone_exit_shows),
		map_test(every_sample_is_in_the_row_that_the_axis_says),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
