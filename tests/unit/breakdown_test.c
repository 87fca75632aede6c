// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An exit's parts, from the counters to each output. */
#include "tests/unit/support.h"

/* 2 ms: 1% KVM, 60% VMM, 20% run queue, 10% asleep, 5% polling, 4% halted. */
static struct stats split_stats(void)
{
	const struct breakdown parts = { .ns = { [PART_VMM] = 1200000,
						 [PART_RUNQUEUE] = 400000,
						 [PART_ASLEEP] = 200000,
						 [PART_POLLING] = 100000,
						 [PART_HALTED] = 80000 } };
	struct row_counters row = EMPTY_ROW;
	struct row_baseline baseline = {};
	struct stats stats = {};
	struct row_delta delta;

	/* The first read must not be in the second. */
	for (int read = 0; read < 2; read++) {
		row_counters_add_breakdown(&row, &parts);
		count_sample(&row, 2000000);
		assert_int_equal(row_delta_take(&baseline, &row, &delta), 0);
	}
	assert_int_equal(stats_add(&stats, &delta.stats), 0);
	row_baseline_free(&baseline);
	return stats;
}

static void assert_shows(struct fixture *fixture, const struct format *format, const char *part)
{
	const char *text = fixture_report(fixture, format);

	if (!strstr(text, part))
		assert_string_equal(text, part);
}

static void parts_add_up_even_if_they_were_read_ahead_of_the_total(void **state)
{
	random_seed(6);
	for (int round = 0; round < 1000; round++) {
		struct stats stats = { .total_ns = random_between(0, 3000) };
		struct breakdown fitted = {};
		struct breakdown_sums breakdown;
		uint64_t sum = 0;

		for (size_t part = 0; part < NR_STORED_PARTS; part++)
			stats.parts_ns[part] = fitted.ns[part] = random_between(0, 600);
		breakdown_fit(&fitted, (uint64_t)stats.total_ns);
		breakdown = stats_breakdown(&stats);
		for (size_t part = 0; part < NR_PARTS; part++) {
			assert_in_range(breakdown.ns[part], 0, stats.total_ns);
			sum += (uint64_t)breakdown.ns[part];
		}
		assert_int_equal(sum, stats.total_ns);
		for (size_t part = 0; part < NR_STORED_PARTS; part++)
			assert_int_equal(fitted.ns[part], breakdown.ns[part]);
	}
}

static void every_format_has_the_parts_of_a_sum(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_IO, split_stats());
	add_row(fixture->snapshot, fixture->db, 0, VMX_IO, split_stats());
	fixture->output.shows_breakdown = true;
	assert_shows(fixture, &format_text,
		     "Avg time                KVM      VMM Runqueue   Asleep  Polling   Halted\n");
	assert_shows(fixture, &format_text,
		     "( +-   0.00% )    1.00%   60.00%   20.00%   10.00%    5.00%    4.00%\n");
	assert_shows(fixture, &format_json,
		     "\"kvm_ns\":40000,\"vmm_ns\":2400000,\"runqueue_ns\":800000,"
		     "\"asleep_ns\":400000,\"polling_ns\":200000,\"halted_ns\":160000}");
	assert_shows(fixture, &format_csv,
		     ",40000,2400000,800000,400000,200000,160000,0,0,,,,,,,,,,,0\n");
}

static void csv_has_the_guest_time_of_each_tables_vcpus(void **state)
{
	struct fixture *fixture = *state;
	const struct vcpu_status times[] = {
		{ .vm = fixture->web, .vcpu = 0, .guest_ns = 1, .watched_ns = 10 },
		{ .vm = fixture->web, .vcpu = 1, .guest_ns = 2, .watched_ns = 20 },
		{ .vm = fixture->db, .vcpu = 0, .guest_ns = 4, .watched_ns = 40 },
	};

	add_row(fixture->snapshot, fixture->web, 0, VMX_IO, split_stats());
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		assert_int_equal(statuses_add(&fixture->interval.statuses, &times[i]), 0);
	fixture->output.shows_breakdown = true;
	assert_shows(fixture, &format_csv, ",7,70,,,,,,,,,,,63\n");
	fixture->spec.grouping = BY_VM;
	assert_shows(fixture, &format_csv, ",3,30,,,,,,,,,,,27\n");
	fixture->spec.grouping = BY_VCPU;
	assert_shows(fixture, &format_csv, ",1,10,,,,,,,,,,,9\n");
	assert_shows(fixture, &format_text,
		     "In the guest: pid 4711 (web-1), VCPU 1, 10.00% of 20ns\n");
}

static void names_are_the_last_column_and_other_has_no_code(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = &x86_ioport;
	add_row(fixture->snapshot, fixture->web, 0, key_with(ACCESS_WRITE, 0x3f8), split_stats());
	add_row(fixture->snapshot, fixture->web, 0, KEY_OTHER, STATS(1000));
	fixture->output.shows_breakdown = fixture->output.shows_names = true;
	assert_shows(fixture, &format_text, "Halted  Name\n");
	assert_shows(fixture, &format_text, "4.00%  serial");
	assert_shows(fixture, &format_json, "\"name\":\"0x3f8:POUT\",\"code\":1016,");
	assert_shows(fixture, &format_json, "\"name\":\"other\",\"code\":null,");
	assert_shows(fixture, &format_json, "\"halted_ns\":0,\"description\":null}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parts_add_up_even_if_they_were_read_ahead_of_the_total),
		fixture_test(every_format_has_the_parts_of_a_sum),
		fixture_test(csv_has_the_guest_time_of_each_tables_vcpus),
		fixture_test(names_are_the_last_column_and_other_has_no_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
