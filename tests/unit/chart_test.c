// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/output/text.h"

/* Takes over @stats. */
static const char *chart_of(struct stats stats)
{
	chart_print(capture_begin(), "HLT", &stats);
	stats_free(&stats);
	return capture_end();
}

static const char *bars_of(struct stats stats)
{
	return strchr(chart_of(stats), '\n') + 1;
}

/* One sample in each of @count buckets from @first on. */
static struct stats spread(uint32_t first, uint32_t count)
{
	uint64_t samples_ns[NR_BUCKETS];

	for (uint32_t i = 0; i < count; i++)
		samples_ns[i] = bucket_low_ns(first + i);
	return stats_of(samples_ns, count);
}

static size_t count_bars(const char *text)
{
	size_t bars = 0;

	for (; (text = strstr(text, "|\n")); text++)
		bars++;
	return bars;
}

static void bars_scale_to_the_tallest_and_a_gap_is_marked(void **state)
{
	assert_string_equal(
		chart_of(STATS(1000, 1000, 1100, 3000)),
		"HLT: 4 samples, p50 1.01us, p90 3.00us, p99 3.00us, p99.9 3.00us\n"
		"   960ns - 1.02us          2   50.00% |########################################|\n"
		"  1.02us - 1.15us          1   25.00% |####################                    |\n"
		"        ...\n"
		"  2.82us - 3.07us          1   25.00% |####################                    |\n"
		"\n");
}

static void lone_outlier_still_shows(void **state)
{
	uint64_t samples_ns[1000] = { 8 };

	assert_string_equal(
		bars_of(stats_of(samples_ns, ARRAY_SIZE(samples_ns))),
		"     0ns - 8ns           999   99.90% |########################################|\n"
		"     8ns - 16ns            1    0.10% |#                                       |\n"
		"\n");
}

static void last_bucket_has_no_upper_end(void **state)
{
	assert_string_equal(
		chart_of(STATS(NSEC_PER_HOUR)),
		"HLT: 1 sample, p50 3600s, p90 3600s, p99 3600s, p99.9 3600s\n"
		"    129s -                 1  100.00% |########################################|\n"
		"\n");
}

static void buckets_are_joined_beyond_16_bars_but_never_past_an_octave(void **state)
{
	assert_int_equal(count_bars(bars_of(spread(40, 16))), 16);
	assert_int_equal(count_bars(bars_of(spread(40, 17))), 9);
	assert_int_equal(count_bars(bars_of(spread(40, 64))), 16);
	assert_int_equal(count_bars(bars_of(spread(0, NR_BUCKETS))), 32);
}

static void joined_bar_spans_its_buckets_and_sums_them(void **state)
{
	const char *bars = bars_of(spread(40, 20));
	const char first[] = "  1.02us - 1.28us          2   10.00% |";

	assert_memory_equal(bars, first, strlen(first));
	assert_null(strstr(bars, "..."));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bars_scale_to_the_tallest_and_a_gap_is_marked),
		cmocka_unit_test(lone_outlier_still_shows),
		cmocka_unit_test(last_bucket_has_no_upper_end),
		cmocka_unit_test(buckets_are_joined_beyond_16_bars_but_never_past_an_octave),
		cmocka_unit_test(joined_bar_spans_its_buckets_and_sums_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
