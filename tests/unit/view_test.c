// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <inttypes.h>

/* A view on one line: "[#VM/VCPU NAME=SAMPLES ...]" for each group, with "!" for a failed entry. */
static const char *outline(struct fixture *fixture)
{
	const struct view *view = fixture_view(fixture);
	FILE *stream = capture_begin();

	for (size_t i = 0; i < view->nr_groups; i++) {
		const struct group *group = &view->groups[i];

		if (group->vm)
			fprintf(stream, "[#%" PRIu32, group->vm->id);
		else
			fputs("[all", stream);
		if (group->has_vcpu)
			fprintf(stream, "/%" PRIu32, group->vcpu);
		for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
		     line++)
			fprintf(stream, " %s%s=%" PRIu64, line->reason.name,
				line->reason.is_failed_entry ? "!" : "", line->stats->samples);
		fputc(']', stream);
	}
	return capture_end();
}

static void add_exits(struct fixture *fixture, struct vm *vm, uint32_t vcpu, uint32_t reason,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_row(fixture->snapshot, vm, vcpu, reason, STATS(1000));
}

/* The counts are powers of two, so that a sum tells which rows are in it. */
static struct fixture *with_three_vms(struct fixture *fixture)
{
	add_exits(fixture, fixture->twin, 0, VMX_CPUID, 1);
	add_exits(fixture, fixture->web, 10, VMX_CPUID, 2);
	add_exits(fixture, fixture->db, 2, VMX_HLT, 4);
	add_exits(fixture, fixture->web, 0, VMX_HLT, 8);
	add_exits(fixture, fixture->db, 0, VMX_CPUID, 16);
	add_exits(fixture, fixture->web, 2, VMX_CPUID, 32);
	return fixture;
}

static void default_view_sums_over_vms_and_vcpus(void **state)
{
	struct fixture *fixture = with_three_vms(*state);

	assert_string_equal(outline(fixture), "[all CPUID=51 HLT=12]");
	assert_int_equal(fixture->view.groups[0].samples, 63);
	assert_int_equal(fixture->view.groups[0].total_ns, 63000);
}

static void groups_go_by_pid_and_two_vms_of_one_pid_stay_apart(void **state)
{
	struct fixture *fixture = with_three_vms(*state);

	fixture->spec.grouping = BY_VM;
	assert_string_equal(outline(fixture), "[#2 CPUID=16 HLT=4][#1 CPUID=34 HLT=8][#3 CPUID=1]");
	assert_int_equal(fixture->view.samples, 63);

	fixture->spec.grouping = BY_VCPU;
	assert_string_equal(outline(fixture), "[#2/0 CPUID=16][#2/2 HLT=4]"
					      "[#1/0 HLT=8][#1/2 CPUID=32][#1/10 CPUID=2]"
					      "[#3/0 CPUID=1]");
}

static void pid_selects_every_vm_of_its_process(void **state)
{
	struct fixture *fixture = with_three_vms(*state);

	add_range(&fixture->spec.selection.pids, 4711, 4711);
	assert_string_equal(outline(fixture), "[all CPUID=35 HLT=8]");
}

static void each_filter_narrows_what_the_others_leave(void **state)
{
	struct fixture *fixture = with_three_vms(*state);

	add_name(&fixture->spec.selection.vm_names, "web-1");
	assert_string_equal(outline(fixture), "[all CPUID=35 HLT=8]");
	add_range(&fixture->spec.selection.vcpus, 0, 2);
	assert_string_equal(outline(fixture), "[all CPUID=33 HLT=8]");
	add_name(&fixture->spec.selection.reasons, "hlt");
	assert_string_equal(outline(fixture), "[all HLT=8]");
	add_range(&fixture->spec.selection.pids, 900, 900);
	assert_string_equal(outline(fixture), "");
}

static void no_idle_takes_halts_out_of_the_totals_and_leaves_no_empty_group(void **state)
{
	struct fixture *fixture = with_three_vms(*state);

	fixture->spec.selection.omits_idle = true;
	assert_string_equal(outline(fixture), "[all CPUID=51]");
	assert_int_equal(fixture->view.samples, 51);
	assert_int_equal(fixture->view.groups[0].total_ns, 51000);

	fixture->spec.grouping = BY_VCPU;
	assert_string_equal(outline(fixture),
			    "[#2/0 CPUID=16][#1/2 CPUID=32][#1/10 CPUID=2][#3/0 CPUID=1]");
}

static void torn_row_with_time_but_no_samples_makes_no_line(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_HLT, (struct stats){ .total_ns = 500 });
	assert_string_equal(outline(fixture), "");
}

static void two_unknown_codes_never_share_a_line(void **state)
{
	struct fixture *fixture = *state;

	add_exits(fixture, fixture->web, 0, 200, 1);
	add_exits(fixture, fixture->web, 0, 201, 2);
	assert_string_equal(outline(fixture), "[all UNKNOWN(201)=2 UNKNOWN(200)=1]");
}

static void ties_go_by_code_with_a_failed_entry_after_its_namesake(void **state)
{
	struct fixture *fixture = *state;

	add_exits(fixture, fixture->web, 0, VMX_EPT_VIOLATION, 1);
	add_exits(fixture, fixture->web, 0, VMX_FAILED_INVALID_STATE, 1);
	add_exits(fixture, fixture->web, 0, 33, 1);
	add_exits(fixture, fixture->web, 0, VMX_HLT, 1);
	assert_string_equal(outline(fixture),
			    "[all HLT=1 INVALID_STATE=1 INVALID_STATE!=1 EPT_VIOLATION=1]");
}

static void every_sort_key_puts_its_greatest_first(void **state)
{
	/* No two keys give the same order. */
	static const struct {
		const char *key;
		uint32_t codes[4];
	} orders[] = {
		{ "sample", { 1, 2, 3, 4 } }, { "time", { 4, 3, 2, 1 } },
		{ "total", { 1, 3, 4, 2 } },  { "min", { 4, 1, 3, 2 } },
		{ "max", { 1, 3, 2, 4 } },    { "p99", { 3, 2, 4, 1 } },
	};
	struct fixture *fixture = *state;

	add_exits(fixture, fixture->web, 0, 1, 199);
	add_row(fixture->snapshot, fixture->web, 0, 1, STATS(50000));
	add_row(fixture->snapshot, fixture->web, 0, 2, STATS(10, 10, 10, 10000));
	add_row(fixture->snapshot, fixture->web, 0, 3, STATS(20, 20, 20000));
	add_row(fixture->snapshot, fixture->web, 0, 4, STATS(8000, 8000));

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		const struct line *lines;

		assert_string_equal(sort_keys[i].name, orders[i].key);
		fixture->spec.sort_key = &sort_keys[i];
		lines = fixture_view(fixture)->groups[0].lines;
		for (size_t line = 0; line < ARRAY_SIZE(orders[i].codes); line++)
			assert_int_equal(lines[line].reason.code, orders[i].codes[line]);
	}
	assert_null(sort_keys[ARRAY_SIZE(orders)].name);
}

static struct fixture *with_arm64_exits(struct fixture *fixture)
{
	fixture->snapshot->event = event_of("arm64", "vmexit");
	add_exits(fixture, fixture->web, 0, 0x80000000, 1);
	add_exits(fixture, fixture->web, 0, 0x16, 2);
	add_exits(fixture, fixture->web, 0, 0x01, 4);
	add_exits(fixture, fixture->db, 0, 0x24, 8);
	return fixture;
}

static void coarse_view_sums_refinements_and_can_still_leave_halts_out(void **state)
{
	struct fixture *fixture = with_arm64_exits(*state);

	fixture->spec.is_coarse = true;
	assert_string_equal(outline(fixture), "[all TRAP=14 IRQ=1]");
	fixture->spec.selection.omits_idle = true;
	assert_string_equal(outline(fixture), "[all TRAP=10 IRQ=1]");
}

static void coarse_name_selects_its_refinements(void **state)
{
	struct fixture *fixture = with_arm64_exits(*state);

	add_name(&fixture->spec.selection.reasons, "trap");
	assert_string_equal(outline(fixture), "[all DABT_LOW=8 WFx=4 HVC64=2]");
}

static void nested_exits_have_their_own_line_and_are_selected_by_the_plain_name(void **state)
{
	struct fixture *fixture = *state;

	add_exits(fixture, fixture->web, 0, VMX_CPUID, 1);
	add_exits(fixture, fixture->web, 0, NESTED | VMX_CPUID, 2);
	add_name(&fixture->spec.selection.reasons, "cpuid");
	assert_string_equal(outline(fixture), "[all CPUID=2 CPUID=1]");
	assert_true(fixture->view.groups[0].lines[0].reason.is_nested);
	assert_false(fixture->view.groups[0].lines[1].reason.is_nested);
}

/* As the collector does it. */
static void reduce_rows(struct fixture *fixture)
{
	struct snapshot whole = *fixture->snapshot;

	*fixture->snapshot = (struct snapshot){ .event = whole.event };
	for (size_t i = 0; i < whole.nr_rows; i++) {
		struct row row = whole.rows[i];

		if (view_reduce_row(&fixture->spec, &row))
			assert_int_equal(snapshot_add_row(fixture->snapshot, &row), 0);
	}
	snapshot_free(&whole);
}

static void reduced_rows_give_the_same_view_under_any_filter_and_grouping(void **state)
{
	struct fixture *fixture = *state;
	struct selection *selection = &fixture->spec.selection;

	for (int choice = 0; choice < 3 * 16; choice++) {
		char expected[256];

		fixture->spec.grouping = choice / 16;
		selection->omits_idle = choice & 1;
		if (choice & 2)
			add_range(&selection->pids, 4711, 4711);
		if (choice & 4)
			add_name(&selection->vm_names, "db");
		if (choice & 8)
			add_range(&selection->vcpus, 2, 9);

		snprintf(expected, sizeof(expected), "%s", outline(with_three_vms(fixture)));
		reduce_rows(fixture);
		assert_string_equal(outline(fixture), expected);

		selection_free(selection);
		snapshot_free(fixture->snapshot);
		fixture->snapshot->event = &vmx_exits;
	}
}

static void total_keeps_nothing_of_a_vm_that_the_view_sums_over(void **state)
{
	struct fixture *fixture = *state;

	add_name(&fixture->spec.selection.vm_names, "job");
	for (uint32_t id = 1; id <= 1000; id++) {
		struct vm *vm = vm_new(id, (pid_t)id, id % 4 ? "job" : "other");

		assert_non_null(vm);
		add_exits(fixture, vm, id, VMX_CPUID, 1);
		reduce_rows(fixture);
		assert_int_equal(vm->references, 1);
		vm_put(vm);
	}
	assert_int_equal(fixture->snapshot->nr_rows, 1);
	assert_string_equal(outline(fixture), "[all CPUID=750]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(default_view_sums_over_vms_and_vcpus),
		fixture_test(groups_go_by_pid_and_two_vms_of_one_pid_stay_apart),
		fixture_test(pid_selects_every_vm_of_its_process),
		fixture_test(each_filter_narrows_what_the_others_leave),
		fixture_test(no_idle_takes_halts_out_of_the_totals_and_leaves_no_empty_group),
		fixture_test(torn_row_with_time_but_no_samples_makes_no_line),
		fixture_test(two_unknown_codes_never_share_a_line),
		fixture_test(ties_go_by_code_with_a_failed_entry_after_its_namesake),
		fixture_test(every_sort_key_puts_its_greatest_first),
		fixture_test(coarse_view_sums_refinements_and_can_still_leave_halts_out),
		fixture_test(coarse_name_selects_its_refinements),
		fixture_test(nested_exits_have_their_own_line_and_are_selected_by_the_plain_name),
		fixture_test(reduced_rows_give_the_same_view_under_any_filter_and_grouping),
		fixture_test(total_keeps_nothing_of_a_vm_that_the_view_sums_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
