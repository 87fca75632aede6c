// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/output/text.h"

#define TITLE(whose) "\n\nAnalyze events for " whose ":\n\n"
#define TITLE_ALL TITLE("all VMs, all VCPUs")
#define HEADINGS "VM-EXIT    Samples  Samples%     Time%    Min Time    Max Time         Avg time "
#define HEADER "             " HEADINGS
#define CPUID_LINE                                            \
	"               CPUID          3    75.00%     6.00%" \
	"      1.00us      3.00us      2.00us ( +-  28.87% )"
#define HLT_LINE                                              \
	"                 HLT          1    25.00%    94.00%" \
	"     94.00us     94.00us     94.00us ( +-   0.00% )"
#define TOTAL "\nTotal Samples:4, Total events handled time:100.00us.\n\n"
#define TABLE TITLE_ALL HEADER "\n\n" CPUID_LINE "\n" HLT_LINE "\n" TOTAL
#define NO_TOTAL "\nTotal Samples:0, Total events handled time:0.00us.\n\n"

static const char *report(struct fixture *fixture)
{
	return fixture_report(fixture, &format_text);
}

/* On failure, cmocka shows the whole report beside the part that it lacks. */
static void assert_shows(struct fixture *fixture, const char *part)
{
	const char *text = report(fixture);

	if (!strstr(text, part))
		assert_string_equal(text, part);
}

static void table_is_perfs_byte_for_byte(void **state)
{
	fixture_add_exits(*state);
	assert_string_equal(report(*state), TABLE);
}

static void periodic_report_starts_with_local_time_and_rate(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture->output.is_periodic = true;
	fixture->interval.duration_ns = 250 * NSEC_PER_MSEC;
	assert_string_equal(report(fixture),
			    "2026-01-02 08:34:05.678  16 exits/s over 250ms" TABLE);
}

static void interval_of_no_length_has_a_finite_rate(void **state)
{
	struct fixture *fixture = *state;

	fixture->output.is_periodic = true;
	fixture->interval.duration_ns = 0;
	assert_shows(fixture, ".678  0 exits/s over 0ns\n");
}

static void percentiles_follow_perfs_columns(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture->output.shows_percentiles = true;
	assert_shows(fixture,
		     "\n\n" CPUID_LINE "      1.98us      3.00us      3.00us      3.00us\n" HLT_LINE
		     "     94.00us     94.00us     94.00us     94.00us\n" TOTAL);
}

static void percentile_headings_end_where_their_cells_end(void **state)
{
	struct fixture *fixture = *state;
	const int overhang = (int)(strlen(CPUID_LINE) - strlen(HEADER));
	char header[256];

	fixture_add_exits(fixture);
	fixture->output.shows_percentiles = true;
	snprintf(header, sizeof(header), "%s%*s%12s%12s%12s%12s\n\n", HEADER, overhang, "", "p50",
		 "p90", "p99", "p99.9");
	assert_shows(fixture, header);
}

static void long_name_widens_the_column_and_is_not_cut(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = &svm_exits;
	add_row(fixture->snapshot, fixture->web, 0, 0x402, STATS(1000));
	add_row(fixture->snapshot, fixture->web, 0, 0x400, STATS(1000));
	assert_shows(fixture, "\n                  " HEADINGS "\n");
	assert_shows(fixture, "\n                      npf          1    50.00%");
	assert_shows(fixture, "\navic_unaccelerated_access          1    50.00%");
}

static void failed_entry_is_marked(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_FAILED_INVALID_STATE, STATS(1000));
	assert_shows(fixture, "\nINVALID_STATE(failed-entry)          1   100.00%");
}

static void cells_that_outgrow_their_width_stay_apart(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_HLT, STATS(NSEC_PER_HOUR));
	assert_shows(fixture, "100.00% 3600000000.00us 3600000000.00us 3600000000.00us ( +-");
}

static void exits_of_no_time_have_no_share_of_it(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, VMX_CPUID, STATS(0, 0));
	assert_shows(fixture,
		     " 2   100.00%     0.00%      0.00us      0.00us      0.00us ( +-   0.00% )\n");
}

static void title_names_the_pids_and_vcpus_that_were_asked_for(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	add_range(&fixture->spec.selection.pids, 4711, 4711);
	add_range(&fixture->spec.selection.pids, 900, 900);
	add_range(&fixture->spec.selection.vcpus, 2, 2);
	assert_shows(fixture, TITLE("pid(s) 4711,900, VCPU 2"));
	add_range(&fixture->spec.selection.vcpus, 4, 7);
	assert_shows(fixture, TITLE("pid(s) 4711,900, VCPU 2,4-7"));
}

static void title_names_the_vms_that_were_asked_for(void **state)
{
	struct fixture *fixture = *state;

	add_name(&fixture->spec.selection.vm_names, "web-1");
	add_name(&fixture->spec.selection.vm_names, "db");
	assert_shows(fixture, TITLE("VM(s) web-1,db, all VCPUs"));
}

static void title_states_every_filter_of_vms(void **state)
{
	struct fixture *fixture = *state;
	struct selection *selection = &fixture->spec.selection;

	assert_int_equal(selection_add_cgroup(selection, "/a"), 0);
	assert_int_equal(selection_add_cgroup(selection, "/b\x1b/"), 0);
	assert_shows(fixture, TITLE("all VMs in cgroup(s) /a,/b\\x1b, all VCPUs"));
	add_range(&selection->pids, 900, 900);
	assert_shows(fixture, TITLE("pid(s) 900 in cgroup(s) /a,/b\\x1b, all VCPUs"));
	add_name(&selection->vm_names, "db");
	assert_shows(fixture, TITLE("VM(s) db of pid(s) 900 in cgroup(s) /a,/b\\x1b, all VCPUs"));
}

static void each_group_has_a_title_and_its_own_percentages(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture_add_vm(fixture, "other");
	fixture->spec.grouping = BY_VCPU;
	assert_shows(fixture, "time:1.00us.\n\n" TITLE("pid(s) 4711 (web-1), VCPU 2") HEADER
		     "\n\n" CPUID_LINE "\n" HLT_LINE "\n" TOTAL);
}

static void only_vms_that_share_a_pid_are_numbered(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture_add_vm(fixture, "other");
	add_row(fixture->snapshot, fixture->twin, 0, VMX_IO, STATS(1000));
	fixture->spec.grouping = BY_VM;
	assert_shows(fixture, TITLE("pid(s) 7 (other), all VCPUs"));
	assert_shows(fixture, TITLE("pid(s) 4711 (web-1 #1), all VCPUs"));
	assert_shows(fixture, TITLE("pid(s) 4711 (web-1 #3), all VCPUs"));
}

static void no_exits_and_no_guest_yet_are_told_apart(void **state)
{
	struct fixture *fixture = *state;

	assert_string_equal(report(fixture), TITLE_ALL "No exits in this interval.\n" NO_TOTAL);
	fixture->interval.state = SOURCE_WAITING;
	assert_string_equal(report(fixture),
			    TITLE_ALL "No exits: no KVM guest to measure has run yet.\n" NO_TOTAL);
}

static void silent_tracepoints_give_neither_a_rate_nor_a_total(void **state)
{
	struct fixture *fixture = *state;

	fixture->interval.state = SOURCE_SILENT;
	fixture->output.is_periodic = true;
	assert_string_equal(
		report(fixture),
		"2026-01-02 08:34:05.678" TITLE_ALL
		"Not measured: vCPUs are running, but KVM's tracepoints do not fire.\n\n");
}

static void lost_events_come_last_with_or_without_a_table(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->drops[DROP_ROWS_FULL] = 40;
	fixture->snapshot->drops[DROP_ENTRY_UNSEEN] = 2;
	assert_shows(fixture, NO_TOTAL "\nLost events: 42\n\n");
	fixture_add_exits(fixture);
	assert_string_equal(report(fixture), TABLE "\nLost events: 42\n\n");
}

static void histograms_follow_the_table_in_its_order(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_exits(fixture);
	fixture->output.shows_histograms = true;
	assert_shows(fixture, TABLE "CPUID: 3 samples, ");
	assert_shows(fixture, "|\n\nHLT: 1 sample, ");
}

static void list_without_labels_ends_with_the_name(void **state)
{
	assert_string_equal(list_with_name(&format_text, "my web"),
			    "     PID  VMS  VCPUS  NAME\n"
			    "     900    1      2  db\n"
			    " 4194304    3    288  my web\n");
}

static void list_has_a_column_for_each_label_that_some_vm_has(void **state)
{
	const struct vm_names names = {
		.name = "żółw 1",
		.labels = { [VM_MANAGER] = "firecracker", [VM_MANAGER_ID] = "7", [VM_CGROUP] = "/c" },
	};

	assert_string_equal(list_with_names(&format_text, &names),
			    "     PID  VMS  VCPUS  NAME    MANAGER      MANAGER_ID  CGROUP\n"
			    "     900    1      2  db      -            -           -\n"
			    " 4194304    3    288  żółw 1  firecracker  7           /c\n");
}

/* With no terminal to ask, the width is 80. */
static void narrow_list_leaves_out_whole_labels_and_says_so(void **state)
{
	struct vm_process process = {
		900,
		1,
		2,
		{ .name = "db",
		  .labels = { [VM_UUID] = "7e2b8c1a-52d4-4f0e-9b63-0c5d1e8f4a27",
			      [VM_CGROUP] = "/machine.slice/machine-qemu-1-db.scope/libvirt" } }
	};
	const struct output output = { .stream = capture_begin(), .is_terminal = true };

	assert_int_equal(text_list(&output, &(struct vm_list){ &process, 1, 0 }), 0);
	assert_string_equal(capture_end(),
			    "PID  VMS  VCPUS  NAME                                  UUID\n"
			    "900    1      2  db    7e2b8c1a-52d4-4f0e-9b63-0c5d1e8f4a27\n"
			    "No room for CGROUP; widen the terminal, or pipe this to less -S.\n");
}

static void nested_exit_is_marked(void **state)
{
	struct fixture *fixture = *state;

	add_row(fixture->snapshot, fixture->web, 0, NESTED | VMX_CPUID, STATS(1000));
	assert_shows(fixture, "\n       CPUID(nested)          1   100.00%");
}

static void hypercalls_have_perfs_heading(void **state)
{
	struct fixture *fixture = *state;

	fixture->snapshot->event = event_of("ppc64le", "hcall");
	add_row(fixture->snapshot, fixture->web, 0, 0x58, STATS(1000));
	assert_shows(fixture, "\n         HCALL-EVENT    Samples ");
	assert_shows(fixture, "\n     H_PUT_TERM_CHAR          1 ");
}

static void total_beyond_64_bits_keeps_its_shares(void **state)
{
	const char *report;

	fixture_add_ages(*state);
	report = fixture_report(*state, &format_text);
	assert_non_null(strstr(report, "HLT  400000000    80.00%    80.00% "));
	assert_non_null(strstr(report, "handled time:30000000000000000.00us.\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(table_is_perfs_byte_for_byte),
		fixture_test(periodic_report_starts_with_local_time_and_rate),
		fixture_test(interval_of_no_length_has_a_finite_rate),
		fixture_test(percentiles_follow_perfs_columns),
		fixture_test(percentile_headings_end_where_their_cells_end),
		fixture_test(long_name_widens_the_column_and_is_not_cut),
		fixture_test(failed_entry_is_marked),
		fixture_test(cells_that_outgrow_their_width_stay_apart),
		fixture_test(exits_of_no_time_have_no_share_of_it),
		fixture_test(title_names_the_pids_and_vcpus_that_were_asked_for),
		fixture_test(title_names_the_vms_that_were_asked_for),
		fixture_test(title_states_every_filter_of_vms),
		fixture_test(each_group_has_a_title_and_its_own_percentages),
		fixture_test(only_vms_that_share_a_pid_are_numbered),
		fixture_test(no_exits_and_no_guest_yet_are_told_apart),
		fixture_test(silent_tracepoints_give_neither_a_rate_nor_a_total),
		fixture_test(lost_events_come_last_with_or_without_a_table),
		fixture_test(histograms_follow_the_table_in_its_order),
		cmocka_unit_test(list_without_labels_ends_with_the_name),
		cmocka_unit_test(narrow_list_leaves_out_whole_labels_and_says_so),
		cmocka_unit_test(list_has_a_column_for_each_label_that_some_vm_has),
		fixture_test(nested_exit_is_marked),
		fixture_test(hypercalls_have_perfs_heading),
		fixture_test(total_beyond_64_bits_keeps_its_shares),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
