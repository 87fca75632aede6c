// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Raw tracepoints' arguments, in made-up BTF of kernels that the lab lacks. */
#include "tests/unit/support.h"

#include "src/collector/prototypes.h"

/* @kinds has a letter for each argument: an int, a u32, or a pointer to a vCPU, a task or void. */
static enum prototype_match match(const char *tracepoint, const char *kinds,
				  struct arguments_text *found)
{
	struct btf *kernel = btf__new_empty();
	const int number = btf__add_int(kernel, "unsigned int", 4, 0);
	const int task = btf__add_ptr(kernel, btf__add_struct(kernel, "task_struct", 0));
	struct btf *module = btf__new_empty_split(kernel);
	const int vcpu = btf__add_const(module, btf__add_struct(module, "kvm_vcpu", 0));
	const int types[] = { ['i'] = number,
			      ['u'] = btf__add_typedef(module, "u32", number),
			      ['c'] = btf__add_ptr(module, vcpu),
			      ['t'] = task,
			      ['v'] = btf__add_ptr(module, 0) };
	const int function = btf__add_func_proto(module, 0);
	enum prototype_match result;
	char name[64];

	assert_int_equal(btf__add_func_param(module, NULL, types['v']), 0);
	for (; *kinds; kinds++)
		assert_int_equal(btf__add_func_param(module, NULL, types[(int)*kinds]), 0);
	snprintf(name, sizeof(name), "btf_trace_%s", tracepoint);
	assert_true(btf__add_typedef(module, name, btf__add_ptr(module, function)) > 0);

	assert_int_equal(prototype_match(kernel, prototype_find(&arch_x86, tracepoint), found),
			 PROTOTYPE_ABSENT);
	result = prototype_match(module, prototype_find(&arch_x86, tracepoint), found);
	btf__free(module);
	btf__free(kernel);
	return result;
}

static void linux_5_15_has_the_reason_before_the_vcpu(void **state)
{
	struct arguments_text found;

	assert_int_equal(match("kvm_exit", "icu", &found), PROTOTYPE_OLDER);
	assert_int_equal(match("kvm_nested_vmexit", "icu", &found), PROTOTYPE_OLDER);
	assert_int_equal(match("kvm_page_fault", "ii", &found), PROTOTYPE_OLDER);
	assert_int_equal(match("kvm_exit", "cu", &found), PROTOTYPE_CURRENT);
}

static void only_arguments_that_cannot_shift_ours_may_be_added(void **state)
{
	struct arguments_text found;

	assert_int_equal(match("kvm_entry", "c", &found), PROTOTYPE_CURRENT);
	assert_int_equal(match("kvm_entry", "ci", &found), PROTOTYPE_CURRENT);
	assert_int_equal(match("kvm_entry", "i", &found), PROTOTYPE_UNKNOWN);
	assert_int_equal(match("kvm_msr", "iuii", &found), PROTOTYPE_CURRENT);
	assert_int_equal(match("kvm_msr", "iiuii", &found), PROTOTYPE_UNKNOWN);
	assert_int_equal(match("kvm_msr", "iui", &found), PROTOTYPE_UNKNOWN);
	/* As in Linux 5.18-rc1. */
	assert_int_equal(match("sched_switch", "iitt", &found), PROTOTYPE_UNKNOWN);
	assert_int_equal(match("kvm_pio", "ciiiiv", &found), PROTOTYPE_UNKNOWN);
	assert_string_equal(found.text, "kvm_vcpu int int int int void ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(linux_5_15_has_the_reason_before_the_vcpu),
		cmocka_unit_test(only_arguments_that_cannot_shift_ours_may_be_added),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
