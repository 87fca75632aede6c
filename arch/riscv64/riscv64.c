// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The causes of exceptions, then those of interrupts. */
#include "arch/riscv64/codes.h"
#include "arch/riscv64/marks.h"
#include "arch/riscv64/sbi.h"

static const struct reason_name reasons[] = {
	{ .code = 0, .name = "INST_MISALIGNED" },
	{ .code = 1, .name = "INST_ACCESS" },
	{ .code = 2, .name = "INST_ILLEGAL" },
	{ .code = 3, .name = "BREAKPOINT" },
	{ .code = 4, .name = "LOAD_MISALIGNED" },
	{ .code = 5, .name = "LOAD_ACCESS" },
	{ .code = 6, .name = "STORE_MISALIGNED" },
	{ .code = 7, .name = "STORE_ACCESS" },
	{ .code = 8, .name = "SYSCALL" },
	{ .code = 9, .name = "HYPERVISOR_SYSCALL" },
	{ .code = 10, .name = "SUPERVISOR_SYSCALL", .may_power_off = true },
	{ .code = 12, .name = "INST_PAGE_FAULT" },
	{ .code = 13, .name = "LOAD_PAGE_FAULT" },
	{ .code = 15, .name = "STORE_PAGE_FAULT" },
	{ .code = 18, .name = "SOFTWARE_CHECK" },
	{ .code = 20, .name = "INST_GUEST_PAGE_FAULT" },
	{ .code = 21, .name = "LOAD_GUEST_PAGE_FAULT" },
	{ .code = 22, .name = "VIRTUAL_INST_FAULT" },
	{ .code = 23, .name = "STORE_GUEST_PAGE_FAULT" },
	{ .code = RISCV64_WFI, .name = "WFI", .is_idle = true },
	{ .code = RISCV64_INTERRUPT | 1, .name = "IRQ_S_SOFT" },
	{ .code = RISCV64_INTERRUPT | 2, .name = "IRQ_VS_SOFT" },
	{ .code = RISCV64_INTERRUPT | 3, .name = "IRQ_M_SOFT" },
	{ .code = RISCV64_INTERRUPT | 5, .name = "IRQ_S_TIMER" },
	{ .code = RISCV64_INTERRUPT | 6, .name = "IRQ_VS_TIMER" },
	{ .code = RISCV64_INTERRUPT | 7, .name = "IRQ_M_TIMER" },
	{ .code = RISCV64_INTERRUPT | 9, .name = "IRQ_S_EXT" },
	{ .code = RISCV64_INTERRUPT | 10, .name = "IRQ_VS_EXT" },
	{ .code = RISCV64_INTERRUPT | 11, .name = "IRQ_M_EXT" },
	{ .code = RISCV64_INTERRUPT | 12, .name = "IRQ_S_GEXT" },
	{ .code = RISCV64_INTERRUPT | 13, .name = "IRQ_PMU_OVF" },
};

static uint32_t coarsen(uint32_t code)
{
	return code == RISCV64_WFI ? RISCV64_VIRTUAL_INSTRUCTION : code;
}

/* Linux 6.1 has KVM here, but neither tracepoint. */
static const struct event exits = {
	VMEXIT,
	.hooks = {
		COMMON_HOOKS,
		[HOOK_SITE] = { KVM_TRACEPOINT("kvm_exit", "sepc", "stval") },
		[HOOK_EXIT] = {
			.system = "kvm",
			.name = "kvm_exit",
			.fields = { NULL, "scause", "stval" },
		},
		[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry" },
	},
	.code_mask = 0xffffffff,
	.coarsen = coarsen,
	.reasons = REASON_TABLE(reasons),
};

/* Linux 6.12 lacks the tracepoint. */
static const struct event mmio = {
	MMIO,
	.hooks[HOOK_MMIO] = { KVM_TRACEPOINT("kvm_mmio_emulate", "fault_addr", "write") },
	STYLES(READS_AND_WRITES()),
};

static const struct event fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { KVM_TRACEPOINT("kvm_exit", "htval") },
	FAULT_STYLES,
};

static const struct backend backend = {
	.name = "riscv64",
	.module = "kvm",
	.events = EVENTS(&exits, &mmio, &riscv64_hypercall, &common_userspace, &common_irq, &fault),
};

const struct arch arch_riscv64 = ARCHITECTURE("riscv64", &backend);
