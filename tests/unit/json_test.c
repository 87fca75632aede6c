// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <jansson.h>

#define START "{\"time\":\"2026-01-02T03:04:05Z\",\"duration_ns\":5000000000,\"event\":\"vmexit\","
#define NO_DROPS                        \
	"\"dropped\":0,\"dropped_by\":" \
	"{\"rows_full\":0,\"vcpus_full\":0,\"exit_unseen\":0,\"entry_unseen\":0,\"missed\":0,\"ring_full\":0},"
#define END ",\"stuck\":[],\"paused\":[],\"throttled\":[]}\n"

/* Parses the report back and returns one member of its first row, which the caller releases. */
static json_t *first_row_member(struct fixture *fixture, const char *name)
{
	json_t *report = json_loads(fixture_report(fixture, &format_json), JSON_REJECT_DUPLICATES,
				    NULL);
	json_t *member = json_object_get(json_array_get(json_object_get(report, "rows"), 0), name);

	assert_non_null(member);
	json_incref(member);
	json_decref(report);
	return member;
}

/* @expected is compact JSON. */
static void assert_member(struct fixture *fixture, const char *name, const char *expected)
{
	json_t *member = first_row_member(fixture, name);

	json_dumpf(member, capture_begin(), JSON_COMPACT | JSON_ENCODE_ANY);
	json_decref(member);
	assert_string_equal(capture_end(), expected);
}

static void report_is_one_line_with_fixed_names_in_a_fixed_order(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture->spec.grouping = BY_VCPU;
	assert_string_equal(
		fixture_report(fixture, &format_json), START
		"\"state\":\"counting\"," NO_DROPS "\"rows\":["
		"{\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,\"vcpu\":2,\"name\":\"CPUID\","
		"\"code\":10,\"failed_entry\":false,\"nested\":false,\"samples\":3,\"total_ns\":6000,"
		"\"min_ns\":1000,\"max_ns\":3000,\"mean_ns\":2000,\"stddev_ns\":1000,"
		"\"p50_ns\":1984,\"p90_ns\":3000,\"p99_ns\":3000,\"p999_ns\":3000},"
		"{\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,\"vcpu\":2,\"name\":\"HLT\","
		"\"code\":12,\"failed_entry\":false,\"nested\":false,\"samples\":1,\"total_ns\":94000,"
		"\"min_ns\":94000,\"max_ns\":94000,\"mean_ns\":94000,\"stddev_ns\":0,"
		"\"p50_ns\":94000,\"p90_ns\":94000,\"p99_ns\":94000,\"p999_ns\":94000}]" END);
}

static void what_is_summed_over_is_null(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	assert_member(fixture, "pid", "null");
	assert_member(fixture, "vm", "null");
	assert_member(fixture, "vm_id", "null");
	assert_member(fixture, "vcpu", "null");

	fixture->spec.grouping = BY_VM;
	assert_member(fixture, "pid", "4711");
	assert_member(fixture, "vcpu", "null");
}

static void each_percentile_has_its_own_rank(void **state)
{
	struct fixture *fixture = *state;

	/* Ranks 500, 900, 990 and 999 are each the last at their time: the middle of a bucket. */
	for (int rank = 1; rank <= 1000; rank++) {
		const int octave = (rank > 1) + (rank > 500) + (rank > 900) + (rank > 990) +
				   (rank > 999);

		add_row(fixture->snapshot, fixture->web, 0, VMX_IO, STATS(UINT64_C(136) << octave));
	}
	assert_member(fixture, "p50_ns", "272");
	assert_member(fixture, "p90_ns", "544");
	assert_member(fixture, "p99_ns", "1088");
	assert_member(fixture, "p999_ns", "2176");
}

static void mean_and_deviation_round_to_the_nearest_ns(void **state)
{
	struct fixture *fixture = *state;

	/* 100.67 and 0.58 */
	add_row(fixture->snapshot, fixture->web, 0, VMX_IO, STATS(100, 101, 101));
	assert_member(fixture, "mean_ns", "101");
	assert_member(fixture, "stddev_ns", "1");
}

static void failed_entry_is_a_flag_beside_the_plain_name_and_code(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_FAILED_INVALID_STATE, STATS(1000));
	assert_member(fixture, "name", "\"INVALID_STATE\"");
	assert_member(fixture, "code", "33");
	assert_member(fixture, "failed_entry", "true");
}

static void any_vm_name_comes_back_as_the_same_text(void **state)
{
	static const char *const names[] = {
		"100", "1e5", "null", "=1+1", "a\",\"b\\", "%s", "żółw"
	};
	struct fixture *fixture = *state;

	fixture->spec.grouping = BY_VM;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		json_t *name;

		snapshot_free(fixture->snapshot);
		fixture->snapshot->event = &vmx_exits;
		fixture_add_vm(fixture, names[i]);
		name = first_row_member(fixture, "vm");
		assert_true(json_is_string(name));
		assert_string_equal(json_string_value(name), names[i]);
		json_decref(name);
	}
}

static void total_beyond_63_bits_stays_positive(void **state)
{
	struct fixture *fixture = *state;
	json_t *total;

	add_row(fixture->snapshot, fixture->web, 0, VMX_HLT,
		STATS(5000000000000000000, 5000000000000000000));
	total = first_row_member(fixture, "total_ns");
	assert_near(json_number_value(total), 1e19, 0);
	json_decref(total);
}

static void histogram_lists_occupied_buckets_and_the_last_has_no_end(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_HLT, STATS(1000, NSEC_PER_HOUR, 1001));
	fixture->output.shows_histograms = true;
	assert_member(fixture, "histogram",
		      "[{\"low_ns\":960,\"high_ns\":1024,\"samples\":2},"
		      "{\"low_ns\":128849018880,\"high_ns\":null,\"samples\":1}]");
}

static void state_says_why_there_are_no_rows(void **state)
{
	struct fixture *fixture = *state;

	fixture->interval.state = SOURCE_WAITING;
	assert_string_equal(fixture_report(fixture, &format_json),
			    START "\"state\":\"waiting\"," NO_DROPS "\"rows\":[]" END);
	fixture->interval.state = SOURCE_SILENT;
	assert_string_equal(fixture_report(fixture, &format_json),
			    START "\"state\":\"silent\"," NO_DROPS "\"rows\":[]" END);
}

static void drops_are_given_in_all_and_by_cause(void **state)
{
	struct fixture *fixture = *state;

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		fixture->snapshot->drops[cause] = UINT64_C(1) << cause;
	assert_string_equal(fixture_report(fixture, &format_json),
			    START "\"state\":\"counting\",\"dropped\":63,\"dropped_by\":"
				  "{\"rows_full\":1,\"vcpus_full\":2,\"exit_unseen\":4,"
				  "\"entry_unseen\":8,\"missed\":16,\"ring_full\":32},"
				  "\"rows\":[]" END);
}

static void list_has_one_object_a_line(void **state)
{
	const struct vm_names names = { .name = "100",
					.labels = { "m", "u", "7", "n", "p", "/c" } };

	assert_string_equal(
		list_with_names(&format_json, &names),
		"{\"pid\":900,\"vm\":\"db\",\"vms\":1,\"vcpus\":2,\"manager\":null,\"uuid\":null,"
		"\"manager_id\":null,\"vm_namespace\":null,\"pod_uid\":null,\"cgroup\":null}\n"
		"{\"pid\":4194304,\"vm\":\"100\",\"vms\":3,\"vcpus\":288,\"manager\":\"m\",\"uuid\":\"u\","
		"\"manager_id\":\"7\",\"vm_namespace\":\"n\",\"pod_uid\":\"p\",\"cgroup\":\"/c\"}\n");
}

static void total_beyond_64_bits_keeps_its_mean_and_deviation(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_ages(fixture);
	assert_member(fixture, "total_ns", "2.4e19");
	assert_member(fixture, "mean_ns", "60000000000");
	/* 10 s * sqrt(n / (n - 1)) is 12.50000002 ns more. */
	assert_near(stats_deviation_ns(fixture->view.groups[0].lines[0].stats), 1e10 + 12.5, 1e-3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(report_is_one_line_with_fixed_names_in_a_fixed_order),
		fixture_test(what_is_summed_over_is_null),
		fixture_test(each_percentile_has_its_own_rank),
		fixture_test(mean_and_deviation_round_to_the_nearest_ns),
		fixture_test(failed_entry_is_a_flag_beside_the_plain_name_and_code),
		fixture_test(any_vm_name_comes_back_as_the_same_text),
		fixture_test(total_beyond_63_bits_stays_positive),
		fixture_test(histogram_lists_occupied_buckets_and_the_last_has_no_end),
		fixture_test(state_says_why_there_are_no_rows),
		fixture_test(drops_are_given_in_all_and_by_cause),
		cmocka_unit_test(list_has_one_object_a_line),
		fixture_test(total_beyond_64_bits_keeps_its_mean_and_deviation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
