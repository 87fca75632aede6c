// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The events that several architectures share. */
#include "arch/events.h"

#include <inttypes.h>
#include <stdio.h>

#include "bpf/shared/pairing.h"

const struct reason_name unseen_irq[] = { { .name = "untraced" } };

const struct event common_irq = { IRQ, .hooks = { IRQ_LINE_HOOK }, IRQ_STYLES() };

const struct named_range any_doorbell[] = { { 0, KEY_CODE_MASK, DOORBELL } };

const struct event common_mmio = { MMIO, .hooks = { MMIO_HOOK },
				   STYLES(READS_AND_WRITES(), DOORBELL_STYLE(":W")) };

const struct event common_code = { EVENT(EVENT_CODE, "code", "Guest Code") };

const struct event common_cycles = {
	EVENT(EVENT_CYCLES, "cycles", "Guest Code"),
	.hooks[HOOK_CPU_CLOCK] = { .system = "perf", .name = "cpu-clock" },
};

const struct event common_host = {
	EVENT(EVENT_HOST, "host", "Host Code"),
	.hooks[HOOK_CPU_CLOCK] = { .system = "perf", .name = "cpu-clock" },
};

static const struct reason_name wakeups[] = {
	{ .code = WOKEN_FROM_HALT, .name = "from_halt" },
	{ .code = WOKEN_FROM_SLEEP, .name = "from_sleep" },
};

const struct event common_wakeup = { EVENT(EVENT_WAKEUP, "wakeup", "Wake-up"),
				     .reasons = REASON_TABLE(wakeups) };

const struct event common_preempt = {
	EVENT(EVENT_PREEMPT, "preempt", "Had the CPU"),
	.hooks[HOOK_PREEMPT_SWITCH] = { .system = "sched", .name = "sched_switch" },
	.hooks[HOOK_PREEMPT_WAKEUP] = { .system = "sched", .name = "sched_wakeup" },
};

/* KVM's MMU notifier calls that function for guest memory. The tracepoint has no VM. */
const struct event common_unmap = {
	EVENT(EVENT_UNMAP, "unmap", "Unmapped by"),
	.hooks[HOOK_UNMAP_GFN] = { .system = "kprobe",
				   .name = "kvm_unmap_gfn_range",
				   .only_raw = true },
	.hooks[HOOK_UNMAP_HVA] = { .system = "kvm",
				   .name = "kvm_unmap_hva_range",
				   .only_classic = true },
};

/* Why KVM_RUN returned to the VMM: the keys of the event "userspace". */
static const struct reason_name reasons[] = {
	{ .code = 0, .name = "KVM_EXIT_UNKNOWN" },
	{ .code = 1, .name = "KVM_EXIT_EXCEPTION" },
	{ .code = 2, .name = "KVM_EXIT_IO" },
	{ .code = 3, .name = "KVM_EXIT_HYPERCALL" },
	{ .code = 4, .name = "KVM_EXIT_DEBUG" },
	{ .code = 5, .name = "KVM_EXIT_HLT", .is_idle = true },
	{ .code = 6, .name = "KVM_EXIT_MMIO" },
	{ .code = 7, .name = "KVM_EXIT_IRQ_WINDOW_OPEN" },
	{ .code = 8, .name = "KVM_EXIT_SHUTDOWN" },
	{ .code = 9, .name = "KVM_EXIT_FAIL_ENTRY" },
	{ .code = 10, .name = "KVM_EXIT_INTR" },
	{ .code = 11, .name = "KVM_EXIT_SET_TPR" },
	{ .code = 12, .name = "KVM_EXIT_TPR_ACCESS" },
	{ .code = 13, .name = "KVM_EXIT_S390_SIEIC" },
	{ .code = 14, .name = "KVM_EXIT_S390_RESET" },
	{ .code = 15, .name = "KVM_EXIT_DCR" },
	{ .code = 16, .name = "KVM_EXIT_NMI" },
	{ .code = 17, .name = "KVM_EXIT_INTERNAL_ERROR" },
	{ .code = 18, .name = "KVM_EXIT_OSI" },
	{ .code = 19, .name = "KVM_EXIT_PAPR_HCALL" },
	{ .code = 20, .name = "KVM_EXIT_S390_UCONTROL" },
	{ .code = 21, .name = "KVM_EXIT_WATCHDOG" },
	{ .code = 22, .name = "KVM_EXIT_S390_TSCH" },
	{ .code = 23, .name = "KVM_EXIT_EPR" },
	{ .code = 24, .name = "KVM_EXIT_SYSTEM_EVENT" },
	{ .code = 25, .name = "KVM_EXIT_S390_STSI" },
	{ .code = 26, .name = "KVM_EXIT_IOAPIC_EOI" },
	{ .code = 27, .name = "KVM_EXIT_HYPERV" },
	{ .code = 28, .name = "KVM_EXIT_ARM_NISV" },
	{ .code = 29, .name = "KVM_EXIT_X86_RDMSR" },
	{ .code = 30, .name = "KVM_EXIT_X86_WRMSR" },
	{ .code = 31, .name = "KVM_EXIT_DIRTY_RING_FULL" },
	{ .code = 32, .name = "KVM_EXIT_AP_RESET_HOLD", .is_idle = true },
	{ .code = 33, .name = "KVM_EXIT_X86_BUS_LOCK" },
	{ .code = 34, .name = "KVM_EXIT_XEN" },
	{ .code = 35, .name = "KVM_EXIT_RISCV_SBI" },
	{ .code = 36, .name = "KVM_EXIT_RISCV_CSR" },
	{ .code = 37, .name = "KVM_EXIT_NOTIFY" },
	{ .code = 38, .name = "KVM_EXIT_LOONGARCH_IOCSR" },
	{ .code = 39, .name = "KVM_EXIT_MEMORY_FAULT" },
	{ .code = 40, .name = "KVM_EXIT_TDX" },
	{ .code = 41, .name = "KVM_EXIT_ARM_SEA" },
	{ .code = 42, .name = "KVM_EXIT_ARM_LDST64B" },
	{ .code = 43, .name = "KVM_EXIT_SNP_REQ_CERTS" },

	{ .code = RUN_AGAIN, .name = "EAGAIN" },
	{ .code = RUN_FAILED, .name = "error" },
};

const struct event common_userspace = {
	EVENT(EVENT_USERSPACE, "userspace", "KVM_RUN Exit"),
	.hooks = { [HOOK_USERSPACE_EXIT] = { USERSPACE_EXIT_TRACEPOINT,
					     .symbols.field = "reason" } },
	.reasons = REASON_TABLE(reasons),
};

void format_region(char name[REASON_NAME_SIZE], uint64_t address)
{
	snprintf(name, REASON_NAME_SIZE, "%#" PRIx64 "+2M", address);
}
