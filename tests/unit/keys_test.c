// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The names and descriptions of keys, and what --reason takes for them. */
#include "tests/unit/support.h"

#include <linux/kvm.h>
#include <linux/kvm_para.h>
#include <linux/psci.h>
#include <sys/param.h>

static void check_every_event(void (*check)(const struct event *event))
{
	size_t nr_checked = 0;

	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *backend = (*arch)->backends; *backend; backend++)
			for (size_t i = 0; (*backend)->events[i]; i++, nr_checked++)
				check((*backend)->events[i]);
	assert_true(nr_checked >= 50);
}

static void assert_fits_a_list(const char *name)
{
	assert_in_range(strlen(name), 1, REASON_NAME_SIZE - 1);
	/* --reason splits at commas, and a colon begins a suffix. */
	assert_null(strpbrk(name, ",:"));
}

static size_t nr_keys_named(const struct event *event, const char *name)
{
	size_t count = 0;

	for (uint32_t variant = 0; variant < MAX_VARIANTS; variant++) {
		const struct reason_table *table = &event->styles[variant].names;

		for (size_t i = 0; i < table->nr_names; i++)
			count += !strcasecmp(
				name,
				reason_decode(event, key_with(variant, table->names[i].code)).name);
	}
	return count;
}

static void check_names(const struct event *event)
{
	for (uint32_t variant = 0; variant < MAX_VARIANTS; variant++) {
		const struct key_style *style = &event->styles[variant];

		for (size_t i = 0; i < style->names.nr_names; i++) {
			const struct reason_name *entry = &style->names.names[i];
			char name[2 * REASON_NAME_SIZE];

			snprintf(name, sizeof(name), "%s%s", entry->name, style->suffix ?: "");
			assert_fits_a_list(entry->name);
			assert_string_equal(
				reason_decode(event, key_with(variant, entry->code)).name, name);
			assert_int_equal(nr_keys_named(event, name), 1);
			assert_true(reason_may_be(event, name));
		}
	}
}

static void every_name_is_unique_in_its_event_and_fits(void **state)
{
	check_every_event(check_names);
}

/* Devices of one kind share a description, so only the range tells which row gave it. */
static bool is_shadowed(const struct named_range *table, const struct named_range *named_range)
{
	uint64_t code = named_range->first;

	for (const struct named_range *earlier = table; earlier < named_range;) {
		const bool covers = code - earlier->first < earlier->count;

		code = covers ? earlier->first + earlier->count : code;
		earlier = covers ? table : earlier + 1;
	}
	return code - named_range->first >= named_range->count;
}

static void check_ranges(const struct event *event)
{
	for (uint32_t variant = 0; variant < MAX_VARIANTS; variant++) {
		const struct named_range_table *table = &event->styles[variant].ranges;

		for (size_t i = 0; i < table->nr_ranges; i++) {
			assert_fits_a_list(table->ranges[i].name);
			assert_false(is_shadowed(table->ranges, &table->ranges[i]));
			assert_true(reason_may_be(event, table->ranges[i].name));
		}
	}
}

static void every_named_range_can_be_seen_and_asked_for(void **state)
{
	check_every_event(check_ranges);
}

/* A variant that the event has. Its code is in a named range, or of any length up to 16 bits. */
static uint64_t random_key(const struct event *event)
{
	const bool has_three = event->kind == EVENT_FAULT || event->kind == EVENT_IRQ;
	const bool has_two = event->styles[1].suffix || event->styles[1].unnamed;
	const uint32_t variant = (uint32_t)random_between(0, has_three ? 2 : has_two);
	const struct named_range_table *table = &event->styles[variant].ranges;
	const struct named_range *named_range;

	if (!table->nr_ranges || random_next() & 1)
		return key_with(variant, random_between(0, (1U << random_between(1, 16)) - 1));
	named_range = &table->ranges[random_between(0, table->nr_ranges - 1)];
	return key_with(variant, named_range->first + random_between(0, named_range->count - 1));
}

static void check_random_keys(const struct event *event)
{
	for (int i = 0; event->has_styles && i < 500; i++) {
		const struct reason reason = reason_decode(event, random_key(event));

		assert_true(reason_may_be(event, reason.name));
		assert_true(!reason.description || reason_may_be(event, reason.description));
	}
}

static void whatever_a_report_prints_can_be_asked_for(void **state)
{
	random_seed(6);
	check_every_event(check_random_keys);
}

static void check_neighbours(const struct event *event)
{
	for (int i = 0; event->has_styles && i < 500; i++) {
		const uint64_t key = random_key(event);
		const uint64_t other = i % 2 ? random_key(event) :
					       key ^ 1U << random_between(0, 15);

		/* Only the code 0 of IRQ_UNSEEN is ever made. */
		if (event->kind == EVENT_IRQ && MIN(key, other) <= KEY_CODE_MASK)
			continue;
		if (key != other)
			assert_string_not_equal(reason_decode(event, key).name,
						reason_decode(event, other).name);
	}
}

static void two_keys_never_share_a_name(void **state)
{
	random_seed(7);
	check_every_event(check_neighbours);
}

static void check_other(const struct event *event)
{
	if (event->kind == EVENT_VMEXIT)
		return;
	assert_true(reason_may_be(event, "Other"));
	assert_string_equal(reason_decode(event, KEY_OTHER).name, "other");
	assert_true(reason_decode(event, KEY_OTHER).is_other);
	assert_null(reason_decode(event, KEY_OTHER).description);
}

static void every_event_with_keys_has_a_row_for_the_rest(void **state)
{
	check_every_event(check_other);
}

static void word_of_another_event_is_refused(void **state)
{
	assert_true(reason_may_be(&x86_ioport, "0X3F8:pout"));
	assert_false(reason_may_be(&x86_ioport, "0x3f8:W"));
	assert_false(reason_may_be(&x86_ioport, "TSC_DEADLINE"));
	assert_false(reason_may_be(&x86_msr, "serial"));
	assert_false(reason_may_be(&x86_hypercall, "KVM_HC"));
	assert_false(reason_may_be(&vmx_exits, "other"));
	assert_false(reason_may_be(&vmx_irq, "#UD"));
	assert_false(reason_may_be(&vmx_exception, "LOCAL_TIMER"));
}

static const char *description_of(const struct event *event, uint32_t variant, uint64_t code)
{
	return reason_decode(event, key_with(variant, code)).description ?: "(none)";
}

static void narrowest_range_describes_a_key_in_either_direction(void **state)
{
	static const struct {
		const struct event *event;
		uint64_t code;
		const char *description;
	} samples[] = {
		{ &x86_ioport, 0x3f7, "floppy" },	  { &x86_ioport, 0x3f8, "serial" },
		{ &x86_ioport, 0x3ff, "serial" },	  { &x86_ioport, 0x400, "(none)" },
		{ &x86_ioport, 0xcf8, "PCI config" },	  { &x86_ioport, 0xcf9, "reset" },
		{ &x86_ioport, 0x604, "ACPI PM" },	  { &x86_ioport, 0x608, "ACPI PM timer" },
		{ &x86_ioport, 0xb008, "ACPI PM timer" }, { &x86_mmio, 0xfee000b0, "APIC EOI" },
		{ &x86_mmio, 0xfee00030, "APIC" },	  { &x86_mmio, 0x1fee000b0, "(none)" },
		{ &x86_msr, 0x6e0, "TSC_DEADLINE" },	  { &x86_msr, 0x830, "X2APIC_ICR" },
		{ &x86_msr, 0xc0000080, "EFER" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		for (enum access access = ACCESS_READ; access <= ACCESS_WRITE; access++)
			assert_string_equal(description_of(samples[i].event, access,
							   samples[i].code),
					    samples[i].description);
}

static void function_without_a_name_is_described_by_its_extension(void **state)
{
	const struct event *sbi = event_of("riscv64", "hypercall");

	assert_string_equal(description_of(sbi, 0, 0x48534dffff), "hart state");
	assert_string_equal(description_of(sbi, 0, 0x48534e0000), "(none)");
	assert_string_equal(description_of(sbi, 0, 0x09ffffff0001), "vendor");
}

#define assert_named(event, code, expected) \
	assert_string_equal(reason_decode(event, code).name, expected)
#define assert_spelled(event, constant) assert_named(event, constant, #constant)

static void numbers_are_those_of_the_systems_headers(void **state)
{
	const struct event *psci = event_of("arm64", "hypercall");

	assert_spelled(&common_userspace, KVM_EXIT_UNKNOWN);
	assert_spelled(&common_userspace, KVM_EXIT_MMIO);
	assert_spelled(&common_userspace, KVM_EXIT_S390_SIEIC);
	assert_spelled(&common_userspace, KVM_EXIT_SYSTEM_EVENT);
	assert_spelled(&common_userspace, KVM_EXIT_DIRTY_RING_FULL);
	assert_spelled(&common_userspace, KVM_EXIT_X86_BUS_LOCK);
	assert_spelled(&common_userspace, KVM_EXIT_NOTIFY);

	assert_spelled(&x86_hypercall, KVM_HC_VAPIC_POLL_IRQ);
	assert_spelled(&x86_hypercall, KVM_HC_KICK_CPU);
	assert_spelled(&x86_hypercall, KVM_HC_CLOCK_PAIRING);
	assert_spelled(&x86_hypercall, KVM_HC_SEND_IPI);
	assert_spelled(&x86_hypercall, KVM_HC_SCHED_YIELD);
	assert_spelled(&x86_hypercall, KVM_HC_MAP_GPA_RANGE);

	assert_named(psci, PSCI_0_2_FN_PSCI_VERSION, "PSCI_VERSION");
	assert_named(psci, PSCI_0_2_FN_CPU_OFF, "PSCI_CPU_OFF");
	assert_named(psci, PSCI_0_2_FN_AFFINITY_INFO, "PSCI_AFFINITY_INFO");
	assert_named(psci, PSCI_0_2_FN64_AFFINITY_INFO, "PSCI_AFFINITY_INFO_64");
	assert_named(psci, PSCI_1_0_FN_PSCI_FEATURES, "PSCI_FEATURES");
	assert_named(psci, PSCI_1_1_FN64_SYSTEM_RESET2, "PSCI_SYSTEM_RESET2_64");
}

static void call_that_halts_is_idle(void **state)
{
	const struct event *psci = event_of("arm64", "hypercall");

	assert_true(reason_decode(&common_userspace, KVM_EXIT_HLT).is_idle);
	assert_false(reason_decode(&common_userspace, KVM_EXIT_IO).is_idle);
	assert_true(reason_decode(psci, PSCI_0_2_FN64_CPU_SUSPEND).is_idle);
	assert_false(reason_decode(psci, PSCI_0_2_FN64_CPU_ON).is_idle);
	assert_true(reason_decode(event_of("riscv64", "hypercall"), 0x48534d0003).is_idle);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_name_is_unique_in_its_event_and_fits),
		cmocka_unit_test(every_named_range_can_be_seen_and_asked_for),
		cmocka_unit_test(whatever_a_report_prints_can_be_asked_for),
		cmocka_unit_test(two_keys_never_share_a_name),
		cmocka_unit_test(every_event_with_keys_has_a_row_for_the_rest),
		cmocka_unit_test(word_of_another_event_is_refused),
		cmocka_unit_test(narrowest_range_describes_a_key_in_either_direction),
		cmocka_unit_test(function_without_a_name_is_described_by_its_extension),
		cmocka_unit_test(numbers_are_those_of_the_systems_headers),
		cmocka_unit_test(call_that_halts_is_idle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
