// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/top_rig.h"

/* Each makes one exit, and has ended. */
static void count_short_vms(uint32_t first_id, uint32_t nr_vms)
{
	for (uint32_t id = first_id; id < first_id + nr_vms; id++) {
		struct vm *vm = vm_new(id, (pid_t)(10000 + id), "short");

		vm->has_ended = true;
		count(vm, id % 7, VMX_CPUID, 1, 1000);
		vm_put(vm);
	}
	end_interval();
}

static void enter_goes_down_and_escape_comes_back_to_the_same_line(void **state)
{
	count_two_vms();
	assert_after("j", "all VMs 350, >web-1 310, db 40");
	assert_after("\nj", "all vCPUs 310, >vCPU 1 210, vCPU 0 100");
	assert_after("\nG", "all reasons 210, CPUID 200, >HLT 10");
	assert_after("\n\n\n\n", ">HLT 10");
	assert_int_equal(rig.state.spec.level, LEVEL_HEATMAP);
	assert_after(ESC ESC, "all reasons 210, CPUID 200, >HLT 10");
	assert_after(ESC, "all vCPUs 310, >vCPU 1 210, vCPU 0 100");
	assert_after(ESC ESC ESC, "all VMs 350, >web-1 310, db 40");
}

static void sums_open_straight_to_their_reasons(void **state)
{
	count_two_vms();
	assert_after("\n", ">all reasons 350, CPUID 300, IO_INSTRUCTION 40, HLT 10");
	assert_after(ESC "j\n\n", ">all reasons 310, CPUID 300, HLT 10");
}

static void cursor_stays_on_its_vm_as_the_order_changes_and_as_it_falls_quiet(void **state)
{
	count_two_vms();
	press('j');
	count(rig.fixture->db, 0, VMX_IO, 5, 1000);
	end_interval();
	assert_after("", "all VMs 5, db 5, >web-1 0");
	assert_after("c", "all VMs 355, >web-1 310, db 45");
}

static void sorting_goes_through_the_columns_and_then_the_name(void **state)
{
	static const char *const keys[] = { "total", "min", "time", "p99", "max" };

	count_two_vms();
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		assert_after("s", ">all VMs 350, db 40, web-1 310");
		assert_string_equal(rig.state.spec.sort_key->name, keys[i]);
	}
	count(rig.fixture->web, 10, VMX_IO, 9, 1000);
	count(rig.fixture->web, 2, VMX_IO, 5, 1000);
	end_interval();
	assert_after("sG\n", ">all vCPUs 14, vCPU 0 0, vCPU 1 0, vCPU 2 5, vCPU 10 9");
	assert_after("s", ">all vCPUs 14, vCPU 10 9, vCPU 2 5, vCPU 0 0, vCPU 1 0");
	press_all("<<");
	assert_string_equal(rig.state.spec.sort_key->name, "max");
}

static void filter_hides_lines_of_its_own_level_but_not_from_the_sum(void **state)
{
	rig.fixture->db->labels[VM_UUID] = "12ab";
	count_two_vms();
	assert_after("/WE\xc3\xa9", ">all VMs 350");
	assert_after("\x7f\n", "all VMs 350, >web-1 310");
	assert_after("\n", ">all vCPUs 310, vCPU 1 210, vCPU 0 100");
	assert_after(ESC, "all VMs 350, >web-1 310");
	assert_after(ESC "/900", "all VMs 350, >db 40");
	assert_after("\x15"
		     "12AB",
		     "all VMs 350, >db 40");
	assert_after("q" ESC, ">all VMs 350, web-1 310, db 40");
	assert_false(rig.state.wants_quitting);
}

static void halts_leave_every_sum_but_one_that_is_open_stays(void **state)
{
	count_two_vms();
	assert_after("i", ">all VMs 340, web-1 300, db 40");
	assert_string_equal(heat(), "0 0 340");
	assert_after("i\nG\ni", ">HLT 10");
	assert_string_equal(heat(), "0 0 10");
	assert_after(ESC, ">all reasons 340, CPUID 300, IO_INSTRUCTION 40");
}

static void reason_option_holds_for_the_tables_and_the_heat_map(void **state)
{
	add_name(&rig.options.view.selection.reasons, "cpuid");
	count_two_vms();
	assert_after("", ">all VMs 300, web-1 300, db 0");
	assert_string_equal(heat(), "0 0 300");
}

static void pause_holds_every_level_and_loses_nothing(void **state)
{
	count_two_vms();
	press('p');
	for (uint64_t samples = 1; samples <= 2; samples++) {
		count(rig.fixture->db, 0, VMX_IO, samples, 1000);
		end_interval();
	}
	assert_after("G\n", ">all vCPUs 40, vCPU 0 40");
	assert_string_equal(heat(), "0 0 40");
	assert_after("p", ">all vCPUs 3, vCPU 0 3");
	assert_int_equal(rig.state.table.duration_ns, 2 * NSEC_PER_SEC);
	assert_string_equal(heat(), "40 1 2");
	assert_after("c", ">all vCPUs 43, vCPU 0 43");
}

static void reset_starts_the_total_again_and_keeps_the_lines(void **state)
{
	rig.interval.snapshots->drops[DROP_MISSED] = 7;
	count_two_vms();
	assert_after("cr", ">all VMs 0, db 0, web-1 0");
	assert_int_equal(snapshot_dropped(rig.state.figures.total.snapshots), 0);
	count_two_vms();
	assert_after("", ">all VMs 350, web-1 310, db 40");
	assert_int_equal(rig.state.table.duration_ns, NSEC_PER_SEC);
}

static void vms_of_one_process_are_told_apart(void **state)
{
	count(rig.fixture->twin, 0, VMX_IO, 1, 1000);
	count_two_vms();
	assert_after("G", "all VMs 351, web-1 #1 310, db 40, >web-1 #3 1");
	assert_after("\n\n", ">all reasons 1, IO_INSTRUCTION 1");
}

static void ended_vm_stays_while_it_is_open_however_many_follow(void **state)
{
	count_two_vms();
	press_all("G\n");
	rig.fixture->db->has_ended = true;
	count_short_vms(100, 50);
	count_short_vms(200, 50);
	assert_after("c", ">all vCPUs 40, vCPU 0 40");
	end_interval();
	assert_after("c" ESC, "all VMs 0, >db 0, web-1 0");
	press('g');
	end_interval();
	assert_after("", ">all VMs 0, web-1 0");
}

static void churn_keeps_the_total_exact_and_the_rows_few_even_in_a_pause(void **state)
{
	const struct figures *figures = &rig.state.figures;

	for (uint32_t round = 0; round < 1000; round++) {
		if (round == 300 || round == 900)
			press('p');
		count_short_vms(10 + 5 * round, 5);
		assert_in_range(figures->total.snapshots->nr_rows, 1, MAX_ENDED_VMS + 1);
		assert_in_range(figures->backlog.snapshots->nr_rows, 0, MAX_ENDED_VMS + 1);
		assert_in_range(figures->total.statuses.nr_items, 1, MAX_ENDED_VMS + 1);
		assert_in_range(figures->backlog.statuses.nr_items, 0, MAX_ENDED_VMS + 1);
	}
	assert_int_equal(rig.state.table.nr_entries, 1 + 5);
	assert_int_equal(figures->histories->nr_intervals, HISTORY_MAX_INTERVALS);
	press('c');
	assert_int_equal(rig.state.table.entries[0].stats.samples, 5000);
	assert_after("j\n", ">all reasons 4984, CPUID 4984");
	assert_string_equal(heat(), "? ? ?");
}

static void late_interval_fills_the_columns_that_it_took(void **state)
{
	count_two_vms();
	rig.step++;
	count(rig.fixture->db, 0, VMX_IO, 8, 1000);
	end_interval();
	assert_string_equal(heat(), "350 4 4");
}

static void count_many_vcpus(void)
{
	for (uint32_t vcpu = 0; vcpu <= HISTORY_MAX_VCPU_ROWS; vcpu++)
		count(rig.fixture->web, vcpu, VMX_CPUID, vcpu ? 1 : 9, 1000);
	end_interval();
}

static void large_host_has_each_vms_history_and_a_vcpus_from_when_it_is_chosen(void **state)
{
	count_two_vms();
	count_many_vcpus();
	press_all("j\nj");
	count_many_vcpus();
	assert_string_equal(heat(), "100 ? 9");
	press('g');
	assert_string_equal(heat(), "310 4105 4105");
	assert_int_equal(rig.state.figures.histories->intervals[2].nr_rows, 2);
}

static void history_forgets_the_oldest_to_stay_within_its_memory(void **state)
{
	struct history *history = rig.state.figures.histories;
	const struct focus *focus = &rig.state.spec.focus;
	struct snapshot *interval = rig.interval.snapshots;
	uint64_t samples_ns[NR_BANDS];
	struct heatmap map;

	interval->event = &vmx_exits;
	for (uint32_t band = 0; band < NR_BANDS; band++)
		samples_ns[band] = bucket_low_ns(band * BUCKETS_PER_BAND);
	for (uint32_t vcpu = 0; vcpu < 4000; vcpu++)
		add_row(interval, rig.fixture->web, vcpu, VMX_IO, stats_of(samples_ns, NR_BANDS));
	for (uint64_t step = 1; step <= 25; step++)
		assert_int_equal(history_add(history, interval, step, focus), 0);

	/* 48 MiB / (4,000 * (24 + 64 * 8)) */
	assert_int_equal(history->nr_intervals, 23);
	assert_int_equal(heatmap_init(&map, 26), 0);
	history_plot(history, focus, false, 25, &map);
	for (size_t column = 0; column < 26; column++)
		assert_int_equal(map.columns[column].is_unknown, column == 1 || column == 2);
	assert_near(map.columns[3].samples[9], 4000, 0);
	heatmap_free(&map);
}

static void window_follows_the_cursor_and_moves_no_more_than_it_must(void **state)
{
	for (uint32_t vcpu = 0; vcpu < 300; vcpu++)
		count(rig.fixture->web, vcpu, VMX_IO, 1, 1000);
	end_interval();
	press_all("j\n");
	assert_int_equal(state_scroll_table(&rig.state, 10), 1);
	press(PRESS_PAGE_DOWN);
	press('j');
	assert_int_equal(state_scroll_table(&rig.state, 10), 2);
	press_all("kkk");
	assert_int_equal(state_scroll_table(&rig.state, 10), 2);
	press(PRESS_END);
	assert_int_equal(state_scroll_table(&rig.state, 10), 291);
	assert_int_equal(state_scroll_table(&rig.state, 50), 251);
	press(PRESS_HOME);
	assert_int_equal(state_scroll_table(&rig.state, 10), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(enter_goes_down_and_escape_comes_back_to_the_same_line),
		rig_test(sums_open_straight_to_their_reasons),
		rig_test(cursor_stays_on_its_vm_as_the_order_changes_and_as_it_falls_quiet),
		rig_test(sorting_goes_through_the_columns_and_then_the_name),
		rig_test(filter_hides_lines_of_its_own_level_but_not_from_the_sum),
		rig_test(halts_leave_every_sum_but_one_that_is_open_stays),
		rig_test(reason_option_holds_for_the_tables_and_the_heat_map),
		rig_test(pause_holds_every_level_and_loses_nothing),
		rig_test(reset_starts_the_total_again_and_keeps_the_lines),
		rig_test(vms_of_one_process_are_told_apart),
		rig_test(ended_vm_stays_while_it_is_open_however_many_follow),
		rig_test(churn_keeps_the_total_exact_and_the_rows_few_even_in_a_pause),
		rig_test(late_interval_fills_the_columns_that_it_took),
		rig_test(large_host_has_each_vms_history_and_a_vcpus_from_when_it_is_chosen),
		rig_test(history_forgets_the_oldest_to_stay_within_its_memory),
		rig_test(window_follows_the_cursor_and_moves_no_more_than_it_must),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
