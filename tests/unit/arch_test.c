// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static void assert_decodes(const struct event *event, uint32_t raw, struct reason expected)
{
	const struct reason reason = reason_decode(event, raw);

	assert_string_equal(reason.name, expected.name);
	assert_int_equal(reason.code, expected.code);
	assert_int_equal(reason.is_nested, expected.is_nested);
	assert_int_equal(reason.is_idle, expected.is_idle);
	assert_int_equal(reason.is_failed_entry, expected.is_failed_entry);
}

static void assert_plain(const struct event *event, uint32_t code, const char *name)
{
	struct reason expected = { .code = code };

	snprintf(expected.name, sizeof(expected.name), "%s", name);
	assert_decodes(event, code, expected);
}

static void amd_halts_are_idle(void **state)
{
	assert_decodes(&svm_exits, 0x78,
		       (struct reason){ .code = 0x78, .is_idle = true, .name = "hlt" });
	assert_decodes(&svm_exits, 0xa6,
		       (struct reason){ .code = 0xa6, .is_idle = true, .name = "idle-halt" });
}

static void amd_codes_never_get_intels_names(void **state)
{
	assert_plain(&svm_exits, 0x400, "npf");
	assert_plain(&svm_exits, VMX_EPT_VIOLATION, "write_dr0");
	assert_plain(&svm_exits, VMX_HLT, "UNKNOWN(12)");
}

static void amd_codes_keep_all_32_bits(void **state)
{
	assert_plain(&svm_exits, 0x80000001, "vmgexit_mmio_read");
	assert_plain(&svm_exits, 0x10078, "UNKNOWN(65656)");
	assert_plain(&svm_exits, 0xfffffffe, "UNKNOWN(4294967294)");
	assert_string_equal(reason_decode(&svm_exits, 0xffffffff).name, "invalid_guest_state");
	assert_true(reason_decode(&svm_exits, 0xffffffff).is_failed_entry);
	assert_int_equal(reason_canonical(&svm_exits, 0xffffffff), 0xffffffff);
}

static void intel_codes_are_named_or_numbered(void **state)
{
	assert_plain(&vmx_exits, 0, "EXCEPTION_NMI");
	assert_plain(&vmx_exits, 74, "BUS_LOCK");
	assert_plain(&vmx_exits, 75, "NOTIFY");
	assert_plain(&vmx_exits, 200, "UNKNOWN(200)");
}

static void intel_failed_entry_is_marked_and_kept_apart(void **state)
{
	assert_decodes(&vmx_exits, 0x80000021,
		       (struct reason){
			       .code = 33, .is_failed_entry = true, .name = "INVALID_STATE" });
	assert_int_equal(reason_canonical(&vmx_exits, 0x80000021), 0x80000021);
}

static void intel_bus_lock_and_enclave_flags_change_nothing(void **state)
{
	for (uint32_t flags = 0; flags <= 3; flags++) {
		const uint32_t raw = flags << 26 | VMX_HLT;

		assert_int_equal(reason_canonical(&vmx_exits, raw), VMX_HLT);
		assert_decodes(&vmx_exits, raw,
			       (struct reason){ .code = 12, .is_idle = true, .name = "HLT" });
	}
}

static void back_end_without_a_table_keeps_its_high_codes_apart(void **state)
{
	const struct event *other = backend_other.events[0];

	assert_plain(other, 0x10000, "UNKNOWN(65536)");
	assert_plain(other, 0x20000, "UNKNOWN(131072)");
	assert_int_equal(reason_canonical(other, 0x10000), 0x10000);
}

/* Looking an entry up finds another if its code or name repeats, or if its name is cut. */
static void check_table(const struct event *event)
{
	for (size_t i = 0; i < event->reasons.nr_names; i++) {
		const struct reason_name *entry = &event->reasons.names[i];

		assert_in_range(strlen(entry->name), 1, REASON_NAME_SIZE - 1);
		assert_string_equal(reason_decode(event, entry->code).name, entry->name);
		assert_ptr_equal(reason_find(event, entry->name), entry);
		assert_non_null(reason_find_code(event, reason_coarse(event, entry->code)));
		/* --reason splits at commas, and a colon begins a suffix. */
		assert_null(strpbrk(entry->name, ",:"));
	}
}

static void every_table_entry_is_unique_and_fits(void **state)
{
	size_t nr_events = 0;

	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *backend = (*arch)->backends; *backend; backend++)
			for (size_t i = 0; (*backend)->events[i]; i++, nr_events++)
				check_table((*backend)->events[i]);
	assert_true(nr_events >= 9);
}

static void name_is_found_whole_and_in_any_case(void **state)
{
	assert_int_equal(reason_find(&vmx_exits, "hlt")->code, VMX_HLT);
	assert_int_equal(reason_find(&svm_exits, "HLT")->code, 0x78);
	assert_null(reason_find(&vmx_exits, "HL"));
	assert_null(reason_find(&vmx_exits, "HLTS"));
}

static void architecture_is_found_by_its_name(void **state)
{
	assert_ptr_equal(arch_find("x86"), &arch_x86);
	assert_null(arch_find("vax"));
	assert_string_equal(arch_native()->name, ARCH_NAME);
}

static void nested_exit_keeps_its_code_and_its_name(void **state)
{
	assert_decodes(&svm_exits, NESTED | 0x78,
		       (struct reason){
			       .code = 0x78, .is_nested = true, .is_idle = true, .name = "hlt" });
	assert_decodes(&vmx_exits, NESTED | VMX_FAILED_INVALID_STATE,
		       (struct reason){ .code = 33,
					.is_nested = true,
					.is_failed_entry = true,
					.name = "INVALID_STATE" });
	assert_decodes(event_of("ppc64le", "vmexit"), NESTED | 0xc00,
		       (struct reason){ .code = 0xc00, .is_nested = true, .name = "SYSCALL" });
	assert_int_equal(reason_coarse(&svm_exits, NESTED | 0x72), NESTED | 0x72);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(amd_halts_are_idle),
		cmocka_unit_test(amd_codes_never_get_intels_names),
		cmocka_unit_test(amd_codes_keep_all_32_bits),
		cmocka_unit_test(intel_codes_are_named_or_numbered),
		cmocka_unit_test(intel_failed_entry_is_marked_and_kept_apart),
		cmocka_unit_test(intel_bus_lock_and_enclave_flags_change_nothing),
		cmocka_unit_test(back_end_without_a_table_keeps_its_high_codes_apart),
		cmocka_unit_test(every_table_entry_is_unique_and_fits),
		cmocka_unit_test(name_is_found_whole_and_in_any_case),
		cmocka_unit_test(architecture_is_found_by_its_name),
		cmocka_unit_test(nested_exit_keeps_its_code_and_its_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
