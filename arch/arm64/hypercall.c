// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The functions of PSCI and of the SMC calling convention, when they are called by HVC. */
#include "arch/arm64/arm64.h"

/* Bit 30 asks for 64-bit arguments. Where a function has both forms, the name tells. */
static const struct reason_name functions[] = {
	{ .code = 0x80000000, .name = "SMCCC_VERSION" },
	{ .code = 0x80000001, .name = "SMCCC_ARCH_FEATURES" },
	{ .code = 0x80000002, .name = "SMCCC_ARCH_SOC_ID" },
	{ .code = 0x80003fff, .name = "SMCCC_ARCH_WORKAROUND_3" },
	{ .code = 0x80007fff, .name = "SMCCC_ARCH_WORKAROUND_2" },
	{ .code = 0x80008000, .name = "SMCCC_ARCH_WORKAROUND_1" },

	{ .code = 0x84000000, .name = "PSCI_VERSION" },
	{ .code = 0x84000001, .name = "PSCI_CPU_SUSPEND", .is_idle = true },
	{ .code = 0xc4000001, .name = "PSCI_CPU_SUSPEND_64", .is_idle = true },
	{ .code = 0x84000002, .name = "PSCI_CPU_OFF", .is_idle = true },
	{ .code = 0x84000003, .name = "PSCI_CPU_ON" },
	{ .code = 0xc4000003, .name = "PSCI_CPU_ON_64" },
	{ .code = 0x84000004, .name = "PSCI_AFFINITY_INFO" },
	{ .code = 0xc4000004, .name = "PSCI_AFFINITY_INFO_64" },
	{ .code = 0x84000005, .name = "PSCI_MIGRATE" },
	{ .code = 0xc4000005, .name = "PSCI_MIGRATE_64" },
	{ .code = 0x84000006, .name = "PSCI_MIGRATE_INFO_TYPE" },
	{ .code = 0x84000007, .name = "PSCI_MIGRATE_INFO_UP_CPU" },
	{ .code = 0xc4000007, .name = "PSCI_MIGRATE_INFO_UP_CPU_64" },
	{ .code = 0x84000008, .name = "PSCI_SYSTEM_OFF" },
	{ .code = 0x84000009, .name = "PSCI_SYSTEM_RESET" },
	{ .code = 0x8400000a, .name = "PSCI_FEATURES" },
	{ .code = 0x8400000e, .name = "PSCI_SYSTEM_SUSPEND", .is_idle = true },
	{ .code = 0xc400000e, .name = "PSCI_SYSTEM_SUSPEND_64", .is_idle = true },
	{ .code = 0x8400000f, .name = "PSCI_SET_SUSPEND_MODE" },
	{ .code = 0x84000012, .name = "PSCI_SYSTEM_RESET2" },
	{ .code = 0xc4000012, .name = "PSCI_SYSTEM_RESET2_64" },
	{ .code = 0x84000015, .name = "PSCI_SYSTEM_OFF2" },
	{ .code = 0xc4000015, .name = "PSCI_SYSTEM_OFF2_64" },

	/* PSCI 0.1 left the numbers to the hypervisor. */
	{ .code = 0x95c1ba5f, .name = "KVM_PSCI_CPU_OFF", .is_idle = true },
	{ .code = 0x95c1ba60, .name = "KVM_PSCI_CPU_ON" },

	{ .code = 0x84000050, .name = "TRNG_VERSION" },
	{ .code = 0x84000051, .name = "TRNG_FEATURES" },
	{ .code = 0x84000052, .name = "TRNG_GET_UUID" },
	{ .code = 0x84000053, .name = "TRNG_RND32" },
	{ .code = 0xc4000053, .name = "TRNG_RND64" },
	{ .code = 0xc5000020, .name = "PV_TIME_FEATURES" },
	{ .code = 0xc5000021, .name = "PV_TIME_ST" },

	{ .code = 0x86000000, .name = "KVM_FEATURES" },
	{ .code = 0x86000001, .name = "KVM_PTP" },
	{ .code = 0xc6000002, .name = "KVM_HYP_MEMINFO" },
	{ .code = 0xc6000003, .name = "KVM_MEM_SHARE" },
	{ .code = 0xc6000004, .name = "KVM_MEM_UNSHARE" },
	{ .code = 0xc6000007, .name = "KVM_MMIO_GUARD" },
	{ .code = 0xc6000040, .name = "KVM_DISCOVER_IMPL_VER" },
	{ .code = 0xc6000041, .name = "KVM_DISCOVER_IMPL_CPUS" },
	{ .code = 0x8600ff01, .name = "VENDOR_HYP_CALL_UID" },
};

const struct event arm64_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_hvc_arm64", "r0") },
	STYLES({ .names = REASON_TABLE(functions) }),
};
