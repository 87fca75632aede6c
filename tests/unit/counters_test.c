// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* KVM's statistics: from their BTF to their names, and from intervals to reports. */
#include "tests/unit/support.h"

#include "src/counters/kernel/source.h"
#include "src/counters/print.h"

/* As x86 has them, in small: a struct within, a histogram, and a union that names words twice. */
static struct btf *made_up_kvm(void)
{
	struct btf *btf = btf__new_empty();
	const int word = btf__add_int(btf, "u64", 8, 0);
	const int histogram = btf__add_array(btf, word, word, 3);
	int generic, sizes, pages, stat;

	generic = btf__add_struct(btf, "generic", 32);
	btf__add_field(btf, "wait_hist", histogram, 0, 0);
	btf__add_field(btf, "blocking", word, 192, 0);
	sizes = btf__add_struct(btf, NULL, 8);
	btf__add_field(btf, "pages_4k", word, 0, 0);
	pages = btf__add_union(btf, NULL, 8);
	btf__add_field(btf, NULL, sizes, 0, 0);
	btf__add_field(btf, "pages", word, 0, 0);
	stat = btf__add_struct(btf, "stat", 56);
	btf__add_field(btf, "generic", generic, 0, 0);
	btf__add_field(btf, "exits", word, 256, 0);
	btf__add_field(btf, NULL, pages, 320, 0);
	btf__add_field(btf, "max_depth", word, 384, 0);
	btf__add_struct(btf, "kvm_vcpu", 128);
	btf__add_field(btf, "stat", stat, 512, 0);
	btf__add_struct(btf, "kvm", 64);
	btf__add_field(btf, "stat", generic, 64, 0);
	btf__add_enum(btf, "kvm_apicv_inhibit", 4);
	btf__add_enum_value(btf, "APICV_INHIBIT_REASON_PIT_REINJ", 9);
	btf__add_enum_value(btf, "NR_APICV_INHIBIT_REASONS", 10);
	return btf;
}

static void the_names_and_places_are_those_of_the_kernels_types(void **state)
{
	static const struct statistic expected[] = {
		{ "wait_hist", COUNTER_CUMULATIVE, 0, 3 }, { "blocking", COUNTER_LEVEL, 3, 1 },
		{ "exits", COUNTER_CUMULATIVE, 4, 1 },	   { "pages_4k", COUNTER_LEVEL, 5, 1 },
		{ "max_depth", COUNTER_PEAK, 6, 1 },
	};
	struct btf *btf = made_up_kvm();
	struct stat_layout layout = {};

	assert_int_equal(stat_layout_read(&layout, btf), 0);
	assert_int_equal(layout.of_vcpu.offset, 64);
	assert_int_equal(layout.of_vcpu.nr_items, ARRAY_SIZE(expected));
	assert_memory_equal(layout.of_vcpu.items, expected, sizeof(expected));
	assert_int_equal(layout.of_vm.offset, 8);
	assert_string_equal(layout.inhibit_names[9], "apicv_inhibit_pit_reinj");
	assert_string_equal(layout.inhibit_names[10], "");
	assert_false(layout.has_master_clock);
	stat_layout_free(&layout);
	btf__free(btf);
}

static void a_counter_that_was_cleared_has_risen_from_0(void **state)
{
	uint64_t last = 0;

	assert_int_equal(counter_advance(&last, 100), 100);
	assert_int_equal(counter_advance(&last, 130), 30);
	assert_int_equal(counter_advance(&last, 7), 7);
}

static void a_pattern_is_a_list_of_whole_globs(void **state)
{
	assert_true(pattern_matches("halt_*,exits", "exits"));
	assert_true(pattern_matches("halt_*,exits", "halt_wakeup"));
	assert_false(pattern_matches("halt_*,exits", "io_exits"));
	assert_false(pattern_matches("", "exits"));
}

/* In each interval, both VMs count 10 exits, and have so many pages and a peak of half that. */
static void add_interval(struct fixture *fixture, uint64_t web_pages, uint64_t db_pages)
{
	const struct counter counters[] = {
		{ fixture->web, 0, COUNTER_CUMULATIVE, 10, "exits" },
		{ fixture->db, 1, COUNTER_CUMULATIVE, 10, "exits" },
		{ fixture->db, 1, COUNTER_CUMULATIVE, 0, "invlpg" },
		{ fixture->web, NO_VCPU, COUNTER_LEVEL, web_pages, "pages" },
		{ fixture->db, NO_VCPU, COUNTER_LEVEL, db_pages, "pages" },
		{ fixture->web, NO_VCPU, COUNTER_PEAK, web_pages / 2, "max" },
		{ fixture->db, NO_VCPU, COUNTER_PEAK, db_pages / 2, "max" },
	};
	struct counters next = {};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		assert_int_equal(view_add_counter(&fixture->spec, &next, counters[i]), 0);
	assert_int_equal(counters_extend(&fixture->interval.counters, &next, NULL), 0);
	counters_free(&next);
}

static const char *report(struct fixture *fixture, const struct format *format)
{
	const struct output output = { .format = format, .stream = capture_begin() };

	assert_int_equal(counters_report(&output, &fixture->interval, &fixture->spec), 0);
	return capture_end();
}

static void counts_add_up_over_time_and_levels_do_not(void **state)
{
	add_interval(*state, 1000, 2000);
	add_interval(*state, 40, 60);
	assert_string_equal(
		strstr(report(*state, &format_text), "KVM's"),
		"KVM's counters for all VMs:\n\n"
		"                                 Counter          Count           Rate\n\n"
		"                                   exits             40          8.0/s\n\n"
		"                                   Level            Now\n\n"
		"                                     max             30\n"
		"                                   pages            100\n\n");
}

static void json_and_csv_keep_the_zeros_and_each_owner(void **state)
{
	struct fixture *fixture = *state;

	fixture->spec.grouping = BY_VCPU;
	add_name(&fixture->spec.selection.vm_names, "db");
	add_interval(fixture, 40, 60);
	assert_string_equal(
		strstr(report(fixture, &format_json), "\"rows\""),
		"\"rows\":[{\"pid\":900,\"vm\":\"db\",\"vm_id\":2,\"vcpu\":1,\"name\":\"exits\",\"count\":10},"
		"{\"pid\":900,\"vm\":\"db\",\"vm_id\":2,\"vcpu\":1,\"name\":\"invlpg\",\"count\":0}],"
		"\"levels\":[{\"pid\":900,\"vm\":\"db\",\"vm_id\":2,\"vcpu\":null,\"name\":\"max\",\"value\":30},"
		"{\"pid\":900,\"vm\":\"db\",\"vm_id\":2,\"vcpu\":null,\"name\":\"pages\",\"value\":60}]}\n");
	assert_non_null(strstr(report(fixture, &format_csv),
			       ",5000000000,0,900,\"db\",2,,\"pages\",,60\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_names_and_places_are_those_of_the_kernels_types),
		cmocka_unit_test(a_counter_that_was_cleared_has_risen_from_0),
		cmocka_unit_test(a_pattern_is_a_list_of_whole_globs),
		fixture_test(counts_add_up_over_time_and_levels_do_not),
		fixture_test(json_and_csv_keep_the_zeros_and_each_owner),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
