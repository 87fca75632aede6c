// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_role_reads_differently_in_each_layout),
		cmocka_unit_test(an_instruction_is_decoded_in_the_guests_mode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
