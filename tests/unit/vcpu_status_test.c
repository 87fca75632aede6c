// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From what the slots hold to what is said of stuck vCPUs and paused VMs. */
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
	struct extended_config extended;
	enum vcpu_existence existence;
	uint64_t read_ns;
} host;

static enum vcpu_existence check(const struct programs *programs, const struct slot *slot,
				 uint64_t address, const struct vcpu_identity *vm)
{
	return host.existence;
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
						     .slot = &host.slots[i] };
	}
	return 0;
}

#define host_test(test) cmocka_unit_test_setup_teardown(test, host_setup, fixture_teardown)

/* Extends the fixture's interval, as --cumulative does. */
static void read_at(struct fixture *fixture, uint64_t now_ns)
{
	const struct attach_mode mode = { .probe_vcpu = check };
	const struct programs programs = { .mode = &mode,
					   .config = &host.config,
					   .extended = &host.extended };
	struct vcpu_table vcpu_table = { .vcpus = host.vcpus, .nr_vcpus = 2, .vms = &host.vm };
	const struct status_reader reader = { &programs, &vmx_exits, &vcpu_table, now_ns,
					      now_ns - host.read_ns };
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

static void a_busy_exit_is_stuck_from_one_second_until_it_ends(void **state)
{
	exit_at(0, VMX_HLT, AT(0));
	exit_at(1, VMX_IO, AT(0));
	read_at(*state, AT(999));
	assert_string_equal(sentences(*state), "");

	read_at(*state, AT(2500));
	assert_string_equal(
		sentences(*state),
		"Stuck: pid 4711 (web-1), VCPU 1, in IO_INSTRUCTION for 2.50s so far\n\n");
	assert_string_equal(
		json_tail(*state),
		"\"stuck\":[{\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,\"vcpu\":1,"
		"\"name\":\"IO_INSTRUCTION\",\"code\":30,\"failed_entry\":false,\"nested\":false,"
		"\"for_ns\":2500000000}],\"paused\":[]}\n");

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
	host.existence = VCPU_MAY_BE_GONE;
	read_at(*state, AT(2000));
	assert_string_equal(sentences(*state), "");
	assert_false(vcpu_has_ended(&host.vcpus[1]));

	host.existence = VCPU_IS_GONE;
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
			    "\"paused_ns\":2000000000,\"for_ns\":null}]}\n");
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
	host.extended.has_breakdown = true;
	host.slots[1].guest_ns = 100 * NSEC_PER_MSEC;
	exit_at(1, VMX_HLT, AT(100));
	read_at(*state, AT(200));
	read_at(*state, AT(400));
	assert_string_equal(sentences(*state),
			    "In the guest: pid 4711 (web-1), VCPU 0, 100.00% of 400ms\n"
			    "In the guest: pid 4711 (web-1), VCPU 1, 25.00% of 400ms\n\n");
}

static void an_ended_vcpu_was_watched_until_its_last_exit(void **state)
{
	host.extended.has_breakdown = true;
	host.vm.has_ended = true;
	host.slots[0].guest_ns = 50 * NSEC_PER_MSEC;
	exit_at(0, VMX_IO, AT(100));
	read_at(*state, AT(5000));
	assert_string_equal(sentences(*state),
			    "In the guest: pid 4711 (web-1), VCPU 0, 50.00% of 100ms\n\n");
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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
