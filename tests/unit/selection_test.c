// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

/* Checks "--reason WORD", and points @message at what it logged. */
static int check_reason(const struct backend *backend, const char *word, const char **message)
{
	struct selection selection = {};
	int err;

	/* A good one first: every word must be checked. */
	add_name(&selection.reasons, "cpuid");
	add_name(&selection.reasons, word);
	capture_stderr_begin();
	err = selection_check_reasons(&selection, backend->events, 1, backend->name);
	*message = capture_stderr_end();
	selection_free(&selection);
	return err;
}

static bool has_vm(const struct selection *selection, const struct vm_names *names)
{
	struct vm *vm = vm_new_labelled(1, 4711, names);
	bool is_selected;

	assert_non_null(vm);
	is_selected = selection_has_vm(selection, vm);
	vm_put(vm);
	return is_selected;
}

static bool has_name(const struct selection *selection, const char *name)
{
	struct vm_names names = {};

	snprintf(names.name, sizeof(names.name), "%s", name);
	return has_vm(selection, &names);
}

#define HAS_VM(selection, ...) has_vm(selection, &(struct vm_names){ __VA_ARGS__ })

static void empty_selection_has_everything(void **state)
{
	const struct selection selection = {};

	assert_true(has_name(&selection, ""));
	assert_true(selection_has_vcpu(&selection, UINT32_MAX));
	assert_true(selection_has_reason(&selection, &vmx_exits, VMX_HLT));
}

static void vcpu_ranges_include_both_ends(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	add_range(&selection->vcpus, 4, 7);
	add_range(&selection->vcpus, 1, 1);
	add_range(&selection->vcpus, 7, 8);
	for (uint32_t vcpu = 0; vcpu < 10; vcpu++)
		assert_int_equal(selection_has_vcpu(selection, vcpu), "-+--+++++-"[vcpu] == '+');
}

static void vm_name_matches_whole_and_in_its_own_case(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	add_name(&selection->vm_names, "db");
	add_name(&selection->vm_names, "web-1");
	assert_true(has_name(selection, "db"));
	assert_true(has_name(selection, "web-1"));
	assert_false(has_name(selection, "web-10"));
	assert_false(has_name(selection, "web"));
	assert_false(has_name(selection, "DB"));
}

static void vm_name_with_a_control_code_matches_as_it_is_shown(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	add_name(&selection->vm_names, "a\tb");
	assert_true(has_name(selection, "a\\x09b"));
}

static void vm_also_answers_to_its_managers_id_and_its_uuid_in_any_case(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	add_name(&selection->vm_names, "AB");
	assert_true(HAS_VM(selection, .labels[VM_MANAGER_ID] = "AB"));
	assert_true(HAS_VM(selection, .labels[VM_UUID] = "ab"));
	assert_false(HAS_VM(selection, .labels[VM_MANAGER_ID] = "ab"));
	assert_false(HAS_VM(selection, .labels[VM_NAMESPACE] = "AB"));
}

static void any_cgroup_of_a_vm_may_be_in_any_that_was_given(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	assert_int_equal(selection_add_cgroup(selection, "/a"), 0);
	assert_int_equal(selection_add_cgroup(selection, "/b/c"), 0);
	assert_true(HAS_VM(selection, .cgroups = "/a\n/x\n"));
	assert_true(HAS_VM(selection, .cgroups = "/x\n/b/c/d\n"));
	assert_true(HAS_VM(selection, .labels[VM_CGROUP] = "/a/b"));
	assert_false(HAS_VM(selection, .cgroups = "/b\n/ab\n/x/a\n"));
	assert_false(HAS_VM(selection, .name = "/a"));
}

static void vm_must_pass_every_kind_of_filter(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	assert_int_equal(selection_add_cgroup(selection, "/a"), 0);
	add_name(&selection->vm_names, "db");
	assert_true(HAS_VM(selection, .name = "db", .cgroups = "/a\n"));
	assert_false(HAS_VM(selection, .name = "db", .cgroups = "/b\n"));
	assert_false(HAS_VM(selection, .name = "web", .cgroups = "/a\n"));
	add_range(&selection->pids, 900, 900);
	assert_false(HAS_VM(selection, .name = "db", .cgroups = "/a\n"));
}

static void path_that_cannot_be_a_cgroups_is_refused_with_an_example(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;
	int err;

	capture_stderr_begin();
	err = selection_add_cgroup(selection, "a\n");
	assert_string_equal(capture_stderr_end(),
			    "kvmstat-bpf: --cgroup: 'a\\x0a' does not start with '/'; give a path "
			    "such as /machine.slice, as 'kvmstat-bpf list' shows it\n");
	assert_int_equal(err, -EUSAGE);
}

static void reason_matches_by_name_in_any_case_or_by_code(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	add_name(&selection->reasons, "CpuId");
	add_name(&selection->reasons, "0x1E");
	add_name(&selection->reasons, "200");
	for (uint32_t code = 0; code < 0x500; code++) {
		const bool is_listed = code == 30 || code == 200;

		assert_int_equal(selection_has_reason(selection, &vmx_exits, code),
				 is_listed || code == 10);
		assert_int_equal(selection_has_reason(selection, &svm_exits, code),
				 is_listed || code == 0x72);
	}
}

static void no_idle_removes_both_of_amds_halts_even_if_named(void **state)
{
	struct selection *selection = &((struct fixture *)*state)->spec.selection;

	selection->omits_idle = true;
	assert_false(selection_has_reason(selection, &svm_exits, 0xa6));
	assert_true(selection_has_reason(selection, &svm_exits, 0x400));
	add_name(&selection->reasons, "hlt");
	assert_false(selection_has_reason(selection, &svm_exits, 0x78));
}

static void known_names_and_unnamed_codes_pass_the_check_in_silence(void **state)
{
	static const char *const words[] = { "NPF", "pf excp", "200", "0", "0xffffffff" };
	const char *message;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		assert_int_equal(check_reason(&backend_svm, words[i], &message), 0);
		assert_string_equal(message, "");
	}
}

static void unknown_reason_is_refused_with_the_names_that_are_like_it(void **state)
{
	const char *message;

	assert_int_equal(check_reason(&backend_vmx, "ept_", &message), -EUSAGE);
	assert_string_equal(message, "kvmstat-bpf: --reason: Intel VMX has no exit 'ept_'; "
				     "try EPT_VIOLATION, EPT_MISCONFIG\n");
	assert_int_equal(check_reason(&backend_svm, "MSR_WRITE", &message), -EUSAGE);
	assert_string_equal(message,
			    "kvmstat-bpf: --reason: AMD SVM has no exit 'MSR_WRITE'; try msr\n");
}

static void other_vendors_name_and_a_code_beyond_32_bits_are_refused(void **state)
{
	const char *message;

	assert_int_equal(check_reason(&backend_vmx, "npf", &message), -EUSAGE);
	assert_non_null(strstr(message, "Intel VMX has no exit 'npf'"));
	assert_int_equal(check_reason(&backend_svm, "0x100000078", &message), -EUSAGE);
}

static void code_that_can_never_match_is_refused(void **state)
{
	const char *message;

	/* Intel's codes have 16 bits. */
	assert_int_equal(check_reason(&backend_vmx, "0xffff", &message), 0);
	assert_int_equal(check_reason(&backend_vmx, "0x10000", &message), -EUSAGE);
}

static void unnamed_exit_can_be_asked_for_as_the_report_prints_it(void **state)
{
	const char *message;

	assert_int_equal(check_reason(&backend_vmx, reason_decode(&vmx_exits, 200).name, &message),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(empty_selection_has_everything),
		fixture_test(vcpu_ranges_include_both_ends),
		fixture_test(vm_name_matches_whole_and_in_its_own_case),
		fixture_test(vm_name_with_a_control_code_matches_as_it_is_shown),
		fixture_test(vm_also_answers_to_its_managers_id_and_its_uuid_in_any_case),
		fixture_test(any_cgroup_of_a_vm_may_be_in_any_that_was_given),
		fixture_test(vm_must_pass_every_kind_of_filter),
		fixture_test(path_that_cannot_be_a_cgroups_is_refused_with_an_example),
		fixture_test(reason_matches_by_name_in_any_case_or_by_code),
		fixture_test(no_idle_removes_both_of_amds_halts_even_if_named),
		cmocka_unit_test(known_names_and_unnamed_codes_pass_the_check_in_silence),
		cmocka_unit_test(unknown_reason_is_refused_with_the_names_that_are_like_it),
		cmocka_unit_test(other_vendors_name_and_a_code_beyond_32_bits_are_refused),
		cmocka_unit_test(code_that_can_never_match_is_refused),
		cmocka_unit_test(unnamed_exit_can_be_asked_for_as_the_report_prints_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
