// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The ledger and the exposition, as a scraper sees them. */
#include "tests/unit/serve_page.h"

static void counters_add_up_over_scrapes_and_vms(void **state)
{
	struct fixture *fixture = *state;

	add(fixture, fixture->web, VMX_CPUID, STATS(1000, 2000));
	add(fixture, fixture->twin, VMX_CPUID, STATS(5));
	fixture->snapshot->drops[DROP_MISSED] = 3;
	scrape(fixture);
	add(fixture, fixture->web, VMX_CPUID, STATS(3 * NSEC_PER_SEC));
	fixture->snapshot->drops[DROP_MISSED] = 4;
	scrape(fixture);
	scrape(fixture);

	assert_line("host_exits_total{reason=\"CPUID\"} 4");
	assert_line("host_exit_seconds_total{reason=\"CPUID\"} 3.000003005");
	assert_line("vm_exits_total{" WEB ",reason=\"CPUID\"} 3");
	assert_line("vm_exit_seconds_total{" WEB ",reason=\"CPUID\"} 3.000003000");
	assert_line("vm_exits_total{" TWIN ",reason=\"CPUID\"} 1");
	assert_line("dropped_exits_total{cause=\"missed\"} 7");
	assert_line("dropped_exits_total{cause=\"rows_full\"} 0");
	assert_int_equal(count_of(REASON_OTHER "\""), 0);
}

static void ended_vm_leaves_its_last_exits_to_the_host(void **state)
{
	struct fixture *fixture = *state;

	add(fixture, fixture->web, VMX_IO, STATS(10));
	add(fixture, fixture->twin, VMX_IO, STATS(10));
	scrape(fixture);
	add(fixture, fixture->web, VMX_IO, STATS(10, 10));
	add(fixture, fixture->db, VMX_IO, STATS(10));
	fixture->web->has_ended = fixture->db->has_ended = true;
	scrape(fixture);
	add(fixture, fixture->twin, VMX_IO, STATS(10));
	scrape(fixture);

	assert_line("host_exits_total{reason=\"IO_INSTRUCTION\"} 6");
	assert_line("vm_exits_total{" TWIN ",reason=\"IO_INSTRUCTION\"} 2");
	assert_int_equal(count_of("vm_id="), count_of(TWIN));
	assert_int_equal(fixture->web->references + fixture->db->references, 2);
}

static void time_that_was_read_ahead_of_its_exit_is_kept(void **state)
{
	struct fixture *fixture = *state;
	struct stats late = STATS(700);

	add(fixture, fixture->web, VMX_CPUID, (struct stats){ .total_ns = 700 });
	scrape(fixture);
	late.total_ns = 0;
	add(fixture, fixture->web, VMX_CPUID, late);
	scrape(fixture);
	assert_line("host_exit_seconds_total{reason=\"CPUID\"} 0.000000700");
	assert_line("vm_exit_duration_seconds_sum{" WEB "} 0.000000700");
}

static void time_may_pass_64_bits(void **state)
{
	fixture_add_ages(*state);
	scrape(*state);
	assert_line("host_exit_seconds_total{reason=\"HLT\",idle=\"true\"} 24000000000.000000000");
}

static void halts_are_in_all_but_the_histogram_of_a_vm(void **state)
{
	struct fixture *fixture = *state;

	add(fixture, fixture->web, VMX_HLT, STATS(90000));
	add(fixture, fixture->web, VMX_CPUID, STATS(1023, 1024));
	scrape(fixture);
	assert_line("vm_exits_total{" WEB ",reason=\"HLT\",idle=\"true\"} 1");
	assert_line("host_exit_duration_seconds_count{reason=\"HLT\",idle=\"true\"} 1");
	assert_line("vm_exit_duration_seconds_bucket{" WEB ",le=\"1.023e-06\"} 1");
	assert_line("vm_exit_duration_seconds_bucket{" WEB ",le=\"4.095e-06\"} 2");
	assert_line("vm_exit_duration_seconds_bucket{" WEB ",le=\"4.294967295\"} 2");
	assert_line("vm_exit_duration_seconds_bucket{" WEB ",le=\"+Inf\"} 2");
	assert_line("vm_exit_duration_seconds_sum{" WEB "} 0.000002047");
}

static void check_buckets(const uint64_t *samples_ns, size_t nr_samples, uint32_t nr_bounds)
{
	static const char prefix[] = "\nkvmstat_vm_exit_duration_seconds_bucket{" WEB ",le=\"";
	const char *line = page;

	assert_int_equal(count_of(prefix), nr_bounds + 1);
	while ((line = strstr(line, prefix))) {
		char *end;
		const double le = strtod(line += strlen(prefix), &end);
		uint64_t expected = 0;

		for (size_t i = 0; i < nr_samples; i++)
			expected += (double)samples_ns[i] / NSEC_PER_SEC <= le;
		assert_int_equal(strtoull(end + strlen("\"} "), NULL, 10), expected);
	}
}

static void each_bucket_has_exactly_the_exits_up_to_its_bound(void **state)
{
	struct fixture *fixture = *state;
	uint64_t samples_ns[3 * NR_BUCKETS];

	random_seed(1);
	for (size_t i = 0; i < NR_BUCKETS; i++) {
		samples_ns[3 * i] = bucket_low_ns(i);
		samples_ns[3 * i + 1] = bucket_low_ns(i + 1) - 1;
		samples_ns[3 * i + 2] = random_latency_ns(1, NSEC_PER_HOUR);
	}
	add(fixture, fixture->web, VMX_IO, stats_of(samples_ns, ARRAY_SIZE(samples_ns)));
	for (uint32_t nr_bounds = DEFAULT_BOUNDS; nr_bounds <= MAX_BOUNDS; nr_bounds *= 2) {
		scrape_with_bounds(fixture, nr_bounds);
		check_buckets(samples_ns, ARRAY_SIZE(samples_ns), nr_bounds);
		/* So that hosts with different --buckets can be summed at the default's bounds. */
		assert_int_equal(count_of("le=\"1.023e-06\""), 2);
	}
}

static void flags_tell_series_apart_and_codes_that_read_alike_share_one(void **state)
{
	static const struct reason_name names[] = { { .name = "ALIKE", .code = 1 },
						    { .name = "ALIKE", .code = 2 } };
	static const struct event event = { .code_mask = UINT32_MAX,
					    .reasons = REASON_TABLE(names) };
	struct fixture *fixture = *state;

	add(fixture, fixture->web, VMX_CPUID, STATS(1));
	add(fixture, fixture->web, VMX_CPUID | NESTED, STATS(1, 1));
	add(fixture, fixture->web, VMX_FAILED_INVALID_STATE, STATS(1, 1, 1));
	scrape(fixture);
	assert_line("host_exits_total{reason=\"CPUID\"} 1");
	assert_line("host_exits_total{reason=\"CPUID\",nested=\"true\"} 2");
	assert_line("host_exits_total{reason=\"INVALID_STATE\",failed_entry=\"true\"} 3");

	fixture->snapshot->event = &event;
	add(fixture, fixture->web, 1, STATS(1));
	add(fixture, fixture->web, 2, STATS(1));
	scrape(fixture);
	assert_line("vm_exits_total{" WEB ",reason=\"ALIKE\"} 2");
}

static void no_guest_gets_over_100_series_or_hides_anothers_reasons(void **state)
{
	struct fixture *fixture = *state;
	const uint32_t nr_codes = 2000;

	for (uint32_t code = VMX_HLT + 1; code <= nr_codes; code++)
		add(fixture, fixture->web, code, STATS(100));
	scrape(fixture);
	add(fixture, fixture->web, VMX_HLT, STATS(100));
	add(fixture, fixture->db, VMX_CPUID, STATS(100));
	add(fixture, fixture->db, nr_codes, STATS(100));
	add_status(fixture, (struct vcpu_status){
				    .vm = fixture->web, .stalled_ns = 1, .stuck_in.name = "X" });
	scrape(fixture);

	assert_int_equal(count_of(WEB), 100);
	assert_int_equal(sum_of("\nkvmstat_vm_exits_total{" WEB), nr_codes - VMX_HLT + 1);
	assert_line("vm_exits_total{" WEB ",reason=\"other\",idle=\"true\"} 1");
	assert_int_equal(sum_of("\nkvmstat_vm_exit_duration_seconds_count{" WEB),
			 nr_codes - VMX_HLT);
	assert_in_range(count_of("host_exits_total{reason=\"UNKNOWN("), 1, MAX_VM_REASONS);
	assert_line("host_exits_total{reason=\"XSETBV\"} 1");
	assert_int_equal(sum_of("\nkvmstat_host_exits_total"), nr_codes - VMX_HLT + 3);
	assert_line("vm_exits_total{" DB ",reason=\"CPUID\"} 1");
	assert_line("vm_exits_total{" DB ",reason=\"UNKNOWN(2000)\"} 1");
	assert_line("host_exits_total{reason=\"UNKNOWN(2000)\"} 1");
}

static void reasons_are_selected_and_made_coarse_as_in_a_report(void **state)
{
	struct fixture *fixture = *state;
	const struct event *event = fixture->snapshot->event = event_of("arm64", "vmexit");
	static const char *const names[] = { "HVC64", "SYS64", "WFx", "IRQ" };

	fixture->spec.is_coarse = fixture->spec.selection.omits_idle = true;
	add_name(&fixture->spec.selection.reasons, "trap");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		add(fixture, fixture->web, reason_find(event, names[i])->code, STATS(1));
	scrape(fixture);
	assert_line("host_exits_total{reason=\"TRAP\"} 2");
	assert_int_equal(sum_of("\nkvmstat_host_exits_total"), 2);
}

static void coarse_reason_still_tells_its_halts_apart(void **state)
{
	struct fixture *fixture = *state;
	const struct event *event = fixture->snapshot->event = event_of("arm64", "vmexit");

	fixture->spec.is_coarse = true;
	add(fixture, fixture->web, reason_find(event, "HVC64")->code, STATS(1));
	add(fixture, fixture->web, reason_find(event, "WFx")->code, STATS(1, 1));
	scrape(fixture);
	assert_line("host_exits_total{reason=\"TRAP\"} 1");
	assert_line("host_exits_total{reason=\"TRAP\",idle=\"true\"} 2");
	assert_line("vm_exit_duration_seconds_count{" WEB "} 1");
}

static void vm_has_one_info_however_many_vcpus(void **state)
{
	struct fixture *fixture = *state;

	fixture->web->labels[VM_UUID] = "a\\b\"c\n";
	add_row(fixture->snapshot, fixture->web, 7, VMX_IO, STATS(1));
	add_row(fixture->snapshot, fixture->twin, 7, VMX_IO, STATS(1));
	add_row(fixture->snapshot, fixture->web, 0, VMX_IO, STATS(1, 1));
	scrape(fixture);
	assert_line("vm_info{" WEB ",uuid=\"a\\\\b\\\"c\\n\"} 1");
	assert_int_equal(count_of("\nkvmstat_vm_info"), 2);
	assert_line("vm_exits_total{" WEB ",vcpu=\"0\",reason=\"IO_INSTRUCTION\"} 2");
	assert_line("vm_exit_duration_seconds_count{" WEB ",vcpu=\"7\"} 1");
}

static void longest_labels_all_fit_and_are_cut_between_characters(void **state)
{
	struct fixture *fixture = *state;
	char quotes[4096] = "";
	char euros[4096] = "";

	memset(quotes, '"', sizeof(quotes) - 1);
	for (char *next = euros; next < euros + 3000;)
		next = stpcpy(next, "€");
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		fixture->web->labels[label] = label == NR_VM_LABELS - 1 ? euros : quotes;
	add(fixture, fixture->web, VMX_IO, STATS(1));
	scrape(fixture);
	assert_int_equal(count_of("\\\"\","), NR_VM_LABELS - 1);
	assert_int_equal(count_of("€\"} 1\n"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		registry_test(counters_add_up_over_scrapes_and_vms),
		registry_test(ended_vm_leaves_its_last_exits_to_the_host),
		registry_test(time_that_was_read_ahead_of_its_exit_is_kept),
		registry_test(time_may_pass_64_bits),
		registry_test(halts_are_in_all_but_the_histogram_of_a_vm),
		registry_test(each_bucket_has_exactly_the_exits_up_to_its_bound),
		registry_test(flags_tell_series_apart_and_codes_that_read_alike_share_one),
		registry_test(no_guest_gets_over_100_series_or_hides_anothers_reasons),
		registry_test(reasons_are_selected_and_made_coarse_as_in_a_report),
		registry_test(coarse_reason_still_tells_its_halts_apart),
		registry_test(vm_has_one_info_however_many_vcpus),
		registry_test(longest_labels_all_fit_and_are_cut_between_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
