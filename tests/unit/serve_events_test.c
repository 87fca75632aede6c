// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The metrics of the events that have keys, and the bounds on their series. */
#include "tests/unit/serve_page.h"

#define WRITE(address) key_with(ACCESS_WRITE, address)
#define MMIO_KEY(key) "event=\"mmio\",key=\"" key "\""

static struct stats busy_stats(void)
{
	uint64_t samples_ns[BUSY_KEY_SAMPLES] = {};

	return stats_of(samples_ns, ARRAY_SIZE(samples_ns));
}

static void scatter(struct fixture *fixture, struct vm *vm, uint64_t first, uint64_t count)
{
	fixture->snapshot->event = &x86_mmio;
	for (uint64_t address = first; address < first + count; address++)
		add(fixture, vm, WRITE(address), STATS(10));
}

static void each_event_is_apart_from_the_exits_and_from_the_others(void **state)
{
	struct fixture *fixture = *state;
	struct snapshot *mmio = interval_snapshot_of(&fixture->interval, &x86_mmio);
	struct snapshot *msr = interval_snapshot_of(&fixture->interval, &x86_msr);

	mmio->drops[DROP_ROWS_FULL] = 2;
	fixture->snapshot->drops[DROP_ROWS_FULL] = 3;
	add_to(mmio, fixture->web, WRITE(0x10), STATS(1000, 2000));
	add_to(mmio, fixture->web, WRITE(0x100000010), STATS(1));
	add_to(mmio, fixture->db, WRITE(0x10), STATS(5));
	add(fixture, fixture->web, VMX_IO, STATS(7));
	add_to(msr, fixture->web, WRITE(0x10), STATS(1));
	scrape(fixture);

	assert_int_equal(sum_of("\nkvmstat_host_exits_total"), 1);
	assert_int_equal(sum_of("\nkvmstat_vm_exit_seconds_total"), 7);
	assert_line("host_events_total{" MMIO_KEY("0x10:W") "} 3");
	assert_line("host_events_total{" MMIO_KEY("0x100000010:W") "} 1");
	assert_line("host_events_total{event=\"msr\",key=\"0x10:W\"} 1");
	assert_line("host_event_duration_seconds_sum{" MMIO_KEY("0x10:W") "} 0.000003005");
	assert_line("vm_event_seconds_total{" WEB "," MMIO_KEY("0x10:W") "} 0.000003000");
	assert_line("vm_event_duration_seconds_count{" WEB ",event=\"mmio\"} 3");
	assert_line("dropped_exits_total{cause=\"rows_full\"} 3");
	assert_line("dropped_events_total{event=\"mmio\",cause=\"rows_full\"} 2");
	assert_line("dropped_events_total{event=\"msr\",cause=\"rows_full\"} 0");
	assert_int_equal(count_of("# TYPE kvmstat_vm_events_total"), 1);
	assert_int_equal(count_of("\nkvmstat_vm_info"), 2);
}

static void hcall_is_exported_as_exits_only_alone_and_by_that_name(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = event_of("ppc64le", "hcall");
	add(fixture, fixture->web, 4, STATS(1));
	scrape(fixture);
	assert_line("vm_exits_total{" WEB ",reason=\"H_REMOVE\"} 1");
	assert_int_equal(count_of("event"), 0);

	registry_free(&registry);
	interval_snapshot_of(&fixture->interval, event_of("ppc64le", "vmexit"));
	add(fixture, fixture->web, 4, STATS(1));
	scrape(fixture);
	assert_line("vm_events_total{" WEB ",event=\"hcall\",key=\"H_REMOVE\"} 1");
	assert_int_equal(count_of("reason="), 0);

	registry_free(&registry);
	fixture->interval.nr_events = 1;
	fixture->snapshot->event = event_of("ppc64le", "hypercall");
	add(fixture, fixture->web, 4, STATS(1));
	scrape(fixture);
	assert_line("vm_events_total{" WEB ",event=\"hypercall\",key=\"H_REMOVE\"} 1");
}

static void description_is_a_label_on_request_and_a_filter_in_any_case(void **state)
{
	struct fixture *fixture = *state;

	add_name(&fixture->spec.selection.reasons, "apic");
	scatter(fixture, fixture->web, 0xfee00000 - 1, 2);
	scrape(fixture);
	assert_line("host_events_total{" MMIO_KEY("0xfee00000:W") "} 1");
	assert_int_equal(sum_of("\nkvmstat_host_events_total"), 1);

	fixture->output.shows_names = true;
	scrape(fixture);
	assert_line("vm_events_total{" WEB "," MMIO_KEY("0xfee00000:W") ",description=\"APIC\"} 1");
}

static void made_up_keys_share_one_series_with_the_kernels_overflow(void **state)
{
	struct fixture *fixture = *state;

	scatter(fixture, fixture->web, 0x1000, 2000);
	add(fixture, fixture->web, KEY_OTHER, STATS(10, 10, 10));
	scrape(fixture);
	scatter(fixture, fixture->db, 0x1700, 1);
	scrape(fixture);

	assert_int_equal(count_of("\nkvmstat_vm_events_total{" WEB), 33);
	assert_line("vm_events_total{" WEB "," MMIO_KEY("other") "} 1971");
	assert_line("host_events_total{" MMIO_KEY("other") "} 1971");
	assert_int_equal(sum_of("\nkvmstat_host_event_seconds_total"), 20040);
	assert_line("vm_events_total{" DB "," MMIO_KEY("0x1700:W") "} 1");
	assert_line("host_events_total{" MMIO_KEY("0x1700:W") "} 1");
}

static void busy_key_gets_a_series_during_and_after_a_flood_of_rare_ones(void **state)
{
	struct fixture *fixture = *state;

	scatter(fixture, fixture->web, 0x1000, 100);
	add(fixture, fixture->web, WRITE(0x2000), STATS(1, 1));
	scrape(fixture);
	add(fixture, fixture->web, WRITE(0x1050), busy_stats());
	scrape(fixture);
	assert_line("vm_events_total{" WEB "," MMIO_KEY("0x2000:W") "} 2");
	assert_line("vm_events_total{" WEB "," MMIO_KEY("0x1050:W") "} 100");
	assert_line("host_events_total{" MMIO_KEY("0x1050:W") "} 100");
}

static void vm_with_many_vcpus_leaves_most_of_the_hosts_series_to_others(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = &x86_mmio;
	for (uint32_t key = 0; key < 1000; key++)
		add_row(fixture->snapshot, fixture->web, key / 100, key, busy_stats());
	scrape(fixture);
	assert_int_equal(count_of("\nkvmstat_vm_events_total{" WEB ",vcpu=\"9\""), 65);
	assert_int_equal(count_of("\nkvmstat_host_events_total"), 65);
	assert_int_equal(sum_of("\nkvmstat_host_events_total"), 100000);
}

static void vms_that_come_and_go_leave_a_bounded_registry_and_others_their_names(void **state)
{
	const struct event_totals *totals = &registry.events[EVENT_HYPERCALL];
	struct fixture *fixture = *state;

	fixture->snapshot->event = &x86_hypercall;
	for (uint32_t id = 10; id < 110; id++) {
		struct vm *vm = vm_new(id, 7, "brief");

		assert_non_null(vm);
		for (uint32_t i = 0; i < 50; i++)
			add(fixture, vm, 100 * id + i, STATS(1));
		scrape(fixture);
		vm->has_ended = true;
		vm_put(vm);
	}
	add(fixture, fixture->db, 99999, STATS(1));
	add(fixture, fixture->db, 1, STATS(1));
	scrape(fixture);

	assert_int_equal(totals->nr_vms + registry.statuses.nr_items, 2);
	assert_int_equal(count_of("\nkvmstat_host_events_total"), 256 + 2);
	assert_int_equal(sum_of("\nkvmstat_host_events_total"), 5002);
	assert_line("vm_events_total{" DB ",event=\"hypercall\",key=\"KVM_HC(99999)\"} 1");
	assert_line("host_events_total{event=\"hypercall\",key=\"KVM_HC_VAPIC_POLL_IRQ\"} 1");
}

static void after_months_the_busiest_key_of_today_still_gets_a_series(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = &x86_mmio;
	for (uint64_t day = 1; day <= 300; day++) {
		add(fixture, fixture->web, WRITE(day), busy_stats());
		add(fixture, fixture->web, WRITE(0x1000), STATS(1));
		fixture->interval.duration_ns = 24 * NSEC_PER_HOUR;
		scrape(fixture);
	}
	assert_line("vm_events_total{" WEB "," MMIO_KEY("0x12c:W") "} 100");
	assert_line("host_events_total{" MMIO_KEY("0x12c:W") "} 100");
	assert_line("vm_events_total{" WEB "," MMIO_KEY("0x1000:W") "} 300");
	assert_line("vm_event_duration_seconds_count{" WEB ",event=\"mmio\"} 30300");
	assert_int_equal(count_of("\nkvmstat_vm_events_total"), MAX_VM_KEYS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		registry_test(each_event_is_apart_from_the_exits_and_from_the_others),
		registry_test(hcall_is_exported_as_exits_only_alone_and_by_that_name),
		registry_test(description_is_a_label_on_request_and_a_filter_in_any_case),
		registry_test(made_up_keys_share_one_series_with_the_kernels_overflow),
		registry_test(busy_key_gets_a_series_during_and_after_a_flood_of_rare_ones),
		registry_test(vm_with_many_vcpus_leaves_most_of_the_hosts_series_to_others),
		registry_test(vms_that_come_and_go_leave_a_bounded_registry_and_others_their_names),
		registry_test(after_months_the_busiest_key_of_today_still_gets_a_series),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
