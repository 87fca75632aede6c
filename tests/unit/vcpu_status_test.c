// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From what the slots and KVM hold to what is said of stalls, throttling and the time budget. */
#include "tests/unit/support.h"

#include <unistd.h>

#include "src/collector/maps.h"
#include "src/collector/programs.h"
#include "src/host/process.h"

#define AT(ms) (NSEC_PER_HOUR + (ms)*NSEC_PER_MSEC)

/* One VM, with two vCPUs that were first seen AT(0). */
static struct {
	struct slot slots[2];
	struct known_vcpu vcpus[2];
	struct known_vm vm;
	struct config config;
	struct breakdown_state states[2];
	struct vcpu_probe probes[2];
	bool has_budget;
	uint64_t read_ns;
} host;

static struct vcpu_probe probe(const struct programs *programs, const struct known_vcpu *vcpu)
{
	return host.probes[vcpu->vcpu_id];
}

static int host_setup(void **state)
{
	struct process self;

	fixture_setup(state);
	memset(&host, 0, sizeof(host));
	host.vm.vm = ((struct fixture *)*state)->web;
	assert_int_equal(process_read(getpid(), &self), 0);
	host.vm.first_vcpu.process = self.id;
	host.read_ns = AT(0);
	for (uint32_t i = 0; i < 2; i++) {
		host.slots[i] = (struct slot){ .serial = i + 1, .entered_ns = AT(0) };
		host.vcpus[i] = (struct known_vcpu){ .serial = i + 1,
						     .vcpu_id = i,
						     .first_seen_ns = AT(0),
						     .known_vm = &host.vm,
						     .slot = &host.slots[i],
						     .totals.read_ns = AT(0) };
	}
	return 0;
}

#define host_test(test) cmocka_unit_test_setup_teardown(test, host_setup, fixture_teardown)

/* Extends the fixture's interval, as --cumulative does. */
static void read_at(struct fixture *fixture, uint64_t now_ns)
{
	const struct attach_mode mode = { .is_raw = true, .probe_vcpu = probe };
	const struct programs programs = { .mode = &mode,
					   .config = &host.config,
					   .slots = host.slots,
					   .breakdown_states = host.states };
	struct vcpu_table vcpu_table = { .vcpus = host.vcpus, .nr_vcpus = 2, .vms = &host.vm };
	const struct status_reader reader = {
		&programs, &vmx_exits, &vcpu_table, now_ns, now_ns - host.read_ns, host.has_budget
	};
	struct vcpu_statuses read = {};

	assert_int_equal(statuses_read(&reader, &read), 0);
	assert_int_equal(statuses_extend(&fixture->interval.statuses, &read, NULL), 0);
	statuses_free(&read);
	host.read_ns = now_ns;
}

static void exit_at(size_t vcpu, uint32_t reason, uint64_t ns)
{
	host.slots[vcpu].reason = reason;
	host.slots[vcpu].exit_ns = ns;
}

/* What follows the table. */
static const char *sentences(struct fixture *fixture)
{
	const char *end = "time:0.00us.\n\n";

	return strstr(fixture_report(fixture, &format_text), end) + strlen(end);
}

static const char *json_tail(struct fixture *fixture)
{
	return strstr(fixture_report(fixture, &format_json), "\"stuck\"");
}

/* On s390x, any vCPU that stays in its VMM may have been paused there. */
#ifdef __s390x__
#define UNLESS_PAUSED ", unless its VMM has paused it"
#define MAY_BE_PAUSED "true"
#else
#define UNLESS_PAUSED ""
#define MAY_BE_PAUSED "false"
#endif

static void a_busy_exit_is_stuck_from_one_second_until_it_ends(void **state)
{
	exit_at(0, VMX_HLT, AT(0));
	exit_at(1, VMX_IO, AT(0));
	read_at(*state, AT(999));
	assert_string_equal(sentences(*state), "");

	read_at(*state, AT(2500));
	assert_string_equal(
		sentences(*state),
		"Stuck: pid 4711 (web-1), VCPU 1, in IO_INSTRUCTION for 2.50s so far" UNLESS_PAUSED
		"\n\n");
	assert_string_equal(
		json_tail(*state),
		"\"stuck\":[{\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,\"vcpu\":1,"
		"\"name\":\"IO_INSTRUCTION\",\"code\":30,\"failed_entry\":false,\"nested\":false,"
		"\"for_ns\":2500000000,\"at_least\":false,\"state\":\"unknown\","
		"\"may_be_paused\":" MAY_BE_PAUSED "}],\"paused\":[],\"throttled\":[]}\n");

	host.slots[1].exit_ns = IN_GUEST;
	read_at(*state, AT(3000));
	assert_string_equal(sentences(*state), "");
}

static void filters_on_vcpus_apply_and_those_on_reasons_do_not(void **state)
{
	struct fixture *fixture = *state;

	exit_at(1, VMX_IO, AT(0));
	read_at(fixture, AT(2000));
	add_name(&fixture->spec.selection.reasons, "cpuid");
	assert_non_null(strstr(sentences(fixture), "Stuck"));
	add_range(&fixture->spec.selection.vcpus, 0, 0);
	assert_string_equal(sentences(fixture), "");
}

static void text_tells_it_once_and_json_for_each_event(void **state)
{
	struct fixture *fixture = *state;

	exit_at(1, VMX_IO, AT(0));
	read_at(fixture, AT(2000));
	/* The text has it after the last event. */
	interval_snapshot_of(&fixture->interval, &x86_mmio);
	assert_string_equal(sentences(fixture), "");
	assert_non_null(strstr(json_tail(fixture), "for_ns"));
}

static void a_destroyed_vms_last_exit_is_not_stuck(void **state)
{
	exit_at(1, VMX_IO, AT(0));
	host.probes[1].state = VCPU_MAY_BE_GONE;
	read_at(*state, AT(2000));
	assert_string_equal(sentences(*state), "");
	assert_false(vcpu_has_ended(&host.vcpus[1]));

	host.probes[1].state = VCPU_IS_GONE;
	read_at(*state, AT(3000));
	assert_true(vcpu_has_ended(&host.vcpus[1]));
	assert_false(vcpu_has_ended(&host.vcpus[0]));
}

static void a_vm_is_paused_while_all_its_vcpus_are(void **state)
{
	exit_at(0, VMX_IO, AT(0));
	host.slots[0].stopped_ns = AT(1);
	read_at(*state, AT(2000));
	assert_string_equal(sentences(*state), "");

	exit_at(1, VMX_IO, AT(2400));
	host.slots[1].stopped_ns = AT(2500);
	read_at(*state, AT(4000));
	assert_string_equal(sentences(*state), "Paused: pid 4711 (web-1), for 1.50s so far\n\n");

	for (size_t i = 0; i < 2; i++) {
		host.slots[i].paused_ns = AT(4500) - host.slots[i].stopped_ns;
		host.slots[i].exit_ns = IN_GUEST;
	}
	read_at(*state, AT(6000));
	assert_string_equal(json_tail(*state),
			    "\"stuck\":[],\"paused\":[{\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,"
			    "\"paused_ns\":2000000000,\"for_ns\":null,\"at_least\":false}],"
			    "\"throttled\":[]}\n");
}

static void an_earlier_exits_stop_is_no_pause(void **state)
{
	host.slots[0].stopped_ns = AT(1);
	exit_at(0, VMX_IO, AT(2));
	read_at(*state, AT(2002));
	assert_non_null(strstr(sentences(*state), "Stuck: pid 4711 (web-1), VCPU 0"));
}

static void guest_time_includes_the_run_that_has_not_ended(void **state)
{
	host.has_budget = true;
	host.slots[1].guest_ns = 100 * NSEC_PER_MSEC;
	exit_at(1, VMX_HLT, AT(100));
	read_at(*state, AT(200));
	read_at(*state, AT(400));
	assert_string_equal(sentences(*state),
			    "In the guest: pid 4711 (web-1), VCPU 0, 100.00% of 400ms\n"
			    "In the guest: pid 4711 (web-1), VCPU 1, 25.00% of 400ms\n"
			    "Time budget: pid 4711 (web-1), 62.5% in the guest, 37.5% in KVM\n\n");
}

static void an_ended_vcpu_was_watched_until_its_last_exit(void **state)
{
	host.has_budget = true;
	host.vm.has_ended = true;
	host.slots[0].guest_ns = 50 * NSEC_PER_MSEC;
	exit_at(0, VMX_IO, AT(100));
	read_at(*state, AT(5000));
	assert_string_equal(sentences(*state),
			    "In the guest: pid 4711 (web-1), VCPU 0, 50.00% of 100ms\n"
			    "Time budget: pid 4711 (web-1), 50.0% in the guest, 50.0% in KVM\n\n");
}

static void kvms_facts_give_the_state(void **state)
{
	enum { IO = 2, HLT = 5, MEMORY_IO = 6, INTR = 10, SIEIC = 13 };
	enum { INIT_RECEIVED = 2, HALTED = 3, STOPPED = 5, AP_RESET_HOLD = 9 };
	static const struct {
		struct vcpu_facts facts;
		enum vcpu_state state;
	} cases[] = {
		{ { .is_loaded = true, .is_in_guest = true, .is_thread_runnable = true },
		  VCPU_RUNNING },
		{ { .is_loaded = true, .is_thread_runnable = true }, VCPU_RUNNABLE },
		{ { .is_loaded = true, .is_thread_runnable = true, .is_blocked = true },
		  VCPU_WOKEN },
		{ { .is_loaded = true }, VCPU_ASLEEP },
		{ { .is_loaded = true, .is_blocked = true, .mp_state = HALTED }, VCPU_HALTED },
		{ { .is_loaded = true, .is_blocked = true, .mp_state = INIT_RECEIVED },
		  VCPU_PARKED },
		{ { .is_loaded = true, .is_blocked = true, .mp_state = STOPPED }, VCPU_PARKED },
		{ { .is_loaded = true, .is_blocked = true, .mp_state = AP_RESET_HOLD },
		  VCPU_PARKED },
		{ { .is_loaded = true,
		    .is_blocked = true,
		    .mp_state = HALTED,
		    .nr_async_faults = 1 },
		  VCPU_AWAITS_PAGE },
		{ { .run_reason = HLT }, VCPU_HALTED },
		{ { .run_reason = INTR }, VCPU_HELD },
		{ { .run_reason = IO }, VCPU_HELD },
		{ { .run_reason = MEMORY_IO, .awaits_io = true }, VCPU_IN_VMM },
		{ { .run_reason = SIEIC }, VCPU_IN_VMM },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct vcpu_facts facts = cases[i].facts;

		assert_int_equal(vcpu_state_of(&facts), VCPU_IS_GONE);
		facts.exists = true;
		assert_int_equal(vcpu_state_of(&facts), VCPU_NO_THREAD);
		facts.thread = 1;
		assert_int_equal(vcpu_state_of(&facts), cases[i].state);
	}
}

/* As after INIT, in Xen's SCHEDOP_poll, or for a nested guest that was entered halted. */
static void a_vcpu_that_kvm_blocks_is_idle_whatever_its_exit(void **state)
{
	exit_at(0, VMX_CPUID, AT(0));
	exit_at(1, VMX_IO, AT(0));
	host.probes[0].state = VCPU_HALTED;
	host.probes[1].state = VCPU_PARKED;
	read_at(*state, AT(60000));
	assert_string_equal(sentences(*state), "");
	host.probes[1].state = VCPU_WOKEN;
	read_at(*state, AT(61000));
	assert_string_equal(sentences(*state), "");
}

static void a_halt_with_a_page_outstanding_is_stuck(void **state)
{
	exit_at(0, VMX_HLT, AT(0));
	host.probes[0].state = VCPU_AWAITS_PAGE;
	read_at(*state, AT(2000));
	assert_string_equal(
		sentences(*state),
		"Stuck: pid 4711 (web-1), VCPU 0, in HLT for 2.00s so far, waiting for memory\n\n");
}

static void make_quiet(size_t vcpu, struct vcpu_probe found)
{
	host.vcpus[vcpu].serial = 0;
	host.vcpus[vcpu].slot = NULL;
	host.probes[vcpu] = found;
}

static void a_stall_from_before_the_start_is_at_least_as_long_as_the_threads_sleep(void **state)
{
	make_quiet(0, (struct vcpu_probe){ VCPU_IN_VMM, { .off_cpu_ns = 30 * NSEC_PER_SEC } });
	make_quiet(1, (struct vcpu_probe){ .state = VCPU_HALTED });
	read_at(*state, AT(0));
	read_at(*state, AT(2000));
	assert_string_equal(
		sentences(*state),
		"Stuck: pid 4711 (web-1), VCPU 0, in an unknown exit for at least 32.0s so far" UNLESS_PAUSED
		"\n\n");
}

static void a_vcpu_without_a_thread_does_not_hide_its_siblings_pause(void **state)
{
	make_quiet(0, (struct vcpu_probe){ VCPU_HELD, { .off_cpu_ns = 30 * NSEC_PER_SEC } });
	make_quiet(1, (struct vcpu_probe){ .state = VCPU_NO_THREAD });
	read_at(*state, AT(0));
	read_at(*state, AT(2000));
	assert_non_null(
		strstr(json_tail(*state),
		       "\"paused_ns\":2000000000,\"for_ns\":32000000000,\"at_least\":true"));
}

static void firecracker_has_paused_a_vcpu_in_a_device_if_it_has_stopped_the_others(void **state)
{
	host.vm.vm->labels[VM_MANAGER] = "firecracker";
	exit_at(0, VMX_IO, AT(0));
	host.probes[0].state = VCPU_IN_VMM;
	read_at(*state, AT(2000));
	assert_non_null(strstr(sentences(*state), "2.00s so far, unless its VMM has paused it\n"));

	exit_at(1, VMX_HLT, AT(2000));
	stop_begin(&host.slots[1], AT(2000));
	read_at(*state, AT(3000));
	assert_string_equal(sentences(*state), "Paused: pid 4711 (web-1), for 1.00s so far\n\n");
}

/* vCPU 0 exits, is stopped, and enters again. */
static void stop_between(uint64_t begin_ns, uint64_t end_ns)
{
	exit_at(0, VMX_IO, begin_ns);
	stop_begin(&host.slots[0], begin_ns);
	stop_end(&host.slots[0], end_ns);
	host.slots[0].exit_ns = IN_GUEST;
}

static uint64_t throttled_ms(void)
{
	return host.slots[0].recent_stops.throttled_ns / NSEC_PER_MSEC;
}

static void three_stops_within_five_seconds_are_all_throttling(void **state)
{
	stop_between(AT(0), AT(10));
	stop_between(AT(2000), AT(2200));
	stop_between(AT(4000), AT(5001));
	assert_int_equal(throttled_ms(), 0);
	stop_between(AT(6000), AT(6000) + MIN_STOP_NS - 1);
	assert_int_equal(throttled_ms(), 0);
	stop_between(AT(6900), AT(7000));
	assert_int_equal(throttled_ms(), 200 + 1001 + 100);
	stop_between(AT(7010), AT(7100));
	assert_int_equal(throttled_ms(), 1301 + 90);
	stop_between(AT(7110), AT(60000));
	assert_int_equal(throttled_ms(), 1391);
}

static void stops_with_no_guest_run_between_them_are_one(void **state)
{
	exit_at(0, VMX_HLT, AT(0));
	for (uint64_t ms = 0; ms < 2000; ms += 200) {
		stop_begin(&host.slots[0], AT(ms));
		stop_end(&host.slots[0], AT(ms + 190));
	}
	assert_int_equal(throttled_ms(), 0);
}

static void a_throttled_vm_is_not_paused_until_a_stop_outlasts_the_five_seconds(void **state)
{
	struct fixture *fixture = *state;

	host.vm.first_vcpu.first_seen_ns = AT(0);
	make_quiet(1, (struct vcpu_probe){ .state = VCPU_NO_THREAD });
	stop_between(AT(0), AT(900));
	stop_between(AT(1000), AT(1900));
	exit_at(0, VMX_IO, AT(2000));
	stop_begin(&host.slots[0], AT(2000));
	read_at(fixture, AT(2500));
	assert_string_equal(sentences(fixture),
			    "Throttled: pid 4711 (web-1), by its VMM, for 2.30s of 5.00s\n\n");
	assert_non_null(strstr(json_tail(fixture), "\"paused_ns\":2300000000,\"for_ns\":null"));

	read_at(fixture, AT(8000));
	assert_non_null(strstr(sentences(fixture),
			       "Paused: pid 4711 (web-1), for 6.00s so far, and for 7.80s"));
}

static void leave_cpu_at(size_t vcpu, uint32_t reason, enum thread_state thread_state,
			 enum budget_part part, uint64_t ns)
{
	exit_at(vcpu, reason, ns);
	host.slots[vcpu].has_breakdown = true;
	host.states[vcpu].thread_state = thread_state;
	host.states[vcpu].away_part = part;
	host.states[vcpu].changed_ns = ns;
}

static void the_budget_has_an_exit_that_has_not_ended_and_only_once(void **state)
{
	struct fixture *fixture = *state;

	host.has_budget = true;
	leave_cpu_at(0, VMX_HLT, ASLEEP, BUDGET_MEMORY_IN_HALT, AT(0));
	leave_cpu_at(1, VMX_HLT, IN_VMM, BUDGET_KVM, AT(0));
	read_at(fixture, AT(400));
	host.states[0].budget_ns[BUDGET_MEMORY_IN_HALT] = 600 * NSEC_PER_MSEC;
	host.slots[0] = (struct slot){ .serial = 1, .entered_ns = AT(600) };
	read_at(fixture, AT(800));
	assert_non_null(strstr(
		sentences(fixture),
		"Time budget: pid 4711 (web-1), 50.0% idle, 37.5% waiting for memory, 12.5% in the guest\n"));

	add_row(fixture->snapshot, fixture->web, 0, VMX_HLT, STATS(800 * NSEC_PER_MSEC));
	assert_non_null(strstr(fixture_report(fixture, &format_text),
			       "% )  (75% of it was waiting for memory, not idle)\n"));
}

static void a_woken_vcpu_that_gets_no_cpu_is_not_idle(void **state)
{
	host.has_budget = true;
	make_quiet(1, (struct vcpu_probe){ .state = VCPU_NO_THREAD });
	leave_cpu_at(0, VMX_HLT, ASLEEP, BUDGET_IDLE, AT(0));
	host.probes[0].state = VCPU_WOKEN;
	for (uint64_t ms = 1000; ms <= 3000; ms += 1000)
		read_at(*state, AT(ms));
	host.states[0].budget_ns[BUDGET_IDLE] = 1000 * NSEC_PER_MSEC;
	host.states[0].budget_ns[BUDGET_RUNQUEUE] = 2500 * NSEC_PER_MSEC;
	host.slots[0] = (struct slot){ .serial = 1, .entered_ns = AT(3500) };
	read_at(*state, AT(4000));
	assert_non_null(strstr(sentences(*state),
			       "62.5% waiting for a CPU, 25.0% idle, 12.5% in the guest\n"));
}

static void the_parts_add_up_whatever_the_programs_have_stored(void **state)
{
	const struct vcpu_statuses *statuses = &((struct fixture *)*state)->interval.statuses;

	host.has_budget = true;
	random_seed(17);
	for (uint64_t ms = 10; ms <= 10000; ms += 10) {
		leave_cpu_at(0, VMX_IO, random_next() % (PREEMPTED + 1),
			     BUDGET_VMM + random_next() % (BUDGET_THROTTLED - BUDGET_VMM),
			     AT(ms - random_next() % 10));
		host.states[0]
			.budget_ns[BUDGET_VMM + random_next() % (BUDGET_THROTTLED - BUDGET_VMM)] +=
			random_next() % (20 * NSEC_PER_MSEC);
		read_at(*state, AT(ms));
	}
	for (size_t i = 0; i < statuses->nr_items; i++) {
		uint64_t sum_ns = statuses->items[i].guest_ns;

		for (size_t part = 0; part < NR_BUDGET_PARTS; part++)
			sum_ns += statuses->items[i].budget_ns[part];
		assert_int_equal(sum_ns, 10 * NSEC_PER_SEC);
	}
	assert_int_equal(statuses->nr_items, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_busy_exit_is_stuck_from_one_second_until_it_ends),
		host_test(filters_on_vcpus_apply_and_those_on_reasons_do_not),
		host_test(text_tells_it_once_and_json_for_each_event),
		host_test(a_destroyed_vms_last_exit_is_not_stuck),
		host_test(a_vm_is_paused_while_all_its_vcpus_are),
		host_test(an_earlier_exits_stop_is_no_pause),
		host_test(guest_time_includes_the_run_that_has_not_ended),
		host_test(an_ended_vcpu_was_watched_until_its_last_exit),
		host_test(kvms_facts_give_the_state),
		host_test(a_vcpu_that_kvm_blocks_is_idle_whatever_its_exit),
		host_test(a_halt_with_a_page_outstanding_is_stuck),
		host_test(a_stall_from_before_the_start_is_at_least_as_long_as_the_threads_sleep),
		host_test(a_vcpu_without_a_thread_does_not_hide_its_siblings_pause),
		host_test(firecracker_has_paused_a_vcpu_in_a_device_if_it_has_stopped_the_others),
		host_test(three_stops_within_five_seconds_are_all_throttling),
		host_test(stops_with_no_guest_run_between_them_are_one),
		host_test(a_throttled_vm_is_not_paused_until_a_stop_outlasts_the_five_seconds),
		host_test(the_budget_has_an_exit_that_has_not_ended_and_only_once),
		host_test(a_woken_vcpu_that_gets_no_cpu_is_not_idle),
		host_test(the_parts_add_up_whatever_the_programs_have_stored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
