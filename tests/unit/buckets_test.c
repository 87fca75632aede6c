// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

enum { LAST_BUCKET = NR_BUCKETS - 1 };

static void scale_steps_by_8_ns_then_doubles_its_step_every_8_buckets(void **state)
{
	uint64_t low_ns = 0;
	uint64_t step_ns = 8;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		assert_int_equal(bucket_low_ns(bucket), low_ns);
		if (bucket >= 16 && bucket % 8 == 0)
			step_ns *= 2;
		low_ns += step_ns;
	}
}

static void every_bucket_holds_both_its_edges(void **state)
{
	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		assert_int_equal(bucket_of(bucket_low_ns(bucket)), bucket);
		assert_int_equal(bucket_of(bucket_high_ns(bucket) - 1), bucket);
	}
}

static void bucket_ends_where_the_next_begins(void **state)
{
	for (uint32_t bucket = 0; bucket < LAST_BUCKET; bucket++)
		assert_int_equal(bucket_high_ns(bucket), bucket_low_ns(bucket + 1));
	assert_int_equal(bucket_high_ns(LAST_BUCKET), UINT64_MAX);
}

static void longer_time_never_has_a_lower_bucket_nor_skips_one(void **state)
{
	for (uint64_t ns = 1; ns < NSEC_PER_HOUR; ns += 1 + ns / 4096)
		assert_in_range(bucket_of(ns + 1 + ns / 4096) - bucket_of(ns), 0, 1);
}

static void any_time_gets_the_bucket_that_a_linear_search_finds(void **state)
{
	random_seed(1);
	for (int i = 0; i < 20000; i++) {
		const uint64_t ns = random_latency_ns(1, NSEC_PER_HOUR);
		uint32_t bucket = LAST_BUCKET;

		while (bucket_low_ns(bucket) > ns)
			bucket--;
		assert_int_equal(bucket_of(ns), bucket);
	}
}

static void last_bucket_takes_everything_from_129_s_on(void **state)
{
	assert_int_equal(bucket_of(128849018879), LAST_BUCKET - 1);
	assert_int_equal(bucket_of(128849018880), LAST_BUCKET);
	for (int bit = 37; bit < 64; bit++)
		assert_int_equal(bucket_of(UINT64_C(1) << bit), LAST_BUCKET);
	assert_int_equal(bucket_of(UINT64_MAX), LAST_BUCKET);
}

static void table_gives_any_time_the_bucket_of_the_formula(void **state)
{
	struct bucket_table table;

	bucket_table_fill(&table);
	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++) {
		const uint64_t edges_ns[] = { bucket_low_ns(bucket), bucket_high_ns(bucket) - 1 };

		for (size_t i = 0; i < ARRAY_SIZE(edges_ns); i++)
			assert_int_equal(edges_ns[i] < SHORT_NS ?
						 bucket_of_short(&table, edges_ns[i]) :
						 bucket_of_long(&table, edges_ns[i]),
					 bucket);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scale_steps_by_8_ns_then_doubles_its_step_every_8_buckets),
		cmocka_unit_test(every_bucket_holds_both_its_edges),
		cmocka_unit_test(bucket_ends_where_the_next_begins),
		cmocka_unit_test(longer_time_never_has_a_lower_bucket_nor_skips_one),
		cmocka_unit_test(any_time_gets_the_bucket_that_a_linear_search_finds),
		cmocka_unit_test(last_bucket_takes_everything_from_129_s_on),
		cmocka_unit_test(table_gives_any_time_the_bucket_of_the_formula),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
