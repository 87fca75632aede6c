// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From the fields of a record to a name. The fields are from the manuals and the kernel's source. */
#include "tests/unit/support.h"

#include "tests/unit/arch_keys.h"

struct sample {
	enum hook hook;
	uint64_t first;
	uint64_t second;
	const char *name; /* NULL for a detail that adds nothing */
	const char *coarse_name;
};

typedef __u32 code_function(enum hook hook, __u64 first, __u64 second);

static void check_samples(const struct event *event, code_function *code_of,
			  const struct sample *samples, size_t nr_samples)
{
	for (const struct sample *sample = samples; sample < samples + nr_samples; sample++) {
		const uint32_t code = code_of(sample->hook, sample->first, sample->second);

		assert_non_null(event->hooks[sample->hook].name);
		if (!sample->name) {
			assert_int_equal(code, NO_REFINEMENT);
			continue;
		}
		assert_string_equal(reason_decode(event, code).name, sample->name);
		assert_string_equal(reason_decode(event, reason_coarse(event, code)).name,
				    sample->coarse_name);
	}
}

#define assert_samples(event, code_of, samples) \
	check_samples(event, code_of, samples, ARRAY_SIZE(samples))

static void arm64_splits_only_traps_by_class(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 0, 0x24, "IRQ", "IRQ" },
		{ HOOK_EXIT, 1, 0x01, "SERROR", "SERROR" },
		{ HOOK_EXIT, 3, 0x16, "IL", "IL" },
		{ HOOK_EXIT, 0xbadca11, 0, "HYP_GONE", "HYP_GONE" },
		{ HOOK_EXIT, 2, 0x00, "UNKNOWN", "TRAP" },
		{ HOOK_EXIT, 2, 0x01, "WFx", "TRAP" },
		{ HOOK_EXIT, 0x80000002, 0x24, "DABT_LOW", "TRAP" },
		{ HOOK_REFINE_A, true, 0, "WFE", "TRAP" },
		{ HOOK_REFINE_A, false, 0, NULL, NULL },
	};

	assert_samples(event_of("arm64", "vmexit"), arm64_code, samples);
}

static void riscv64_keeps_interrupts_apart_from_exceptions(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 5, 0, "LOAD_ACCESS", "LOAD_ACCESS" },
		{ HOOK_EXIT, 0x8000000000000005, 0, "IRQ_S_TIMER", "IRQ_S_TIMER" },
		{ HOOK_EXIT, 10, 0, "SUPERVISOR_SYSCALL", "SUPERVISOR_SYSCALL" },
		{ HOOK_EXIT, 22, 0x10500073, "WFI", "VIRTUAL_INST_FAULT" },
		{ HOOK_EXIT, 22, 0, "VIRTUAL_INST_FAULT", "VIRTUAL_INST_FAULT" },
	};

	assert_samples(event_of("riscv64", "vmexit"), riscv64_code, samples);
}

static void power_names_its_traps_and_its_halts(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 0xf80, false, "H_FAC_UNAVAIL", "H_FAC_UNAVAIL" },
		{ HOOK_EXIT, 0, false, "RETURN_TO_HOST", "RETURN_TO_HOST" },
		{ HOOK_EXIT, 0, true, "H_CEDE", "RETURN_TO_HOST" },
	};

	assert_samples(event_of("ppc64le", "vmexit"), ppc64le_code, samples);
}

static void s390x_finds_each_form_of_opcode(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_REFINE_A, 0xb27d100000000000, 0, "0xB2 STSI", "Instruction" },
		{ HOOK_REFINE_A, 0x0107000000000000, 0, "0x01 SCKPF", "Instruction" },
		{ HOOK_REFINE_A, 0xaa51000000000000, 0, "0xAA RION", "Instruction" },
		{ HOOK_REFINE_A, 0xeb0f1000002f0000, 0, "0xEB LCTLG", "Instruction" },
		{ HOOK_REFINE_A, 0xe3031000004d0000, 0, "0xE3 LGSC", "Instruction" },
		{ HOOK_REFINE_A, 0xb70f100000000000, 0, "LCTL", "Instruction" },
	};

	assert_samples(event_of("s390x", "vmexit"), s390x_code, samples);
	assert_int_equal(s390_instruction(0xeb0f, 0x1000002f), 0xeb0f1000002f0000);
}

static void s390x_keeps_equal_numbers_of_different_kinds_apart(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 0x10, 0, "External request", "External request" },
		{ HOOK_REFINE_C, 0x10, 0, "DIAG (0x10) release pages", "Instruction" },
		{ HOOK_REFINE_D, 0x10, 0, "Prog Segment translation", "Program interruption" },
		{ HOOK_EXIT, 0x04, 0, "Instruction", "Instruction" },
		{ HOOK_REFINE_B, 0x04, 0, "SIGP start", "Instruction" },
	};

	assert_samples(event_of("s390x", "vmexit"), s390x_code, samples);
}

static void s390x_gives_no_row_to_a_number_that_the_guest_made_up(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_REFINE_B, 0xff, 0, NULL, NULL },
		{ HOOK_REFINE_C, 0xbad, 0, NULL, NULL },
	};

	assert_samples(event_of("s390x", "vmexit"), s390x_code, samples);
}

static void loongarch64_splits_the_sensitive_instructions(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 0, 0, "Interrupt", "Interrupt" },
		{ HOOK_EXIT, 23, 0, "Hypercall", "Hypercall" },
		{ HOOK_REFINE_A, 0x00006c84, 0, "CPUCFG", "Privilege Error" },
		{ HOOK_REFINE_A, 0x04008004, 0, "CSR", "Privilege Error" },
		{ HOOK_REFINE_A, 0x06000080, 0, "CACHE", "Privilege Error" },
		{ HOOK_REFINE_A, 0x06481885, 0, "IOCSR", "Privilege Error" },
		{ HOOK_REFINE_A, 0x06488000, 0, "Idle", "Privilege Error" },
		{ HOOK_REFINE_A, 0x06498000, 0, "Others", "Privilege Error" },
	};

	assert_samples(event_of("loongarch64", "vmexit"), loongarch64_code, samples);
}

static void sev_es_requests_are_named_and_nonsense_gets_no_row(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_EXIT, 0x403, 0, "vmgexit", "vmgexit" },
		{ X86_HOOK_VMGEXIT, 0x72, 0, "vmgexit_cpuid", "vmgexit" },
		{ X86_HOOK_VMGEXIT, 0x80000002, 0, "vmgexit_mmio_write", "vmgexit" },
		{ X86_HOOK_VMGEXIT, 0x78, 0, NULL, NULL },
		{ X86_HOOK_VMGEXIT, 0x100000072, 0, NULL, NULL },
	};

	assert_samples(&svm_exits, x86_code, samples);
}

static void each_architecture_has_a_halt(void **state)
{
	assert_true(reason_find(event_of("arm64", "vmexit"), "WFx")->is_idle);
	assert_false(reason_find(event_of("arm64", "vmexit"), "WFE")->is_idle);
	assert_true(reason_find(event_of("riscv64", "vmexit"), "WFI")->is_idle);
	assert_true(reason_find(event_of("ppc64le", "vmexit"), "H_CEDE")->is_idle);
	assert_true(reason_find_code(event_of("s390x", "vmexit"), 0x1c)->is_idle);
	assert_true(reason_find(event_of("loongarch64", "vmexit"), "Idle")->is_idle);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arm64_splits_only_traps_by_class),
		cmocka_unit_test(riscv64_keeps_interrupts_apart_from_exceptions),
		cmocka_unit_test(power_names_its_traps_and_its_halts),
		cmocka_unit_test(s390x_finds_each_form_of_opcode),
		cmocka_unit_test(s390x_keeps_equal_numbers_of_different_kinds_apart),
		cmocka_unit_test(s390x_gives_no_row_to_a_number_that_the_guest_made_up),
		cmocka_unit_test(loongarch64_splits_the_sensitive_instructions),
		cmocka_unit_test(sev_es_requests_are_named_and_nonsense_gets_no_row),
		cmocka_unit_test(each_architecture_has_a_halt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
