// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#define HEADER                                                                                    \
	"time,duration_ns,event,dropped,pid,vm,vm_id,vcpu,name,code,failed_entry,nested,samples," \
	"total_ns,min_ns,max_ns,mean_ns,stddev_ns,p50_ns,p90_ns,p99_ns,p999_ns"
#define LIST_START \
	"pid,vm,vms,vcpus,manager,uuid,manager_id,vm_namespace,pod_uid,cgroup\n900,\"db\",1,2,,,,,,\n"
#define START "2026-01-02T03:04:05Z,5000000000,vmexit,"
#define CPUID_FIELDS "\"CPUID\",10,0,0,3,6000,1000,3000,2000,1000,1984,3000,3000,3000"
#define HLT_FIELDS "\"HLT\",12,0,0,1,94000,94000,94000,94000,0,94000,94000,94000,94000"
#define ONE_US_FIELDS "1,1000,1000,1000,1000,0,1000,1000,1000,1000"

static const char *header(bool shows_histograms)
{
	format_csv.begin(&(struct output){ .stream = capture_begin(),
					   .shows_histograms = shows_histograms });
	return capture_end();
}

static const char *records(struct fixture *fixture)
{
	return fixture_report(fixture, &format_csv);
}

static void header_has_fixed_names_in_a_fixed_order(void **state)
{
	assert_string_equal(header(false), HEADER "\n");
	assert_string_equal(header(true), HEADER ",histogram\n");
}

static void each_line_is_a_record_and_what_is_summed_over_is_blank(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	assert_string_equal(records(fixture),
			    START "0,,,,," CPUID_FIELDS "\n" START "0,,,,," HLT_FIELDS "\n");
	fixture->spec.grouping = BY_VCPU;
	assert_string_equal(records(fixture), START "0,4711,\"web-1\",1,2," CPUID_FIELDS "\n" START
						    "0,4711,\"web-1\",1,2," HLT_FIELDS "\n");
}

static void histogram_is_one_field(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture->output.shows_histograms = true;
	assert_string_equal(records(fixture),
			    START "0,,,,," CPUID_FIELDS ",960=1 1920=1 2816=1\n" START
				  "0,,,,," HLT_FIELDS ",90112=1\n");
}

static void failed_entry_is_a_1(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_FAILED_INVALID_STATE, STATS(1000));
	assert_string_equal(records(fixture),
			    START "0,,,,,\"INVALID_STATE\",33,1,0," ONE_US_FIELDS "\n");
}

static void report_without_exits_still_has_a_full_record_with_its_drops(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->drops[DROP_VCPUS_FULL] = 42;
	assert_string_equal(records(fixture), START "42,,,,,,,,,0,,,,,,,,,\n");
	fixture->output.shows_histograms = true;
	assert_string_equal(records(fixture), START "42,,,,,,,,,0,,,,,,,,,,\n");
}

static void silent_tracepoints_give_a_blank_count_not_a_zero(void **state)
{
	struct fixture *fixture = *state;

	fixture->interval.state = SOURCE_SILENT;
	assert_string_equal(records(fixture), START "0,,,,,,,,,,,,,,,,,,\n");
}

static void vm_name_in_a_report_cannot_add_a_field_or_run_as_a_formula(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_vm(fixture, "=A(\"b\",1)");
	fixture->spec.grouping = BY_VM;
	assert_string_equal(records(fixture), START
			    "0,7,\"'=A(\"\"b\"\",1)\",4,,\"CPUID\",10,0,0," ONE_US_FIELDS "\n");
}

static void list_keeps_every_name_as_text(void **state)
{
	static const struct {
		const char *name;
		const char *field;
	} cases[] = {
		{ "007", "\"007\"" },
		{ "a,b", "\"a,b\"" },
		{ "\"", "\"\"\"\"" },
		{ "=1", "\"'=1\"" },
		{ "+1", "\"'+1\"" },
		{ "-1", "\"'-1\"" },
		{ "@a", "\"'@a\"" },
		{ "a=1", "\"a=1\"" },
		{ "", "\"\"" },
		{ " =1", "\"' =1\"" },
		{ "＝1", "\"'＝1\"" },
		{ "a;b", "\"a;b\"" },
		{ "a;=1;-1", "\"a;'=1;'-1\"" },
		{ ";\"=1", "\";'\"\"=1\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char expected[256];

		snprintf(expected, sizeof(expected), LIST_START "4194304,%s,3,288,,,,,,\n",
			 cases[i].field);
		assert_string_equal(list_with_name(&format_csv, cases[i].name), expected);
	}
}

static void labels_follow_in_the_list_and_are_text_too(void **state)
{
	const struct vm_names names = { .name = "a",
					.labels = { "m", "u", "=1", "", "p", "/c,d" } };

	assert_string_equal(list_with_names(&format_csv, &names),
			    LIST_START "4194304,\"a\",3,288,\"m\",\"u\",\"'=1\",,\"p\",\"/c,d\"\n");
}

static void nested_exit_is_a_1(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, NESTED | VMX_CPUID, STATS(1000));
	assert_string_equal(records(fixture), START "0,,,,,\"CPUID\",10,0,1," ONE_US_FIELDS "\n");
}

static void total_beyond_64_bits_has_every_digit(void **state)
{
	fixture_add_ages(*state);
	assert_non_null(strstr(records(*state), ",400000000,24000000000000000000,50000000000,"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(header_has_fixed_names_in_a_fixed_order),
		fixture_test(each_line_is_a_record_and_what_is_summed_over_is_blank),
		fixture_test(histogram_is_one_field),
		fixture_test(failed_entry_is_a_1),
		fixture_test(report_without_exits_still_has_a_full_record_with_its_drops),
		fixture_test(silent_tracepoints_give_a_blank_count_not_a_zero),
		fixture_test(vm_name_in_a_report_cannot_add_a_field_or_run_as_a_formula),
		cmocka_unit_test(list_keeps_every_name_as_text),
		cmocka_unit_test(labels_follow_in_the_list_and_are_text_too),
		fixture_test(nested_exit_is_a_1),
		fixture_test(total_beyond_64_bits_has_every_digit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
