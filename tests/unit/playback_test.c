// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which of a recording's intervals go into which report. */
#include "tests/unit/support.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/playback/playback.h"
#include "src/record/frame_writer.h"

/* Each lasts 10 s. Interval n has an exit of 10^n ns, so a total's digits show what is in it. */
enum { NR_INTERVALS = 6 };
#define SECONDS(count) ((count)*NSEC_PER_SEC)
#define OFFSET(seconds) ((struct timestamp){ TIMESTAMP_OFFSET, SECONDS(seconds) })

static struct {
	int fd;
	struct view_spec view;
	struct guest_files guest;
	struct playback_spec spec;
	char reports[256];
	const char *log;
} run;

static int record(void **state)
{
	const struct record_spec spec = { .path = "/dev/null" };
	const struct selection everything = {};
	struct fixture *fixture;
	struct frame_writer writer;

	fixture_setup(state);
	fixture = *state;
	memset(&run, 0, sizeof(run));
	run.spec = (struct playback_spec){ .view = &run.view, .guest = &run.guest };
	run.fd = memfd_create("recording", 0);
	assert_int_equal(frame_writer_init(&writer, &spec, &everything), 0);
	writer.part_file.fd = dup(run.fd);
	writer.metadata = (struct file_metadata){ &arch_x86, &backend_vmx,
						  .interval_ns = SECONDS(10) };
	for (uint64_t i = 0, ns = 1; i < NR_INTERVALS; i++, ns *= 10) {
		struct interval interval = {
			.start_ns = fixture->interval.end_ns + SECONDS(10 * i),
			.end_ns = fixture->interval.end_ns + SECONDS(10 * i + 10),
			.duration_ns = SECONDS(10),
		};

		add_row(interval_snapshot_of(&interval, &vmx_exits), fixture->web, 0, VMX_IO,
			STATS(ns));
		add_row(interval_snapshot_of(&interval, &x86_mmio), fixture->web, 0, 16,
			STATS(2 * ns));
		assert_int_equal(frame_writer_add(&writer, &interval), 0);
		interval_free(&interval);
	}
	frame_writer_free(&writer);
	return 0;
}

static int teardown(void **state)
{
	close(run.fd);
	return fixture_teardown(state);
}

/* Writes down the total time of the report's first event. */
static int show(struct playback *playback)
{
	const size_t length = strlen(run.reports);

	snprintf(run.reports + length, sizeof(run.reports) - length, "%s%" PRIu64,
		 length ? " " : "", (uint64_t)playback->sum.snapshots->rows->stats.total_ns);
	return 0;
}

static int play(void)
{
	struct playback playback = playback_new(run.spec);
	char path[32];
	int err;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", run.fd);
	*run.reports = '\0';
	playback.show = show;
	capture_stderr_begin();
	err = playback_run(&playback, &(const char *){ path }, 1) ?:
								    playback_damage_error(&playback);
	run.log = capture_stderr_end();
	playback_free(&playback);
	return err;
}

#define assert_reports(expected) \
	(assert_int_equal(play(), 0), assert_string_equal(run.reports, expected))

static void without_a_step_there_is_one_report(void **state)
{
	assert_reports("111111");
	assert_string_equal(run.log, "");
}

static void an_interval_goes_to_the_step_that_has_its_middle(void **state)
{
	run.spec.schedule.interval_ns = SECONDS(20);
	assert_reports("11 1100 110000");
	run.spec.schedule.interval_ns = SECONDS(26);
	assert_reports("111 11000 100000");
}

static void a_step_finer_than_the_recording_shows_each_interval_and_warns(void **state)
{
	run.spec.schedule.interval_ns = SECONDS(1);
	assert_reports("1 10 100 1000 10000 100000");
	assert_non_null(strstr(run.log, "cannot be cut finer"));
}

static void cumulative_reports_grow_until_the_count(void **state)
{
	run.spec.schedule = (struct schedule_spec){ SECONDS(20), .count = 2,
						    .is_cumulative = true };
	assert_reports("11 1111");
}

static void a_window_takes_the_intervals_whose_middles_it_has(void **state)
{
	run.spec.window = (struct time_window){ OFFSET(14), OFFSET(44) };
	assert_reports("1110");
	run.spec.window = (struct time_window){ OFFSET(16), OFFSET(46) };
	assert_reports("11100");
	run.spec.schedule.duration_ns = SECONDS(10);
	assert_reports("100");
}

static void an_empty_window_is_an_error_that_says_how_long_the_file_is(void **state)
{
	run.spec.window.from = OFFSET(100);
	assert_int_equal(play(), -ENODATA);
	assert_non_null(strstr(run.log, "the last ends 60.0s after"));
}

static void events_come_in_the_order_that_was_asked_for(void **state)
{
	run.view.selection = (struct selection){ { "mmio", "vmexit" }, .nr_event_names = 2 };
	assert_reports("222222");
}

static void what_was_not_recorded_is_refused_by_name(void **state)
{
	run.view.selection = (struct selection){ { "msr" }, .nr_event_names = 1 };
	assert_int_equal(play(), -ENODATA);
	assert_non_null(strstr(run.log, "lacks the event msr"));

	run.view.selection = (struct selection){};
	run.spec.needs_breakdown = true;
	assert_int_equal(play(), -ENODATA);
	assert_non_null(strstr(run.log, "has no breakdown"));
}

#define playback_test(test) cmocka_unit_test_setup_teardown(test, record, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		playback_test(without_a_step_there_is_one_report),
		playback_test(an_interval_goes_to_the_step_that_has_its_middle),
		playback_test(a_step_finer_than_the_recording_shows_each_interval_and_warns),
		playback_test(cumulative_reports_grow_until_the_count),
		playback_test(a_window_takes_the_intervals_whose_middles_it_has),
		playback_test(an_empty_window_is_an_error_that_says_how_long_the_file_is),
		playback_test(events_come_in_the_order_that_was_asked_for),
		playback_test(what_was_not_recorded_is_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
