// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the writer stores comes back whole, and no damage makes a wrong row of it. */
#include "tests/unit/support.h"

#include <sys/mman.h>
#include <unistd.h>

#include "src/commands/commands.h"
#include "src/record/frame_writer.h"

enum { NR_INTERVALS = 3, MAX_SIZE = 1 << 16 };

struct recorded {
	uint8_t bytes[MAX_SIZE];
	size_t ends[NR_INTERVALS];   /* of the frames */
	char *reports[NR_INTERVALS]; /* as they were printed live */
	size_t size;
};

static struct recorded recording;

static struct options exact_options(void)
{
	struct options options = options_default();

	options.view.grouping = BY_VCPU;
	options.schedule.interval_ns = 5 * NSEC_PER_SEC;
	options.output.format = &format_json;
	options.output.shows_histograms = options.output.shows_breakdown = true;
	return options;
}

static void add_random_rows(struct fixture *fixture)
{
	static const uint64_t reasons[] = { VMX_CPUID, VMX_HLT, VMX_IO | NESTED,
					    VMX_FAILED_INVALID_STATE, 999 };
	struct vm *const vms[] = { fixture->web, fixture->db, fixture->twin };

	for (int i = 0; i < 2; i++) {
		struct stats stats = STATS(random_latency_ns(1, NSEC_PER_HOUR),
					   random_latency_ns(1, 9000));

		stats.parts_ns[random_between(0, NR_STORED_PARTS - 1)] = stats.total_ns / 3;
		add_row(fixture->snapshot, vms[random_between(0, 2)],
			(uint32_t)random_between(0, 3),
			reasons[random_between(0, ARRAY_SIZE(reasons) - 1)], stats);
	}
	fixture->snapshot->drops[random_between(0, NR_DROP_CAUSES - 1)] = random_between(0, 9);
}

static void add_statuses(struct fixture *fixture)
{
	const struct vcpu_status statuses[] = {
		{ fixture->web, 1, 900, 300, .stalled_ns = 7,
		  .stuck_in = reason_decode(&vmx_exits, VMX_IO) },
		{ fixture->db, ALL_VCPUS, .paused_ns = 12 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		assert_int_equal(statuses_add(&fixture->interval.statuses, &statuses[i]), 0);
}

static void record_interval(struct fixture *fixture, struct frame_writer *writer, size_t place)
{
	const uint64_t start_ns = fixture->interval.end_ns;
	struct options options = exact_options();

	interval_free(&fixture->interval);
	fixture->interval = (struct interval){ start_ns, start_ns + 5 * NSEC_PER_SEC,
					       .duration_ns = 5 * NSEC_PER_SEC };
	interval_snapshot_of(&fixture->interval, &vmx_exits);
	add_random_rows(fixture);
	if (place == 1)
		fixture_add_ages(fixture);
	if (place == 2)
		add_statuses(fixture);
	assert_int_equal(frame_writer_add(writer, &fixture->interval), 0);
	recording.ends[place] = writer->part_file.size;
	options.output.stream = capture_begin();
	assert_int_equal(output_report(&options.output, &fixture->interval, &options.view), 0);
	recording.reports[place] = strdup(capture_end());
}

static int record(void **state)
{
	const struct record_spec spec = { .path = "/dev/null" };
	const struct selection everything = {};
	struct frame_writer writer;

	fixture_setup(state);
	random_seed(7);
	assert_int_equal(frame_writer_init(&writer, &spec, &everything), 0);
	writer.part_file.fd = memfd_create("recording", 0);
	writer.metadata = (struct file_metadata){ &arch_x86, &backend_vmx,
						  .interval_ns = 5 * NSEC_PER_SEC,
						  .has_breakdown = true };
	for (size_t i = 0; i < NR_INTERVALS; i++)
		record_interval(*state, &writer, i);
	recording.size = (size_t)pread(writer.part_file.fd, recording.bytes, MAX_SIZE, 0);
	assert_int_equal(recording.size, recording.ends[NR_INTERVALS - 1]);
	frame_writer_free(&writer);
	return fixture_teardown(state);
}

static int forget(void **state)
{
	for (size_t i = 0; i < NR_INTERVALS; i++)
		free(recording.reports[i]);
	return 0;
}

struct outcome {
	int result;
	uint32_t shown; /* a bit for each interval; anything else fails the test */
	const char *log;
};

static struct outcome play(const uint8_t *bytes, size_t size)
{
	struct options options = exact_options();
	const int fd = memfd_create("copy", 0);
	struct outcome outcome = {};
	char *printed = NULL;
	const char *rest;
	size_t length;
	char path[32];

	assert_int_equal(write(fd, bytes, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(options_add_file(&options, path), 0);
	options.output.stream = open_memstream(&printed, &length);
	capture_stderr_begin();
	outcome.result = command_run("report", &options);
	outcome.log = capture_stderr_end();
	fclose(options.output.stream);

	rest = printed;
	for (size_t i = 0; i < NR_INTERVALS; i++) {
		if (strncmp(rest, recording.reports[i], strlen(recording.reports[i])) != 0)
			continue;
		rest += strlen(recording.reports[i]);
		outcome.shown |= 1U << i;
	}
	assert_string_equal(rest, "");
	free(printed);
	options_free(&options);
	close(fd);
	return outcome;
}

#define ALL_SHOWN ((1U << NR_INTERVALS) - 1)

static size_t nr_ended_by(const size_t ends[NR_INTERVALS], size_t size)
{
	size_t count = 0;

	while (count < NR_INTERVALS && ends[count] <= size)
		count++;
	return count;
}

static void whole_it_gives_the_live_reports(void **state)
{
	const struct outcome outcome = play(recording.bytes, recording.size);

	assert_int_equal(outcome.result, 0);
	assert_int_equal(outcome.shown, ALL_SHOWN);
	assert_string_equal(outcome.log, "");
}

static void cut_anywhere_it_gives_the_finished_intervals(void **state)
{
	for (size_t size = 0; size < recording.size; size++) {
		const size_t count = nr_ended_by(recording.ends, size);
		const struct outcome outcome = play(recording.bytes, size);

		assert_int_equal(outcome.shown, (1U << count) - 1);
		assert_int_equal(outcome.result, count ? 0 : -ENODATA);
		assert_int_equal(!*outcome.log, count && recording.ends[count - 1] == size);
	}
}

static void a_wrong_byte_costs_its_interval_and_is_placed(void **state)
{
	static uint8_t copy[MAX_SIZE];

	random_seed(11);
	for (size_t offset = 0; offset < recording.size; offset++) {
		const size_t place = nr_ended_by(recording.ends, offset);
		struct outcome outcome;
		char position[48];

		memcpy(copy, recording.bytes, recording.size);
		copy[offset] ^= (uint8_t)random_between(1, 255);
		outcome = play(copy, recording.size);
		/* A few bits of a frame mean nothing. */
		if (outcome.shown == ALL_SHOWN)
			continue;
		assert_int_equal(outcome.shown, ALL_SHOWN & ~(1U << place));
		snprintf(position, sizeof(position), "in the frame at byte %zu",
			 place ? recording.ends[place - 1] : 0);
		assert_non_null(strstr(outcome.log, position));
		assert_true(outcome.result == -EBADMSG || place == NR_INTERVALS - 1);
	}
}

static void what_follows_a_cut_frame_is_found(void **state)
{
	static uint8_t copy[MAX_SIZE];

	for (size_t size = recording.ends[0] + 1; size < recording.ends[1]; size += 7) {
		memcpy(mempcpy(copy, recording.bytes, size), recording.bytes + recording.ends[1],
		       recording.size - recording.ends[1]);
		assert_int_equal(play(copy, size + recording.size - recording.ends[1]).shown,
				 ALL_SHOWN & ~2U);
	}
}

static void unpacked_and_cut_anywhere_it_gives_no_wrong_row(void **state)
{
	static uint8_t text[MAX_SIZE];
	size_t ends[NR_INTERVALS];

	/* A last line needs no newline. */
	for (size_t i = 0; i < NR_INTERVALS; i++)
		ends[i] = ZSTD_decompress(text, sizeof(text), recording.bytes, recording.ends[i]) -
			  1;
	for (size_t size = 0; size <= ends[NR_INTERVALS - 1] + 1; size++)
		assert_int_equal(play(text, size).shown, (1U << nr_ended_by(ends, size)) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(whole_it_gives_the_live_reports),
		cmocka_unit_test(cut_anywhere_it_gives_the_finished_intervals),
		cmocka_unit_test(a_wrong_byte_costs_its_interval_and_is_placed),
		cmocka_unit_test(what_follows_a_cut_frame_is_found),
		cmocka_unit_test(unpacked_and_cut_anywhere_it_gives_no_wrong_row),
	};

	return cmocka_run_group_tests(tests, record, forget);
}
