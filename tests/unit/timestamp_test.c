// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/base/number.h"
#include "src/base/timestamp.h"
#include "src/playback/window.h"

/* 2026-01-02 14:30:02 in Berlin, by date(1). */
#define START_NS (1767360602 * NSEC_PER_SEC)

static int64_t ms_after_start(const char *text)
{
	struct playback_spec spec = {};

	assert_true(timestamp_parse(text, &spec.window.from));
	return (int64_t)(window_from(&spec, START_NS).from_ns - START_NS) / 1000000;
}

static void each_form_names_its_time(void **state)
{
	setenv("TZ", "CET-1CEST", 1);
	tzset();
	assert_int_equal(ms_after_start("90s"), 90000);
	assert_int_equal(ms_after_start("14:30"), -2000);
	assert_int_equal(ms_after_start("14:31:02.5"), 60500);
	assert_int_equal(ms_after_start("02:30:02"), 12 * 3600000);
	assert_int_equal(ms_after_start("2026-01-02 14:30:05"), 3000);
	assert_int_equal(ms_after_start("2026-01-02T13:30:05Z"), 3000);
	assert_int_equal(ms_after_start("2026-01-02T08:30:05-05:00"), 3000);
	assert_int_equal(ms_after_start(timestamp_utc(START_NS + 7000000, 9).text), 7);
}

static int64_t seconds_from_now(const char *text, uint64_t now_ns)
{
	struct timestamp timestamp;

	assert_true(timestamp_parse_relative(text, now_ns, &timestamp));
	assert_int_equal(timestamp.kind, TIMESTAMP_DATE);
	return (int64_t)(timestamp.ns - now_ns) / (int64_t)NSEC_PER_SEC;
}

static void relative_times_count_from_now(void **state)
{
	static const char *const nonsense[] = { "-",	      "-soon",
						"--5",	      "today 90s",
						"today14:30", "yesterday 25:00",
						"yesterday ", "today 2026-01-02",
						"nowhere" };
	/* 2026-03-29 12:00 in Berlin, whose clocks went forward that night. */
	const uint64_t spring_ns = 1774778400 * NSEC_PER_SEC;
	struct timestamp timestamp;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	assert_int_equal(seconds_from_now("now", START_NS), 0);
	assert_int_equal(seconds_from_now("-10m", START_NS), -600);
	assert_int_equal(seconds_from_now("today", START_NS), -(14 * 3600 + 30 * 60 + 2));
	assert_int_equal(seconds_from_now("today 14:31", START_NS), 58);
	assert_int_equal(seconds_from_now("yesterday 14:30:02", START_NS), -24 * 3600);
	assert_int_equal(seconds_from_now("yesterday 12:00", spring_ns), -23 * 3600);
	for (size_t i = 0; i < ARRAY_SIZE(nonsense); i++)
		assert_false(timestamp_parse_relative(nonsense[i], START_NS, &timestamp));
}

static void long_times_are_given_in_two_units(void **state)
{
	assert_string_equal(span_format(99 * NSEC_PER_SEC).text, "99.0s");
	assert_string_equal(span_format(100 * NSEC_PER_SEC).text, "1m40s");
	assert_string_equal(span_format(600 * NSEC_PER_SEC + 999).text, "10m");
	assert_string_equal(span_format(3600 * NSEC_PER_SEC - 999).text, "1h");
	assert_string_equal(span_format(5400 * NSEC_PER_SEC).text, "1h30m");
	assert_string_equal(span_format(170 * (3600 * NSEC_PER_SEC)).text, "7d2h");
	assert_string_equal(round_duration_format(20 * NSEC_PER_MSEC).text, "20ms");
}

static void nonsense_is_refused(void **state)
{
	static const char *const texts[] = { "",	   "soon",	   "-5",
					     "25:00",	   "14:",	   "14:30:",
					     "14:30x",	   "2026-02-30",   "1969-12-30",
					     "9999-01-01", "2026-01-02 14" };
	struct timestamp timestamp;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_false(timestamp_parse(texts[i], &timestamp));
}

static void sizes_and_wide_numbers_are_parsed_whole(void **state)
{
	unsigned __int128 wide;
	uint64_t size;

	assert_true(size_parse("10m", &size) && size == 10485760);
	assert_true(size_parse("1025", &size) && size == 1025);
	assert_false(size_parse("M", &size) || size_parse("1.5G", &size) ||
		     size_parse("99999999999G", &size));
	assert_true(number_parse_wide("340282366920938463463374607431768211455", &wide) && !~wide);
	assert_string_equal(number_format(wide).text, "340282366920938463463374607431768211455");
	assert_false(number_parse_wide("340282366920938463463374607431768211456", &wide));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_names_its_time),
		cmocka_unit_test(relative_times_count_from_now),
		cmocka_unit_test(long_times_are_given_in_two_units),
		cmocka_unit_test(nonsense_is_refused),
		cmocka_unit_test(sizes_and_wide_numbers_are_parsed_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
