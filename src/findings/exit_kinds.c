// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/findings/exit_kinds.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "arch/events.h"

#define TICK .may_be_tick = true

/* clang-format off */
const struct exit_kind exit_kinds[] = {
	{ EVENT_VMEXIT, "VMREAD|VMWRITE|VMLAUNCH|VMRESUME|VMPTRLD|VMCLEAR|INVEPT|INVVPID",
	  .kind = COST_NESTED },
	{ EVENT_VMEXIT, "vmrun|vmload|vmsave|stgi|clgi|invlpga|ERET", .kind = COST_NESTED },
	{ EVENT_VMEXIT, "PAUSE_INSTRUCTION|pause|WFE", .kind = COST_SPIN },
	{ EVENT_VMEXIT, "DIAG (0x44)*|DIAG (0x9c)*", .kind = COST_SPIN, .detail = EVENT_HYPERCALL },
	/* virtio's doorbell on s390x, and an exit that lasts for a nested guest's whole run. */
	{ EVENT_VMEXIT, "DIAG (0x500)*", .kind = COST_ORDINARY, .detail = EVENT_HYPERCALL },
	{ EVENT_VMEXIT, "0xB2 SIE", .kind = COST_ORDINARY },
	{ EVENT_VMEXIT, "EXTERNAL_INTERRUPT|interrupt|IRQ|IRQ_*|Interrupt|External interruption",
	  .kind = COST_SYSTEM_IRQ, .detail = EVENT_IRQ, TICK },
	{ EVENT_VMEXIT, "EXTERNAL|EXTERNAL_HV|H_VIRT|H_DOORBELL|HV_DECREMENTER|Host interruption",
	  .kind = COST_SYSTEM_IRQ, .detail = EVENT_IRQ, TICK },
	{ EVENT_VMEXIT, "INTERRUPT_WINDOW|vintr|TPR_BELOW_THRESHOLD|write_cr8",
	  .kind = COST_APIC, TICK },
	{ EVENT_VMEXIT, "APIC_ACCESS", .kind = COST_APIC, .detail = EVENT_MMIO, TICK },
	{ EVENT_VMEXIT, "APIC_WRITE|avic_incomplete_ipi|SIGP e*", .kind = COST_IPI, TICK },
	{ EVENT_VMEXIT, "PREEMPTION_TIMER", .kind = COST_TIMER, TICK },
	{ EVENT_VMEXIT, "RDTSC|RDTSCP|rdtsc|rdtscp|vmgexit_rdtsc*|0xB2 STCK", .kind = COST_CLOCK },
	{ EVENT_VMEXIT, "PML_FULL", .kind = COST_DIRTY_LOG_FULL },
	{ EVENT_VMEXIT, "AC excp", .kind = COST_SPLIT_LOCK, .detail = EVENT_EXCEPTION },
	{ EVENT_VMEXIT, "BUS_LOCK|buslock", .kind = COST_SPLIT_LOCK },
	{ EVENT_VMEXIT, "PF excp", .kind = COST_FAULT, .detail = EVENT_EXCEPTION },
	{ EVENT_VMEXIT, "EXCEPTION_NMI", .kind = COST_UNEXPLAINED, .detail = EVENT_EXCEPTION },
	{ EVENT_VMEXIT, "nmi", .kind = COST_SYSTEM_IRQ, .detail = EVENT_EXCEPTION },
	{ EVENT_VMEXIT, "?? excp", .kind = COST_INSTRUCTION, .detail = EVENT_EXCEPTION },
	{ EVENT_VMEXIT, "IO_INSTRUCTION|io|vmgexit_io",
	  .kind = COST_DEVICE, .detail = EVENT_IOPORT },
	/* Without their keys, these may as well be doorbells. */
	{ EVENT_VMEXIT, "EPT_MISCONFIG|vmgexit_mmio_*|IOCSR",
	  .kind = COST_UNEXPLAINED, .detail = EVENT_MMIO },
	{ EVENT_VMEXIT, "IABT_LOW|INST_GUEST_PAGE_FAULT|H_INST_STORAGE|Inst Fetch",
	  .kind = COST_FETCH_FAULT, .detail = EVENT_FAULT },
	{ EVENT_VMEXIT, "STORE_GUEST_PAGE_FAULT|Mem Store|Mem Modify",
	  .kind = COST_WRITE_FAULT, .detail = EVENT_FAULT },
	{ EVENT_VMEXIT, "EPT_VIOLATION|npf|DABT_LOW|LOAD_GUEST_PAGE_FAULT|H_DATA_STORAGE|Mem Read",
	  .kind = COST_FAULT, .detail = EVENT_FAULT },
	{ EVENT_VMEXIT, "MSR_READ*|MSR_WRITE*|msr|vmgexit_msr",
	  .kind = COST_INSTRUCTION, .detail = EVENT_MSR, TICK },
	{ EVENT_VMEXIT, "CPUID|cpuid|vmgexit_cpuid",
	  .kind = COST_INSTRUCTION, .detail = EVENT_CPUID },
	{ EVENT_VMEXIT, "SYS64", .kind = COST_INSTRUCTION, .detail = EVENT_SYSREG, TICK },
	{ EVENT_VMEXIT, "VMCALL|hypercall|vmgexit_hypercall|HVC??|SUPERVISOR_SYSCALL|SYSCALL|DIAG*",
	  .kind = COST_INSTRUCTION, .detail = EVENT_HYPERCALL, TICK },
	{ EVENT_VMEXIT, "RETURN_TO_HOST|UNKNOWN*|other", .kind = COST_UNEXPLAINED },
	{ EVENT_VMEXIT, "*", .kind = COST_INSTRUCTION },

	{ EVENT_IOPORT, DOORBELL, .kind = COST_ORDINARY },
	{ EVENT_IOPORT, "ACPI PM timer|RTC", .kind = COST_CLOCK },
	{ EVENT_IOPORT, "*", .kind = COST_DEVICE },

	{ EVENT_MMIO, DOORBELL, .kind = COST_ORDINARY },
	{ EVENT_MMIO, "HPET counter", .kind = COST_CLOCK },
	{ EVENT_MMIO, "APIC TM*|APIC LVTT", .kind = COST_TIMER, TICK },
	{ EVENT_MMIO, "APIC ICR*", .kind = COST_IPI, TICK },
	{ EVENT_MMIO, "APIC*", .kind = COST_APIC, TICK },
	{ EVENT_MMIO, "*", .kind = COST_DEVICE },

	{ EVENT_MSR, "HV_X64_TIME_REF_COUNT", .kind = COST_CLOCK },
	{ EVENT_MSR, "TSC_DEADLINE|X2APIC_TM*|X2APIC_LVTT|HV_X64_STIMER*",
	  .kind = COST_TIMER, TICK },
	{ EVENT_MSR, "X2APIC_ICR|X2APIC_SELF_IPI|HV_X64_ICR", .kind = COST_IPI, TICK },
	{ EVENT_MSR, "X2APIC_*|HV_X64_EOI|HV_X64_TPR", .kind = COST_APIC, TICK },
	{ EVENT_MSR, "*", .kind = COST_INSTRUCTION },

	{ EVENT_SYSREG, "CNT?CT*", .kind = COST_CLOCK },
	{ EVENT_SYSREG, "CNT?_*", .kind = COST_TIMER, TICK },
	{ EVENT_SYSREG, "ICC_*SGI*", .kind = COST_IPI, TICK },
	{ EVENT_SYSREG, "*", .kind = COST_INSTRUCTION },

	{ EVENT_HYPERCALL, "KVM_HC_SCHED_YIELD|KVM_HC_KICK_CPU|HVCALL_NOTIFY_LONG_SPIN_WAIT",
	  .kind = COST_SPIN },
	{ EVENT_HYPERCALL, "H_CONFER|DIAG (0x44)*|DIAG (0x9c)*", .kind = COST_SPIN },
	{ EVENT_HYPERCALL, "KVM_HC_SEND_IPI|HVCALL_SEND_IPI*|*_SEND_IPI|H_IPI",
	  .kind = COST_IPI, TICK },
	{ EVENT_HYPERCALL, "*_SET_TIMER", .kind = COST_TIMER, TICK },
	{ EVENT_HYPERCALL, "DIAG (0x500)*|H_ENTER_NESTED|H_GUEST_RUN_VCPU", .kind = COST_ORDINARY },
	{ EVENT_HYPERCALL, "H_???_TERM_CHAR|H_RTAS|*_CONSOLE_*", .kind = COST_DEVICE },
	{ EVENT_HYPERCALL, "H_GUEST_?ET_STATE|H_TLB_INVALIDATE", .kind = COST_NESTED },
	{ EVENT_HYPERCALL, "*", .kind = COST_INSTRUCTION },

	{ EVENT_CPUID, "*", .kind = COST_INSTRUCTION },

	{ EVENT_EXCEPTION, "#AC", .kind = COST_SPLIT_LOCK },
	{ EVENT_EXCEPTION, "#PF", .kind = COST_FAULT },
	{ EVENT_EXCEPTION, "NMI", .kind = COST_SYSTEM_IRQ },
	{ EVENT_EXCEPTION, "*", .kind = COST_INSTRUCTION },

	/* Outside x86, the timers and the IPIs have IRQ numbers too. */
	{ EVENT_IRQ, "*timer*|IPI*", .kind = COST_SYSTEM_IRQ, TICK },
	{ EVENT_IRQ, "IRQ(*", .kind = COST_DEVICE_IRQ },
	{ EVENT_IRQ, "*", .kind = COST_SYSTEM_IRQ, TICK },

	{ EVENT_FAULT, "*:MMIO", .kind = COST_UNEXPLAINED, .detail = EVENT_MMIO },
	{ EVENT_FAULT, "*:W", .kind = COST_WRITE_FAULT },
	{ EVENT_FAULT, "*:X", .kind = COST_FETCH_FAULT },
	{ EVENT_FAULT, "*", .kind = COST_FAULT },
	{},
};
/* clang-format on */

bool exit_pattern_matches(const char *patterns, const char *text)
{
	char pattern[REASON_NAME_SIZE];

	/* Most patterns begin with a letter, which spares the copy. */
	if (*patterns != *text && *patterns != '*' && *patterns != '?')
		return false;
	snprintf(pattern, sizeof(pattern), "%.*s", (int)strcspn(patterns, "|"), patterns);
	return !fnmatch(pattern, text, 0);
}

static bool any_matches(const char *patterns, const struct reason *reason)
{
	for (const char *next = patterns; next; next = strchr(next, '|')) {
		next += *next == '|';
		if (exit_pattern_matches(next, reason->name) ||
		    (reason->description && exit_pattern_matches(next, reason->description)))
			return true;
	}
	return false;
}

const struct exit_kind *exit_kind_of(enum event_kind event, const struct reason *reason)
{
	for (const struct exit_kind *each = exit_kinds; each->patterns; each++)
		if (each->event == event && any_matches(each->patterns, reason))
			return each;
	return NULL;
}
