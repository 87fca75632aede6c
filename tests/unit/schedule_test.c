// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/session/schedule.h"

enum { START = 1003, INTERVAL = 100 };

/* Sleeps until the schedule is due, which must be @elapsed_ns after the start. */
static enum schedule_step wake_at(struct schedule *schedule, uint64_t elapsed_ns)
{
	assert_int_equal(schedule_due_ns(schedule), START + elapsed_ns);
	assert_int_equal(schedule_advance(schedule, START + elapsed_ns - 1), SCHEDULE_WAIT);
	return schedule_advance(schedule, START + elapsed_ns);
}

static struct schedule start(uint64_t interval_ns, uint64_t count, uint64_t duration_ns)
{
	const struct schedule_spec spec = { .interval_ns = interval_ns,
					    .duration_ns = duration_ns,
					    .count = count };

	return schedule_new(START, &spec);
}

static void without_limits_nothing_is_ever_due(void **state)
{
	struct schedule schedule = start(0, 0, 0);

	assert_int_equal(schedule_due_ns(&schedule), NEVER);
	assert_int_equal(schedule_advance(&schedule, NEVER - 1), SCHEDULE_WAIT);
}

static void duration_alone_gives_one_report_at_its_end(void **state)
{
	struct schedule schedule = start(0, 0, 250);

	assert_int_equal(wake_at(&schedule, 250), SCHEDULE_END);
}

static void late_wake_ups_never_make_the_reports_drift(void **state)
{
	struct schedule schedule = start(INTERVAL, 0, 0);

	random_seed(16);
	for (uint64_t report = 1; report <= 10000; report++) {
		const uint64_t due_ns = START + report * INTERVAL;

		assert_int_equal(schedule_due_ns(&schedule), due_ns);
		assert_int_equal(schedule.nr_intervals, report - 1);
		assert_int_equal(schedule_advance(&schedule,
						  due_ns + random_between(0, INTERVAL - 1)),
				 SCHEDULE_REPORT);
	}
}

static void missed_intervals_make_one_report_and_count_as_one(void **state)
{
	struct schedule schedule = start(INTERVAL, 3, 0);

	assert_int_equal(schedule_advance(&schedule, START + 750), SCHEDULE_REPORT);
	assert_int_equal(schedule.nr_intervals, 7);
	assert_int_equal(wake_at(&schedule, 800), SCHEDULE_REPORT);
	assert_int_equal(wake_at(&schedule, 900), SCHEDULE_END);
}

static void wake_up_late_by_a_whole_interval_is_not_due_again_at_once(void **state)
{
	struct schedule schedule = start(INTERVAL, 0, 0);

	assert_int_equal(schedule_advance(&schedule, START + 200), SCHEDULE_REPORT);
	assert_int_equal(schedule_due_ns(&schedule), START + 300);
}

static void count_of_one_ends_with_the_first_report(void **state)
{
	struct schedule schedule = start(INTERVAL, 1, 1000);

	assert_int_equal(wake_at(&schedule, 100), SCHEDULE_END);
}

static void duration_on_an_intervals_edge_adds_no_empty_report(void **state)
{
	struct schedule schedule = start(INTERVAL, 0, 200);

	assert_int_equal(wake_at(&schedule, 100), SCHEDULE_REPORT);
	assert_int_equal(wake_at(&schedule, 200), SCHEDULE_END);
}

static void duration_off_the_edge_ends_with_a_short_report_whatever_the_count(void **state)
{
	struct schedule schedule = start(INTERVAL, 9, 130);

	assert_int_equal(wake_at(&schedule, 100), SCHEDULE_REPORT);
	assert_int_equal(wake_at(&schedule, 130), SCHEDULE_END);
}

static void wake_up_past_the_end_ends_at_once(void **state)
{
	struct schedule schedule = start(INTERVAL, 0, 250);

	assert_int_equal(schedule_advance(&schedule, START + 260), SCHEDULE_END);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_limits_nothing_is_ever_due),
		cmocka_unit_test(duration_alone_gives_one_report_at_its_end),
		cmocka_unit_test(late_wake_ups_never_make_the_reports_drift),
		cmocka_unit_test(missed_intervals_make_one_report_and_count_as_one),
		cmocka_unit_test(wake_up_late_by_a_whole_interval_is_not_due_again_at_once),
		cmocka_unit_test(count_of_one_ends_with_the_first_report),
		cmocka_unit_test(duration_on_an_intervals_edge_adds_no_empty_report),
		cmocka_unit_test(duration_off_the_edge_ends_with_a_short_report_whatever_the_count),
		cmocka_unit_test(wake_up_past_the_end_ends_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
