// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Several events at once, the keys that a guest makes up, and those who are stuck or paused. */
#include "tests/unit/top_rig.h"

static void count_both_events(void)
{
	count_event(KEYED, rig.fixture->web, 1, WRITE(0x3f8), 7, 1000);
	count_event(KEYED, rig.fixture->web, 1, 0x3f8, 2, 1000);
	count_two_vms();
}

static void switching_keeps_the_vm_and_the_vcpu_even_where_they_have_no_rows(void **state)
{
	rig_add_ports();
	count_both_events();
	assert_after("Ge", "all VMs 9, web-1 9, >db 0");
	assert_after("k\nG", "all vCPUs 9, vCPU 1 9, >vCPU 0 0");
	assert_after("\t", "all vCPUs 310, vCPU 1 210, >vCPU 0 100");
	assert_after("k\nE", ">all keys 9, 0x3f8:W 7, 0x3f8:R 2");
}

static void switching_leaves_a_key_and_its_filter_but_keeps_the_heat_map_of_all(void **state)
{
	rig_add_ports();
	count_both_events();
	assert_after("\n/hlt\n\n", ">HLT 10");
	assert_after("e", ">all keys 9, 0x3f8:W 7, 0x3f8:R 2");
	assert_after("\n\ne", ">all reasons 350");
	assert_int_equal(rig.state.spec.level, LEVEL_HEATMAP);
}

static void each_event_has_its_total_and_history_while_another_is_shown(void **state)
{
	rig_add_ports();
	count_both_events();
	press('p');
	count_both_events();
	count_both_events();
	assert_after("pe", ">all VMs 18, web-1 18, db 0");
	assert_after("c", ">all VMs 27, web-1 27, db 0");
	assert_string_equal(heat(), "9 9 9");
	assert_after("e", ">all VMs 1050, web-1 930, db 120");
	assert_string_equal(heat(), "350 350 350");
	assert_after("re", ">all VMs 0, db 0, web-1 0");
	assert_int_equal(rig.state.figures.histories[KEYED].max_bytes, 24 << 20);
}

/* Grants the pending request as a session would, with the ports of rig_add_ports(). */
static void grant(void)
{
	if (rig.state.request.kind == REQUEST_EVENT)
		rig.measured.events[rig.measured.nr_events++] = &rig_ports;
	else
		rig.measured.metadata.has_breakdown = true;
	assert_int_equal(state_end_measuring_request(&rig.state, &rig.measured), 0);
}

static void enter_on_a_reason_switches_its_keys_on_and_escape_comes_back(void **state)
{
	count_two_vms();
	assert_after("\njj\n", "all reasons 350, CPUID 300, >IO_INSTRUCTION 40, HLT 10");
	assert_int_equal(rig.state.request.event->kind, EVENT_IOPORT);
	grant();
	assert_string_equal(listing(), ">all keys 0");
	count_both_events();
	assert_string_equal(listing(), ">all keys 9, 0x3f8:W 7, 0x3f8:R 2");
	assert_after(ESC, "all reasons 350, CPUID 300, >IO_INSTRUCTION 40, HLT 10");
	assert_after("\n", ">all keys 9, 0x3f8:W 7, 0x3f8:R 2");
	assert_int_equal(rig.state.request.kind, REQUEST_NONE);
	assert_after(ESC "d", ">IO_INSTRUCTION 40");
}

static void switching_on_keeps_the_history_and_each_total_has_its_own_time(void **state)
{
	count_two_vms();
	count_two_vms();
	press_all("ajj\n");
	grant();
	count_both_events();
	assert_after("c", ">all VMs 9, web-1 9, db 0");
	assert_int_equal(rig.state.table.duration_ns, NSEC_PER_SEC);
	assert_string_equal(heat(), "? ? 9");
	assert_after("e", ">all VMs 1050, web-1 930, db 120");
	assert_int_equal(rig.state.table.duration_ns, 3 * NSEC_PER_SEC);
	assert_string_equal(heat(), "350 350 350");

	/* Exits from before the breakdown would count as all KVM's. */
	press('b');
	grant();
	count_both_events();
	assert_string_equal(listing(), ">all VMs 350, web-1 310, db 40");
	assert_after("b", ">all VMs 1400, web-1 1240, db 160");
	assert_after("r", ">all VMs 0, db 0, web-1 0");
}

static void reason_option_is_not_for_an_event_that_a_key_adds(void **state)
{
	assert_int_equal(name_list_add(&rig.options.view.selection.reasons, "IO_INSTRUCTION"), 0);
	count_two_vms();
	press_all("\nj\n");
	grant();
	count_both_events();
	assert_string_equal(listing(), ">all keys 9, 0x3f8:W 7, 0x3f8:R 2");
	assert_after(ESC, "all reasons 40, >IO_INSTRUCTION 40");
}

static void after_a_refusal_enter_opens_the_histogram(void **state)
{
	count_two_vms();
	press_all("\njj\n");
	assert_int_equal(state_end_measuring_request(&rig.state, NULL), 0);
	assert_string_equal(rig.state.notice, "This host cannot measure ioport; w says why.");
	assert_after("\n", ">IO_INSTRUCTION 40");
	assert_int_equal(rig.state.spec.level, LEVEL_HISTOGRAM);
}

static void wide_keys_and_other_are_lines_of_their_own(void **state)
{
	rig_add_ports();
	count_event(KEYED, rig.fixture->web, 0, KEY_OTHER, 50, 1000);
	count_event(KEYED, rig.fixture->web, 0, WRITE(0x1ffffffff), 5, 1000);
	count_event(KEYED, rig.fixture->web, 0, WRITE(0xffffffff), 3, 1000);
	end_interval();
	press('e');
	assert_int_equal(rig.state.table.entries[1].commonest_reason, KEY_OTHER);
	assert_after("\nj", "all keys 58, >other 50, 0x1ffffffff:W 5, 0xffffffff:W 3");
	assert_after("\n", ">other 50");
	assert_string_equal(heat(), "0 0 50");
	assert_after(ESC "j\n", ">0x1ffffffff:W 5");
	assert_string_equal(heat(), "0 0 5");
	assert_after(ESC "<", "all keys 58, 0xffffffff:W 3, >0x1ffffffff:W 5, other 50");
}

/* Each has 1,600 keys that no other has, and a halt. */
static void count_greedy_vms(uint32_t nr_vms)
{
	for (uint32_t id = 10; id < 10 + nr_vms; id++) {
		struct vm *vm = vm_new(id, (pid_t)id, "greedy");

		vm->has_ended = true;
		for (uint64_t key = 0; key < 1600; key++)
			count_event(KEYED, vm, 0, WRITE((uint64_t)id << 16 | key), 1, 1000);
		count_event(KEYED, vm, 0, 1, 1, 1000);
		vm_put(vm);
		end_interval();
	}
}

static void keys_of_vms_that_come_and_go_are_bounded_and_the_total_is_exact(void **state)
{
	rig_add_ports();
	count_greedy_vms(24);
	assert_int_equal(rig.state.figures.total.snapshots[KEYED].nr_rows,
			 MAX_ENDED_VMS * 1601 + MAX_ENDED_VM_KEYS + 2);
	press_all("ec");
	assert_int_equal(rig.state.table.entries[0].stats.samples, 24 * 1601);
	/* 8 VMs of 1,600 keys, less the 1,024 that are kept. */
	assert_after("ij\n/other\n", "all keys 12800, >other 11776");
}

static void reason_option_holds_for_keys_that_become_other(void **state)
{
	add_name(&rig.options.view.selection.reasons, "0xa063f:W");
	rig_add_ports();
	count_greedy_vms(18);
	assert_after("ec", ">all VMs 1, earlier VMs 1");
}

static void stalls_have_lines_without_an_exit_and_clear_in_the_total_too(void **state)
{
	count(rig.fixture->web, 0, VMX_CPUID, 5, 1000);
	count(rig.fixture->web, 1, VMX_CPUID, 4, 1000);
	pause_vm(rig.fixture->web, 1);
	stick(rig.fixture->db, 3, 2);
	end_interval();
	assert_after("", ">all VMs 9, web-1 9 paused, db 0 stuck");
	assert_after("cj\n", ">all vCPUs 9, vCPU 0 5 paused, vCPU 1 4 paused");
	assert_after(ESC "/stuck\n", "all VMs 9, >db 0 stuck");
	assert_after("\n", ">all vCPUs 0, vCPU 3 0 stuck");
	add_status((struct vcpu_status){ rig.fixture->web, ALL_VCPUS, .paused_ns = 1000 });
	end_interval();
	assert_after("", ">all vCPUs 0, vCPU 3 0");
	assert_after(ESC, ">all VMs 9");
	assert_after(ESC, ">all VMs 9, web-1 9, db 0");
}

static void stall_that_ended_while_the_screen_was_paused_is_not_shown(void **state)
{
	press('p');
	stick(rig.fixture->db, 0, 2);
	end_interval();
	stick(rig.fixture->web, 0, 2);
	end_interval();
	assert_after("p", ">all VMs 0, db 0, web-1 0 stuck");
}

static void stalls_obey_the_choice_of_vms_and_vcpus_but_not_of_reasons(void **state)
{
	add_name(&rig.options.view.selection.vm_names, "db");
	add_name(&rig.options.view.selection.reasons, "cpuid");
	add_range(&rig.options.view.selection.vcpus, 1, 1);
	pause_vm(rig.fixture->web, 1);
	stick(rig.fixture->db, 0, 2);
	stick(rig.fixture->db, 1, 2);
	end_interval();
	assert_after("", ">all VMs 0, db 0 stuck");
	assert_after("j\n", ">all vCPUs 0, vCPU 1 0 stuck");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(switching_keeps_the_vm_and_the_vcpu_even_where_they_have_no_rows),
		rig_test(switching_leaves_a_key_and_its_filter_but_keeps_the_heat_map_of_all),
		rig_test(each_event_has_its_total_and_history_while_another_is_shown),
		rig_test(enter_on_a_reason_switches_its_keys_on_and_escape_comes_back),
		rig_test(switching_on_keeps_the_history_and_each_total_has_its_own_time),
		rig_test(reason_option_is_not_for_an_event_that_a_key_adds),
		rig_test(after_a_refusal_enter_opens_the_histogram),
		rig_test(wide_keys_and_other_are_lines_of_their_own),
		rig_test(keys_of_vms_that_come_and_go_are_bounded_and_the_total_is_exact),
		rig_test(reason_option_holds_for_keys_that_become_other),
		rig_test(stalls_have_lines_without_an_exit_and_clear_in_the_total_too),
		rig_test(stall_that_ended_while_the_screen_was_paused_is_not_shown),
		rig_test(stalls_obey_the_choice_of_vms_and_vcpus_but_not_of_reasons),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
