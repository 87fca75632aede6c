// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "bpf/shared/slot.h"

enum { MAX_FREQUENT = 24 };

/* A reason that shares its place with another still counts right, but pays a hash lookup. */
static const struct frequent_reasons {
	const char *arch;
	size_t backend;
	const char *names[MAX_FREQUENT];
} frequent[] = {
	{ "x86", 0, { "EXCEPTION_NMI",
		      "EXTERNAL_INTERRUPT",
		      "INTERRUPT_WINDOW",
		      "CPUID",
		      "HLT",
		      "VMCALL",
		      "CR_ACCESS",
		      "DR_ACCESS",
		      "IO_INSTRUCTION",
		      "MSR_READ",
		      "MSR_WRITE",
		      "PAUSE_INSTRUCTION",
		      "TPR_BELOW_THRESHOLD",
		      "APIC_ACCESS",
		      "EOI_INDUCED",
		      "EPT_VIOLATION",
		      "EPT_MISCONFIG",
		      "PREEMPTION_TIMER",
		      "APIC_WRITE",
		      "PML_FULL" } },
	{ "x86",
	  1,
	  { "interrupt", "nmi", "vintr", "cpuid", "pause", "hlt", "io", "msr", "hypercall", "npf",
	    "avic_incomplete_ipi", "avic_unaccelerated_access" } },
	{ "arm64", 0, { "IRQ", "WFx", "WFE", "HVC64", "SMC64", "SYS64", "IABT_LOW", "DABT_LOW" } },
	{ "riscv64",
	  0,
	  { "SUPERVISOR_SYSCALL", "INST_GUEST_PAGE_FAULT", "LOAD_GUEST_PAGE_FAULT",
	    "STORE_GUEST_PAGE_FAULT", "VIRTUAL_INST_FAULT", "WFI", "IRQ_S_SOFT", "IRQ_S_TIMER",
	    "IRQ_S_EXT" } },
	{ "ppc64le",
	  0,
	  { "RETURN_TO_HOST", "EXTERNAL", "DECREMENTER", "HV_DECREMENTER", "SYSCALL",
	    "H_DATA_STORAGE", "H_INST_STORAGE", "H_DOORBELL", "H_VIRT", "H_CEDE" } },
	{ "s390x",
	  0,
	  { "Host interruption", "External request", "External interruption", "I/O request",
	    "Wait state", "DIAG (0x44) time slice end", "DIAG (0x9c) time slice end directed",
	    "DIAG (0x500) KVM virtio functions" } },
	{ "loongarch64",
	  0,
	  { "Interrupt", "Mem Read", "Mem Store", "Mem Modify", "Hypercall", "CPUCFG", "CSR",
	    "IOCSR", "Idle" } },
};

static void frequent_reasons_have_a_place_each_in_the_slot(void **state)
{
	for (const struct frequent_reasons *each = frequent; each < frequent + ARRAY_SIZE(frequent);
	     each++) {
		const struct event *exits =
			arch_find(each->arch)->backends[each->backend]->events[0];
		const char *holders[NR_RECENT_ROWS] = {};

		for (const char *const *name = each->names; *name; name++) {
			const struct reason_name *reason = reason_find(exits, *name);
			const char **holder;

			assert_non_null(reason);
			holder = &holders[recent_place((uint32_t)reason->code)];
			assert_string_equal(*holder ?: *name, *name);
			*holder = *name;
		}
	}
}

/* The slot tells a reason that found no row by its hash. */
static void no_two_reasons_have_one_hash(void **state)
{
	assert_int_equal(reason_hash(1) % 2, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frequent_reasons_have_a_place_each_in_the_slot),
		cmocka_unit_test(no_two_reasons_have_one_hash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
