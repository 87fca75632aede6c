// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/commands/trace/printer.h"

static struct symbol functions[] = {
	{ .address = 0x1000, .name = "bpf_trace_run4" },
	{ .address = 0x2000, .name = "__schedule" },
	{ .address = 0x3000, .name = "kvm_vcpu_block", .module = "kvm" },
	{ .address = 0x4000, .name = "next" },
};
static const struct symbols symbols = { .items = functions, .nr_items = ARRAY_SIZE(functions) };
static const struct stack stack = { { 0x9000000, 0x1010, 0x2020, 0, 0x4000, 0x8000000 } };

/* A write to the APIC, at 2026-01-02T03:04:05.000678901Z. */
static struct slow_exit exit_of(const struct fixture *fixture)
{
	return (struct slow_exit){
		.end_realtime_ns = 1767323045000678901,
		.vm = fixture->web,
		.vcpu = 2,
		.event = event_of("x86", "mmio"),
		.key = { .name = "0xfee000b0:W", .code = 0xfee000b0, .description = "APIC" },
		.reason = { .name = "EPT_MISCONFIG" },
		.ns = 1502000,
		.breakdown.ns = { [PART_KVM] = 2000, [PART_ASLEEP] = 1500000 },
		.exit_info = { .ip = 0xffffffff81000001, .cpu = 7, .is_known = true },
		.has_qualification = true,
		.stack = &stack,
	};
}

static const char *print(const struct trace_output *format, const struct slow_exit *exit,
			 bool has_extras)
{
	const struct output output = { .stream = capture_begin(), .shows_names = has_extras };
	const struct printer printer = { .format = format,
					 .output = &output,
					 .symbols = has_extras ? &symbols : NULL,
					 .has_breakdown = has_extras };

	if (format->begin)
		format->begin(&printer);
	assert_int_equal(format->exit(&printer, exit), 0);
	return capture_end();
}

#define JSON_START                                                                        \
	"{\"type\":\"exit\",\"time\":\"2026-01-02T03:04:05.000678Z\",\"event\":\"mmio\"," \
	"\"pid\":4711,\"vm\":\"web-1\",\"vm_id\":1,\"vcpu\":2,\"name\":\"0xfee000b0:W\"," \
	"\"code\":4276093104,\"failed_entry\":false,\"nested\":false,\"reason\":\"EPT_MISCONFIG\","

static void json_has_every_bit_and_no_tracing_frames(void **state)
{
	const struct slow_exit exit = exit_of(*state);

	assert_string_equal(
		print(&trace_json, &exit, true), JSON_START
		"\"cpu\":7,\"guest_ip\":\"0xffffffff81000001\",\"qualification\":\"0x0\","
		"\"latency_ns\":1502000,\"kvm_ns\":2000,\"vmm_ns\":0,\"runqueue_ns\":0,"
		"\"asleep_ns\":1500000,\"polling_ns\":0,\"halted_ns\":0,\"throttled_ns\":0,"
		"\"description\":\"APIC\",\"stack\":["
		"{\"address\":\"0x2020\",\"function\":\"__schedule\",\"offset\":32,\"module\":null},"
		"{\"address\":\"0x4000\",\"function\":\"kvm_vcpu_block\",\"offset\":4096,\"module\":\"kvm\"},"
		"{\"address\":\"0x8000000\",\"function\":null,\"offset\":null,\"module\":null}]}\n");
}

static void json_has_null_for_the_unknown(void **state)
{
	struct slow_exit exit = exit_of(*state);

	exit.exit_info.is_known = false;
	assert_string_equal(
		print(&trace_json, &exit, false), JSON_START
		"\"cpu\":null,\"guest_ip\":null,\"qualification\":null,"
		"\"latency_ns\":1502000,\"kvm_ns\":null,\"vmm_ns\":null,\"runqueue_ns\":null,"
		"\"asleep_ns\":null,\"polling_ns\":null,\"halted_ns\":null,\"throttled_ns\":0}\n");
}

static void text_lines_up_under_its_header(void **state)
{
	const struct slow_exit exit = exit_of(*state);

	setenv("TZ", "UTC", 1);
	tzset();
	assert_string_equal(
		print(&trace_text, &exit, true),
		"Time                PID VCPU CPU  Reason              Latency      KVM      VMM Runqueue   Asleep  Polling   Halted           Guest IP Qualification  VM\n"
		"03:04:05.000678    4711    2   7  EPT_MISCONFIG        1.50ms   2.00us        .        .   1.50ms        .        . 0xffffffff81000001           0x0  web-1  mmio 0xfee000b0:W (APIC)\n"
		"    __schedule+0x20\n"
		"    kvm_vcpu_block+0x1000 [kvm]\n"
		"    0x8000000\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(json_has_every_bit_and_no_tracing_frames),
		fixture_test(json_has_null_for_the_unknown),
		fixture_test(text_lines_up_under_its_header),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
