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
	err = selection_check_reasons(&selection, backend->events[0], backend->name);
	*message = capture_stderr_end();
	selection_free(&selection);
	return err;
}

static void empty_selection_has_everything(void **state)
{
	const struct selection selection = {};

	assert_true(selection_has_vm(&selection, 1, ""));
	assert_true(selection_has_vcpu(&selection, UINT32_MAX));
	assert_true(selection_has_reason(&selection, &vmx_exits, VMX_HLT));
}

static void vcpu_ranges_include_both_ends(void **state)
{
	struct selection *selection = &((struct scene *)*state)->spec.selection;

	add_range(&selection->vcpus, 4, 7);
	add_range(&selection->vcpus, 1, 1);
	add_range(&selection->vcpus, 7, 8);
	for (uint32_t vcpu = 0; vcpu < 10; vcpu++)
		assert_int_equal(selection_has_vcpu(selection, vcpu), "-+--+++++-"[vcpu] == '+');
}

static void vm_name_matches_whole_and_in_its_own_case(void **state)
{
	struct selection *selection = &((struct scene *)*state)->spec.selection;

	add_name(&selection->vm_names, "db");
	add_name(&selection->vm_names, "web-1");
	assert_true(selection_has_vm(selection, 1, "db"));
	assert_true(selection_has_vm(selection, 1, "web-1"));
	assert_false(selection_has_vm(selection, 1, "web-10"));
	assert_false(selection_has_vm(selection, 1, "web"));
	assert_false(selection_has_vm(selection, 1, "DB"));
}

static void vm_name_with_a_control_code_matches_as_it_is_shown(void **state)
{
	struct selection *selection = &((struct scene *)*state)->spec.selection;

	add_name(&selection->vm_names, "a\tb");
	assert_true(selection_has_vm(selection, 1, "a\\x09b"));
}

static void reason_matches_by_name_in_any_case_or_by_code(void **state)
{
	struct selection *selection = &((struct scene *)*state)->spec.selection;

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
	struct selection *selection = &((struct scene *)*state)->spec.selection;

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
		scene_test(vcpu_ranges_include_both_ends),
		scene_test(vm_name_matches_whole_and_in_its_own_case),
		scene_test(vm_name_with_a_control_code_matches_as_it_is_shown),
		scene_test(reason_matches_by_name_in_any_case_or_by_code),
		scene_test(no_idle_removes_both_of_amds_halts_even_if_named),
		cmocka_unit_test(known_names_and_unnamed_codes_pass_the_check_in_silence),
		cmocka_unit_test(unknown_reason_is_refused_with_the_names_that_are_like_it),
		cmocka_unit_test(other_vendors_name_and_a_code_beyond_32_bits_are_refused),
		cmocka_unit_test(code_that_can_never_match_is_refused),
		cmocka_unit_test(unnamed_exit_can_be_asked_for_as_the_report_prints_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
