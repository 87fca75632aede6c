// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/decode/decoder.h"
#include "src/decode/instruction.h"
#include "src/decode/page_role.h"

static void assert_role(const char *printing, uint32_t role, const char *expected)
{
	struct role_layout layout;

	role_layout_guess(&layout, printing);
	assert_string_equal(role_describe(&layout, role).text, expected);
}

/* One word, by the bit fields of Linux 5.10, 6.1 and 7.3. */
static void a_role_reads_differently_in_each_layout(void **state)
{
	const uint32_t role = 2 | 1 << 4 | 3 << 5 | 0xb << 8 | 1 << 12 | 1 << 17;

	assert_role("role.gpte_is_8_bytes \"wux\"", role,
		    "l2 8-byte q3 w-x invalid nxe ad guest_mode");
	assert_role("role.has_4_byte_gpte \"wux\"", role,
		    "l2 4-byte q3 w-x invalid nxe ad guest_mode");
	assert_role("role.has_4_byte_gpte \"rwux\"", role,
		    "l2 4-byte q3 rw-x invalid !nxe ad guest_mode");
	assert_role("role.something_new", role, "role 0x21b72");
}

static void an_instruction_is_decoded_in_the_guests_mode(void **state)
{
	/* Without 64 bits, the first byte is a whole instruction. */
	const struct instruction wide = { 3, X86_PROTECTED_64, .bytes = { 0x48, 0x89, 0x07 } };
	const struct instruction narrow = { 3, X86_PROTECTED_32, .bytes = { 0x48, 0x89, 0x07 } };
	const struct instruction repeated = { 2, X86_REAL, .bytes = { 0xf3, 0x6f } };

	assert_string_equal(instruction_bytes(&wide).text, "48 89 07");
	assert_string_equal(instruction_mnemonic(&(struct instruction){}).text, "unfetched");
	assert_string_equal(instruction_mnemonic(&(struct instruction){ 1, .bytes = { 0x0f } }).text,
			    "0f");
#ifdef HAVE_ZYDIS
	assert_string_equal(instruction_mnemonic(&wide).text, "mov");
	assert_string_equal(instruction_mnemonic(&narrow).text, "dec");
	assert_string_equal(instruction_mnemonic(&repeated).text, "rep outsw");
#else
	assert_string_equal(instruction_mnemonic(&narrow).text, "48 89 07");
	assert_string_equal(instruction_mnemonic(&repeated).text, "f3 6f");
#endif
}

static void an_encrypted_guests_address_is_not_shown_as_zero(void **state)
{
	enum { SVM_INTR = 0x60, SVM_IO = 0x7b };
	struct event code = *event_of("x86", "code");
	struct vm *vm = vm_new(1, 7, "secret");
	struct decoder decoder;

	code.name_cache = name_cache_new();
	assert_int_equal(decoder_init(&decoder, &(struct guest_files){}), 0);
	decoder.arch = &arch_x86;
	decoder.exits = &svm_exits;
#define NAME_AT_ZERO(reason)                                                                       \
	reason_decode(&code, decoder.namer.name_key(&decoder.namer, &code, vm,                     \
						    &(struct row_id){ 0, reason, 1, EVENT_CODE })) \
		.name
	assert_string_equal(NAME_AT_ZERO(SVM_IO), "0x0:io");
	decoder.hides_registers = true;
	assert_string_equal(NAME_AT_ZERO(SVM_IO), "[hidden by the guest's encryption]:io");
	assert_string_equal(NAME_AT_ZERO(SVM_INTR), "[anywhere]:interrupt");
	assert_string_equal(reason_decode(&vmx_exits, 0xdead).name, "TDX_ENTRY_BUSY");
	decoder_free(&decoder);
	name_cache_free(code.name_cache);
	vm_put(vm);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_role_reads_differently_in_each_layout),
		cmocka_unit_test(an_instruction_is_decoded_in_the_guests_mode),
		cmocka_unit_test(an_encrypted_guests_address_is_not_shown_as_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
