// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* riscv64's events, and the names of their keys. */
#include "arch/events.h"
#include "arch/riscv64/keys.h"

/* The SBI's extension ids. SBI calls have no tracepoint, so the key is read from a7 and a6. */
enum extension {
	BASE = 0x10,
	TIME = 0x54494d45,
	IPI = 0x735049,
	RFENCE = 0x52464e43,
	HSM = 0x48534d,
	SRST = 0x53525354,
	SUSP = 0x53555350,
	PMU = 0x504d55,
	DBCN = 0x4442434e,
	STA = 0x535441,
	FWFT = 0x46574654,
	NACL = 0x4e41434c,
	MPXY = 0x4d505859,
	DBTR = 0x44425452,
	FIRST_EXPERIMENTAL = 0x08000000,
	FIRST_VENDOR = 0x09000000,
};

static const struct reason_name functions[] = {
	{ .code = RISCV64_SBI(0, 0), .name = "LEGACY_SET_TIMER" },
	{ .code = RISCV64_SBI(1, 0), .name = "LEGACY_CONSOLE_PUTCHAR" },
	{ .code = RISCV64_SBI(2, 0), .name = "LEGACY_CONSOLE_GETCHAR" },
	{ .code = RISCV64_SBI(3, 0), .name = "LEGACY_CLEAR_IPI" },
	{ .code = RISCV64_SBI(4, 0), .name = "LEGACY_SEND_IPI" },
	{ .code = RISCV64_SBI(5, 0), .name = "LEGACY_REMOTE_FENCE_I" },
	{ .code = RISCV64_SBI(6, 0), .name = "LEGACY_REMOTE_SFENCE_VMA" },
	{ .code = RISCV64_SBI(7, 0), .name = "LEGACY_REMOTE_SFENCE_VMA_ASID" },
	{ .code = RISCV64_SBI(8, 0), .name = "LEGACY_SHUTDOWN" },

	{ .code = RISCV64_SBI(BASE, 0), .name = "BASE_GET_SPEC_VERSION" },
	{ .code = RISCV64_SBI(BASE, 1), .name = "BASE_GET_IMP_ID" },
	{ .code = RISCV64_SBI(BASE, 2), .name = "BASE_GET_IMP_VERSION" },
	{ .code = RISCV64_SBI(BASE, 3), .name = "BASE_PROBE_EXT" },
	{ .code = RISCV64_SBI(BASE, 4), .name = "BASE_GET_MVENDORID" },
	{ .code = RISCV64_SBI(BASE, 5), .name = "BASE_GET_MARCHID" },
	{ .code = RISCV64_SBI(BASE, 6), .name = "BASE_GET_MIMPID" },
	{ .code = RISCV64_SBI(TIME, 0), .name = "TIME_SET_TIMER" },
	{ .code = RISCV64_SBI(IPI, 0), .name = "IPI_SEND_IPI" },
	{ .code = RISCV64_SBI(RFENCE, 0), .name = "RFENCE_REMOTE_FENCE_I" },
	{ .code = RISCV64_SBI(RFENCE, 1), .name = "RFENCE_REMOTE_SFENCE_VMA" },
	{ .code = RISCV64_SBI(RFENCE, 2), .name = "RFENCE_REMOTE_SFENCE_VMA_ASID" },
	{ .code = RISCV64_SBI(RFENCE, 3), .name = "RFENCE_REMOTE_HFENCE_GVMA_VMID" },
	{ .code = RISCV64_SBI(RFENCE, 4), .name = "RFENCE_REMOTE_HFENCE_GVMA" },
	{ .code = RISCV64_SBI(RFENCE, 5), .name = "RFENCE_REMOTE_HFENCE_VVMA_ASID" },
	{ .code = RISCV64_SBI(RFENCE, 6), .name = "RFENCE_REMOTE_HFENCE_VVMA" },
	{ .code = RISCV64_SBI(HSM, 0), .name = "HSM_HART_START" },
	{ .code = RISCV64_SBI(HSM, 1), .name = "HSM_HART_STOP", .is_idle = true },
	{ .code = RISCV64_SBI(HSM, 2), .name = "HSM_HART_STATUS" },
	{ .code = RISCV64_SBI(HSM, 3), .name = "HSM_HART_SUSPEND", .is_idle = true },
	{ .code = RISCV64_SBI(SRST, 0), .name = "SRST_RESET" },
	{ .code = RISCV64_SBI(SUSP, 0), .name = "SUSP_SYSTEM_SUSPEND", .is_idle = true },
	{ .code = RISCV64_SBI(PMU, 0), .name = "PMU_NUM_COUNTERS" },
	{ .code = RISCV64_SBI(PMU, 1), .name = "PMU_COUNTER_GET_INFO" },
	{ .code = RISCV64_SBI(PMU, 2), .name = "PMU_COUNTER_CFG_MATCH" },
	{ .code = RISCV64_SBI(PMU, 3), .name = "PMU_COUNTER_START" },
	{ .code = RISCV64_SBI(PMU, 4), .name = "PMU_COUNTER_STOP" },
	{ .code = RISCV64_SBI(PMU, 5), .name = "PMU_COUNTER_FW_READ" },
	{ .code = RISCV64_SBI(PMU, 6), .name = "PMU_COUNTER_FW_READ_HI" },
	{ .code = RISCV64_SBI(PMU, 7), .name = "PMU_SNAPSHOT_SET_SHMEM" },
	{ .code = RISCV64_SBI(PMU, 8), .name = "PMU_EVENT_GET_INFO" },
	{ .code = RISCV64_SBI(DBCN, 0), .name = "DBCN_CONSOLE_WRITE" },
	{ .code = RISCV64_SBI(DBCN, 1), .name = "DBCN_CONSOLE_READ" },
	{ .code = RISCV64_SBI(DBCN, 2), .name = "DBCN_CONSOLE_WRITE_BYTE" },
	{ .code = RISCV64_SBI(STA, 0), .name = "STA_STEAL_TIME_SET_SHMEM" },
	{ .code = RISCV64_SBI(FWFT, 0), .name = "FWFT_SET" },
	{ .code = RISCV64_SBI(FWFT, 1), .name = "FWFT_GET" },
};

#define EXTENSIONS(first, count) RISCV64_SBI(first, 0), RISCV64_SBI(count, 0)

/* Describes each extension. An unnamed function prints in hex: the extension, then four digits. */
static const struct named_range extensions[] = {
	{ EXTENSIONS(0, RISCV64_FIRST_MODERN_EXTENSION), "legacy" },
	{ EXTENSIONS(BASE, 1), "base" },
	{ EXTENSIONS(TIME, 1), "timer" },
	{ EXTENSIONS(IPI, 1), "IPI" },
	{ EXTENSIONS(RFENCE, 1), "remote fence" },
	{ EXTENSIONS(HSM, 1), "hart state" },
	{ EXTENSIONS(SRST, 1), "system reset" },
	{ EXTENSIONS(SUSP, 1), "system suspend" },
	{ EXTENSIONS(PMU, 1), "PMU" },
	{ EXTENSIONS(DBCN, 1), "debug console" },
	{ EXTENSIONS(STA, 1), "steal time" },
	{ EXTENSIONS(FWFT, 1), "firmware features" },
	{ EXTENSIONS(NACL, 1), "nested acceleration" },
	{ EXTENSIONS(MPXY, 1), "message proxy" },
	{ EXTENSIONS(DBTR, 1), "debug triggers" },
	{ EXTENSIONS(FIRST_EXPERIMENTAL, 1 << 24), "experimental" },
	{ EXTENSIONS(FIRST_VENDOR, 1 << 24), "vendor" },
};

static const struct event riscv64_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { .system = "kvm", .name = "kvm_exit", .needs_raw = true },
	STYLES({ .names = REASON_TABLE(functions), .ranges = RANGE_TABLE(extensions) }),
};

/* The exit reasons: the causes of exceptions, then those of interrupts. */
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
	{ .code = 10, .name = "SUPERVISOR_SYSCALL", .may_be_idle = true },
	{ .code = 12, .name = "INST_PAGE_FAULT" },
	{ .code = 13, .name = "LOAD_PAGE_FAULT" },
	{ .code = 15, .name = "STORE_PAGE_FAULT" },
	{ .code = 18, .name = "SOFTWARE_CHECK" },
	{ .code = 20, .name = "INST_GUEST_PAGE_FAULT", .is_fault = true },
	{ .code = 21, .name = "LOAD_GUEST_PAGE_FAULT", .is_fault = true },
	{ .code = 22, .name = "VIRTUAL_INST_FAULT", .may_be_idle = true },
	{ .code = 23, .name = "STORE_GUEST_PAGE_FAULT", .is_fault = true },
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

/* Linux 6.1 has KVM on riscv64, but neither kvm_exit nor kvm_entry. */
static const struct event exits = {
	VMEXIT,
	.hooks = {
		COMMON_HOOKS,
		[HOOK_EXIT_INFO] = { KVM_TRACEPOINT("kvm_exit", "sepc", "stval") },
		[HOOK_EXIT] = {
			.system = "kvm",
			.name = "kvm_exit",
			.fields = { NULL, "scause", "stval" },
		},
		[HOOK_ENTRY] = { .system = "kvm", .name = "kvm_entry" },
		[HOOK_REFINE_A] = { .system = "kvm", .name = "kvm_vcpu_wakeup", .is_optional = true },
	},
	.code_mask = 0xffffffff,
	.only_refined_reason = RISCV64_VIRTUAL_INSTRUCTION,
	.coarsen = coarsen,
	.reasons = REASON_TABLE(reasons),
};

/* Linux 6.12 lacks kvm_mmio_emulate. */
static const struct event mmio = {
	MMIO,
	.hooks[HOOK_MMIO] = { KVM_TRACEPOINT("kvm_mmio_emulate", "fault_addr", "write") },
	STYLES(READS_AND_WRITES(), DOORBELL_STYLE(":W")),
};

static const struct event fault = {
	FAULT,
	.hooks[HOOK_FAULT] = { KVM_TRACEPOINT("kvm_exit", "htval") },
	.hooks[HOOK_MMIO] = { KVM_TRACEPOINT("kvm_mmio_emulate", "fault_addr", "write"),
			      .is_optional = true },
	FAULT_STYLES,
};

static const struct backend backend = {
	.name = "riscv64",
	.module = "kvm",
	.events = EVENTS(&exits, &mmio, &riscv64_hypercall, &common_userspace, &common_irq, &fault),
};

static const struct prototype prototypes[] = {
	{ "kvm_exit", "kvm_cpu_trap ...", NULL },
	{ "kvm_entry", "kvm_vcpu ...", NULL },
	{ "kvm_mmio_emulate", "int int int int int int", NULL },
	{},
};

const struct arch arch_riscv64 = {
	ARCHITECTURE("riscv64", &backend),
};
