// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static void assert_equals_dense(const struct histogram *histogram, const uint64_t dense[NR_BUCKETS])
{
	size_t next = 0;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		if (!dense[bucket])
			continue;
		assert_true(next < histogram->nr_bins);
		assert_int_equal(histogram->bins[next].bucket, bucket);
		assert_int_equal(histogram->bins[next++].samples, dense[bucket]);
	}
	assert_int_equal(histogram->nr_bins, next);
}

static void new_bins_go_below_between_and_above_and_equal_ones_add(void **state)
{
	const struct bin first[] = { { 10, 1 }, { 20, UINT32_MAX } };
	const struct bin second[] = { { 0, 3 }, { 15, 4 }, { 20, 1 }, { 255, 6 } };
	const uint64_t sum[NR_BUCKETS] = {
		[0] = 3, [10] = 1, [15] = 4, [20] = 0x100000000, [255] = 6
	};
	struct histogram histogram = {};

	assert_int_equal(histogram_add(&histogram, first, ARRAY_SIZE(first)), 0);
	assert_int_equal(histogram_add(&histogram, second, ARRAY_SIZE(second)), 0);
	assert_equals_dense(&histogram, sum);
	histogram_free(&histogram);
}

static void empty_histogram_takes_no_memory(void **state)
{
	struct histogram histogram = {};

	assert_int_equal(histogram_add(&histogram, NULL, 0), 0);
	assert_null(histogram.bins);

	assert_int_equal(histogram_add(&histogram, &(struct bin){ 1, 1 }, 1), 0);
	histogram_free(&histogram);
	assert_null(histogram.bins);
	assert_int_equal(histogram.nr_bins, 0);
}

static void add_random_bins(struct histogram *histogram, uint64_t dense[NR_BUCKETS])
{
	const uint64_t one_in = random_latency_ns(1, 512);
	struct bin bins[NR_BUCKETS];
	size_t nr_bins = 0;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		const uint64_t samples = random_between(1, UINT32_MAX);

		if (random_next() % one_in)
			continue;
		bins[nr_bins++] = (struct bin){ .bucket = bucket, .samples = samples };
		dense[bucket] += samples;
	}
	assert_int_equal(histogram_add(histogram, bins, nr_bins), 0);
}

static void any_merges_equal_a_dense_array(void **state)
{
	random_seed(4);
	for (int round = 0; round < 200; round++) {
		uint64_t dense[NR_BUCKETS] = {};
		struct histogram histogram = {};

		for (int merge = 0; merge < 8; merge++) {
			add_random_bins(&histogram, dense);
			assert_equals_dense(&histogram, dense);
		}
		histogram_free(&histogram);
	}
}

static void joining_keeps_every_sample_in_its_group_of_buckets(void **state)
{
	random_seed(9);
	for (int round = 0; round < 2000; round++) {
		const uint32_t step = 1U << random_between(0, 3);
		uint64_t expected[NR_BUCKETS] = {};
		uint64_t joined[NR_BUCKETS] = {};
		struct histogram histogram = {};
		struct bin bins[NR_BUCKETS];
		size_t nr_bins;

		for (int i = 0; i < round % 100; i++) {
			const struct bin bin = { .bucket = random_between(0, NR_BUCKETS - 1),
						 .samples = random_between(1, UINT32_MAX) };

			assert_int_equal(histogram_add(&histogram, &bin, 1), 0);
			expected[bin.bucket - bin.bucket % step] += bin.samples;
		}
		nr_bins = histogram_join(&histogram, step, bins);
		for (size_t i = 0; i < nr_bins; i++) {
			assert_true(!i || bins[i - 1].bucket < bins[i].bucket);
			joined[bins[i].bucket] = bins[i].samples;
		}
		assert_memory_equal(joined, expected, sizeof(joined));
		histogram_free(&histogram);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(new_bins_go_below_between_and_above_and_equal_ones_add),
		cmocka_unit_test(empty_histogram_takes_no_memory),
		cmocka_unit_test(any_merges_equal_a_dense_array),
		cmocka_unit_test(joining_keeps_every_sample_in_its_group_of_buckets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
