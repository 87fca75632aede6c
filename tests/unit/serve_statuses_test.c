// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The metrics of where the time went: the breakdown, stuck vCPUs and paused VMs. */
#include "tests/unit/serve_page.h"

static struct stats split(uint64_t total_ns, enum part part, uint64_t part_ns)
{
	struct stats stats = STATS(total_ns);

	stats.parts_ns[part] = part_ns;
	return stats;
}

static void parts_go_by_reason_for_the_host_and_by_idleness_for_a_vm(void **state)
{
	struct fixture *fixture = *state;

	add(fixture, fixture->web, VMX_IO, split(1000, PART_VMM, 900));
	add(fixture, fixture->web, VMX_CPUID, split(50, PART_RUNQUEUE, 20));
	add(fixture, fixture->web, VMX_HLT, split(8000, PART_HALTED, 7000));
	add(fixture, fixture->db, VMX_IO, split(10, PART_VMM, 4));
	scrape(fixture);
	assert_int_equal(count_of("part") + count_of("guest_seconds"), 0);

	fixture->output.shows_breakdown = true;
	scrape(fixture);
	assert_line(
		"host_exit_part_seconds_total{reason=\"IO_INSTRUCTION\",part=\"vmm\"} 0.000000904");
	assert_line("vm_exit_part_seconds_total{" WEB ",part=\"kvm\"} 0.000000130");
	assert_line("vm_exit_part_seconds_total{" WEB ",part=\"runqueue\"} 0.000000020");
	assert_line("vm_exit_part_seconds_total{" WEB
		    ",idle=\"true\",part=\"halted\"} 0.000007000");
	assert_int_equal(count_of("\nkvmstat_vm_exit_part_seconds_total{" DB), NR_PARTS);
}

static uint64_t host_part_ns(const struct part_name *name)
{
	char prefix[128];

	snprintf(prefix, sizeof(prefix),
		 "\nkvmstat_host_exit_part_seconds_total{reason=\"CPUID\",part=\"%s\"", name->word);
	return sum_of(prefix);
}

static void parts_only_grow_and_add_up_though_rows_are_read_in_mid_update(void **state)
{
	struct fixture *fixture = *state;
	uint64_t expected_ns[NR_PARTS] = {};
	uint64_t seen_ns[NR_PARTS] = {};

	fixture->output.shows_breakdown = true;
	random_seed(6);
	for (int step = 0; step < 200; step++) {
		const enum part part = (enum part)random_between(0, NR_STORED_PARTS - 1);
		const uint64_t part_ns = random_latency_ns(1, NSEC_PER_SEC);
		const bool is_total_first = random_next() & 1;
		struct stats halves[2] = {};

		halves[!is_total_first].total_ns = part_ns + 1;
		halves[is_total_first].parts_ns[part] = part_ns;
		expected_ns[part] += part_ns;
		for (size_t half = 0; half < ARRAY_SIZE(halves); half++) {
			add(fixture, fixture->web, VMX_CPUID, halves[half]);
			scrape(fixture);
			for (size_t i = 0; i < NR_PARTS; i++) {
				assert_true(host_part_ns(&part_names[i]) >= seen_ns[i]);
				seen_ns[i] = host_part_ns(&part_names[i]);
			}
			assert_int_equal(sum_of("\nkvmstat_host_exit_part_seconds_total"),
					 sum_of("\nkvmstat_host_exit_seconds_total"));
			assert_int_equal(sum_of("\nkvmstat_vm_exit_part_seconds_total"),
					 sum_of("\nkvmstat_vm_exit_seconds_total"));
		}
	}

	/* Given time, each catches up. */
	add(fixture, fixture->web, VMX_CPUID, STATS(NSEC_PER_HOUR));
	scrape(fixture);
	for (const struct part_name *name = part_names; name < part_names + NR_PARTS; name++)
		if (name->part != PART_KVM)
			assert_int_equal(host_part_ns(name), expected_ns[name->part]);
}

static void guest_time_is_summed_over_the_selected_vcpus_or_kept_apart(void **state)
{
	struct fixture *fixture = *state;

	fixture->output.shows_breakdown = true;
	add_range(&fixture->spec.selection.vcpus, 0, 1);
	for (int round = 0; round < 2; round++) {
		for (uint32_t vcpu = 0; vcpu < 3; vcpu++)
			add_status(fixture,
				   (struct vcpu_status){ fixture->web, vcpu, .watched_ns = 100,
							 .guest_ns = 30 * (uint64_t)vcpu });
		add_status(fixture,
			   (struct vcpu_status){ fixture->db, 0, .watched_ns = 7, .guest_ns = 5 });
		scrape(fixture);
	}
	assert_line("vm_guest_seconds_total{" WEB "} 0.000000060");
	assert_line("vm_watched_seconds_total{" WEB "} 0.000000400");
	assert_line("vm_guest_seconds_total{" DB "} 0.000000010");

	fixture->spec.grouping = BY_VCPU;
	scrape(fixture);
	assert_line("vm_guest_seconds_total{" WEB ",vcpu=\"0\"} 0.000000000");
	assert_line("vm_watched_seconds_total{" WEB ",vcpu=\"1\"} 0.000000200");
	assert_int_equal(count_of("\nkvmstat_vm_guest_seconds_total"), 3);
}

static void vcpu_that_is_stuck_in_its_first_exit_is_shown_until_it_returns(void **state)
{
	struct fixture *fixture = *state;
	const struct reason io = reason_decode(fixture->snapshot->event, VMX_IO);

	add_name(&fixture->spec.selection.reasons, "CPUID");
	add_name(&fixture->spec.selection.vm_names, "web-1");
	add_status(fixture, (struct vcpu_status){ fixture->db, 0, .stalled_ns = NSEC_PER_SEC,
						  .stuck_in = io });
	add_status(fixture, (struct vcpu_status){ fixture->web, 2, .stalled_ns = 5 * NSEC_PER_SEC,
						  .stuck_in = io });
	scrape(fixture);
	assert_line("vcpu_stuck_seconds{" WEB ",vcpu=\"2\",reason=\"IO_INSTRUCTION\"} 5.000000000");
	assert_line("vm_info{" WEB "} 1");
	assert_line("vm_paused{" WEB "} 0");
	assert_int_equal(count_of("vm_id="), 7);

	scrape(fixture);
	assert_int_equal(count_of("\nkvmstat_vcpu_stuck_seconds"), 0);
	assert_line("vm_info{" WEB "} 1");
}

static void pauses_add_up_and_end_with_their_vm(void **state)
{
	struct fixture *fixture = *state;
	const struct vcpu_status pause = { fixture->web, ALL_VCPUS, .paused_ns = 2 * NSEC_PER_SEC,
					   .stalled_ns = 1 };

	add_status(fixture, pause);
	scrape(fixture);
	assert_line("vm_info{" WEB "} 1");
	add_status(fixture, pause);
	add_status(fixture, (struct vcpu_status){ fixture->web, 0, .watched_ns = 1 });
	add(fixture, fixture->web, VMX_IO, STATS(1));
	scrape(fixture);
	assert_line("vm_paused{" WEB "} 1");
	assert_int_equal(count_of("\nkvmstat_vcpu_stuck_seconds"), 0);

	scrape(fixture);
	assert_line("vm_paused{" WEB "} 0");
	assert_line("vm_paused_seconds_total{" WEB "} 4.000000000");

	add_status(fixture, pause);
	fixture->web->has_ended = true;
	scrape(fixture);
	assert_int_equal(count_of("vm_id="), 0);
	assert_int_equal(fixture->web->references, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		registry_test(parts_go_by_reason_for_the_host_and_by_idleness_for_a_vm),
		registry_test(parts_only_grow_and_add_up_though_rows_are_read_in_mid_update),
		registry_test(guest_time_is_summed_over_the_selected_vcpus_or_kept_apart),
		registry_test(vcpu_that_is_stuck_in_its_first_exit_is_shown_until_it_returns),
		registry_test(pauses_add_up_and_end_with_their_vm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
