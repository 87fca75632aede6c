// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rolling recording of "serve --record", in a folder of the test's own. */
#include "tests/unit/support.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/commands/commands.h"
#include "src/playback/playback.h"
#include "src/record/rolling.h"

enum { MAX_SIZE = 64 * 1024, STEP_S = 10 };

static char folder[sizeof(P_tmpdir "/kvmstat-bpf-XXXXXX")];
static struct rolling_recording rolling;

struct parts {
	size_t count;
	uint64_t size;
};

static struct parts look_at_parts(bool deletes)
{
	char pattern[sizeof(folder) + sizeof("/*")];
	struct parts parts = {};
	glob_t found = {};

	snprintf(pattern, sizeof(pattern), "%s/*", folder);
	glob(pattern, 0, NULL, &found);
	for (; parts.count < found.gl_pathc; parts.count++) {
		struct stat status;

		assert_int_equal(stat(found.gl_pathv[parts.count], &status), 0);
		parts.size += (uint64_t)status.st_size;
		if (deletes)
			unlink(found.gl_pathv[parts.count]);
	}
	globfree(&found);
	return parts;
}

static void start(const struct fixture *fixture, uint64_t max_size)
{
	assert_int_equal(rolling_init(&rolling, folder, max_size, &fixture->spec.selection), 0);
	rolling.writer.metadata = (struct file_metadata){ .arch = arch_find("x86"),
							  .backend = arch_find("x86")->backends[0],
							  .interval_ns = STEP_S * NSEC_PER_SEC };
}

static int rolling_setup(void **state)
{
	const int err = fixture_setup(state);
	struct fixture *fixture = *state;

	snprintf(folder, sizeof(folder), P_tmpdir "/kvmstat-bpf-XXXXXX");
	assert_non_null(mkdtemp(folder));
	add_row(fixture->snapshot, fixture->web, 0, VMX_CPUID, STATS(1000));
	return err;
}

static int rolling_teardown(void **state)
{
	rolling_free(&rolling);
	look_at_parts(true);
	assert_int_equal(rmdir(folder), 0);
	return fixture_teardown(state);
}

#define rolling_test(test) cmocka_unit_test_setup_teardown(test, rolling_setup, rolling_teardown)

/* Each interval has one exit. */
static void record(struct fixture *fixture, size_t nr_intervals)
{
	for (size_t i = 0; i < nr_intervals; i++) {
		fixture->interval.duration_ns = STEP_S * NSEC_PER_SEC;
		fixture->interval.start_ns = fixture->interval.end_ns;
		fixture->interval.end_ns += fixture->interval.duration_ns;
		rolling_add(&rolling, &fixture->interval);
	}
}

/* Checks that the folder has the latest intervals, with no gap. Returns how many. */
static uint64_t count_latest(const struct fixture *fixture)
{
	const struct options options = options_default();
	struct playback playback = playback_new(playback_spec_of(&options));
	const struct interval *sum = &playback.sum;
	uint64_t count;

	assert_int_equal(playback_run(&playback, &(const char *){ folder }, 1), 0);
	assert_int_equal(playback_damage_error(&playback), 0);
	assert_int_equal(sum->end_ns, fixture->interval.end_ns);
	assert_int_equal(sum->duration_ns, sum->end_ns - sum->start_ns);
	count = sum->snapshots[0].rows[0].stats.samples;
	playback_free(&playback);
	return count;
}

static void folder_stays_within_its_size_and_nearly_fills_it(void **state)
{
	start(*state, MAX_SIZE);
	for (int i = 0; i < 300; i++) {
		/* A restart goes on from the parts that are there. */
		if (i % 97 == 96) {
			rolling_free(&rolling);
			start(*state, MAX_SIZE);
		}
		record(*state, 1);
		assert_in_range(look_at_parts(false).size, 1, MAX_SIZE);
	}
	assert_in_range(look_at_parts(false).size, MAX_SIZE * 9 / 10, MAX_SIZE);
	assert_in_range(count_latest(*state), 50, 299);
}

static void part_ends_after_ten_minutes(void **state)
{
	start(*state, 1 << 30);
	record(*state, 2 * 600 / STEP_S + 1);
	assert_int_equal(look_at_parts(false).count, 3);
	assert_int_equal(count_latest(*state), 2 * 600 / STEP_S + 1);
}

static void recording_goes_on_when_its_folder_is_deleted(void **state)
{
	start(*state, 1 << 30);
	record(*state, 3);
	look_at_parts(true);
	assert_int_equal(rmdir(folder), 0);
	record(*state, 5);
	/* The first went to the deleted part. */
	assert_int_equal(count_latest(*state), 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rolling_test(folder_stays_within_its_size_and_nearly_fills_it),
		rolling_test(part_ends_after_ten_minutes),
		rolling_test(recording_goes_on_when_its_folder_is_deleted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
