// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <sys/stat.h>
#include <unistd.h>

#include "src/host/kernel_names.h"

#define FORMAT_START                                                 \
	"name: kvm_exit\nID: 7\nformat:\n"                           \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" \
	"\tfield:u32 exit_reason;\toffset:8;\tsize:4;\tsigned:0;\n"  \
	"\tfield:u32 isa;\toffset:12;\tsize:4;\tsigned:0;\n\n"       \
	"print fmt: "

#define TWO_VENDORS(intel, amd)                                                             \
	FORMAT_START "\"%s %s\", __print_symbolic(REC->isa, { 200, \"NOT_A_REASON\" }), "   \
		     "(REC->isa == 1) ? __print_symbolic(REC->exit_reason & 0xffff, " intel \
		     ") : __print_symbolic(REC->exit_reason, " amd ")\n"

/* Names @event from a tracefs of its own, in which kvm_exit has this format. */
static const struct event *named_by(void **state, const struct event *event, const char *format)
{
	char events[] = "/tmp/kvmstat-events.XXXXXX";
	FILE *file;

	assert_non_null(mkdtemp(events));
	assert_false(chdir(events) || mkdir("kvm", 0700) || mkdir("kvm/kvm_exit", 0700));
	file = fopen("kvm/kvm_exit/format", "w");
	assert_non_null(file);
	fputs(format, file);
	fclose(file);

	named_event_free(*state);
	*state = named_event_new(event, events);
	assert_false(unlink("kvm/kvm_exit/format") || rmdir("kvm/kvm_exit") || rmdir("kvm") ||
		     chdir("/") || rmdir(events));
	assert_non_null(*state);
	return *state;
}

static int free_named(void **state)
{
	named_event_free(*state);
	return 0;
}

static void code_that_we_lack_gets_the_name_from_its_own_vendors_table(void **state)
{
	const char *format = TWO_VENDORS("{ 200, \"NEW\" }", "{ 0x0c0 + 8, \"new-amd\" }");
	const struct event *event = named_by(state, &vmx_exits, format);

	assert_string_equal(reason_decode(event, 200).name, "NEW");
	assert_string_equal(reason_decode(event, 201).name, "UNKNOWN(201)");
	assert_int_equal(reason_find(event, "new")->code, 200);
	assert_string_equal(reason_decode(named_by(state, &svm_exits, format), 200).name,
			    "new-amd");
}

static void our_own_names_and_halts_stay(void **state)
{
	const struct event *event =
		named_by(state, &vmx_exits,
			 TWO_VENDORS("{ 12, \"HALT\" }, { 200, \"cpuid\" }", "{ 1, \"x\" }"));

	assert_string_equal(reason_decode(event, VMX_HLT).name, "HLT");
	assert_true(reason_decode(event, VMX_HLT).is_idle);
	assert_string_equal(reason_decode(event, 200).name, "UNKNOWN(200)");
}

static void enum_that_the_kernel_left_unresolved_names_nothing(void **state)
{
	const struct event *event = named_by(
		state, backend_other.events[0],
		FORMAT_START
		"\"%s%s%s\", __print_symbolic(REC->exit_reason, { 1, \"a\" }), "
		"__print_symbolic(REC->exit_reason, { 1, \"b\" }), "
		"__print_symbolic(REC->exit_reason, { SOME_ENUM, \"c\" }, { (2 << 16), \"d\" })\n");

	assert_string_equal(reason_decode(event, 0).name, "UNKNOWN(0)");
	assert_string_equal(reason_decode(event, 0x20000).name, "d");
}

static void format_that_cannot_be_read_leaves_our_table(void **state)
{
	static const char *const texts[] = {
		"",
		"no format\n",
		FORMAT_START "\"%s\", __print_symbolic(REC->exit_reason, { 200, ",
		FORMAT_START "\"%s\", __print_symbolic(REC->undeclared, { 200, \"x\" })\n",
		FORMAT_START "\"%s\", unheard_of(REC->exit_reason)\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_int_equal(named_by(state, &vmx_exits, texts[i])->reasons.nr_names,
				 vmx_exits.reasons.nr_names);
}

static void copy_keeps_what_may_be_idle(void **state)
{
	const struct event *event = named_by(state, event_of("arm64", "vmexit"), "");

	assert_true(reason_find(event, "HVC64")->may_be_idle);
	assert_false(reason_find(event, "DABT_LOW")->may_be_idle);
}

static void copy_of_an_event_without_reasons_keeps_its_styles(void **state)
{
	const struct reason port = reason_decode(named_by(state, &x86_ioport, ""),
						 key_with(ACCESS_WRITE, 0x3f8));

	assert_string_equal(port.name, "0x3f8:POUT");
	assert_string_equal(port.description, "serial");
	assert_int_equal(
		named_by(state, event_of("x86", "fault"), "")->styles[IRQ_LINE].ranges.nr_ranges,
		0);
	assert_string_equal(reason_decode(named_by(state, &vmx_irq, ""), key_with(IRQ_VECTOR, 0xec))
				    .name,
			    "LOCAL_TIMER");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(code_that_we_lack_gets_the_name_from_its_own_vendors_table,
					  free_named),
		cmocka_unit_test_teardown(our_own_names_and_halts_stay, free_named),
		cmocka_unit_test_teardown(enum_that_the_kernel_left_unresolved_names_nothing,
					  free_named),
		cmocka_unit_test_teardown(format_that_cannot_be_read_leaves_our_table, free_named),
		cmocka_unit_test_teardown(copy_keeps_what_may_be_idle, free_named),
		cmocka_unit_test_teardown(copy_of_an_event_without_reasons_keeps_its_styles,
					  free_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
