// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The event "cpuid", and what each leaf reports. Some topics have an Intel and an AMD leaf. */
#include "arch/x86/x86.h"

static const struct named_range leaves[] = {
	{ 0, 1, "vendor" },
	{ 0x1, 1, "model and features" },
	{ 0x2, 1, "cache descriptors" },
	{ 0x3, 1, "serial number" },
	{ 0x4, 1, "caches" },
	{ 0x5, 1, "MONITOR and MWAIT" },
	{ 0x6, 1, "thermal and power" },
	{ 0x7, 1, "extended features" },
	{ 0x9, 1, "direct cache access" },
	{ 0xa, 1, "PMU" },
	{ 0xb, 1, "topology" },
	{ 0xd, 1, "XSAVE state" },
	{ 0xf, 1, "resource monitoring" },
	{ 0x10, 1, "resource allocation" },
	{ 0x12, 1, "SGX" },
	{ 0x14, 1, "processor trace" },
	{ 0x15, 1, "TSC frequency" },
	{ 0x16, 1, "CPU frequency" },
	{ 0x18, 1, "TLBs" },
	{ 0x1a, 1, "hybrid core type" },
	{ 0x1c, 1, "last branch records" },
	{ 0x1d, 2, "AMX" },
	{ 0x1f, 1, "topology" },
	{ 0x23, 1, "PMU" },
	{ 0x24, 1, "AVX10" },

	/* KVM's two leaves move up by 0x100 if the guest is also offered Hyper-V's leaves. */
	{ 0x40000000, 1, "hypervisor signature" },
	{ 0x40000001, 1, "hypervisor features" },
	{ 0x40000002, 9, "Hyper-V" },
	{ 0x40000010, 1, "TSC and APIC frequency" },
	{ 0x40000100, 1, "hypervisor signature" },
	{ 0x40000101, 1, "hypervisor features" },
	{ 0x40000000, 0x10000, "hypervisor range" },

	{ 0x80000000, 1, "highest extended leaf" },
	{ 0x80000001, 1, "extended model and features" },
	{ 0x80000002, 3, "brand string" },
	{ 0x80000005, 1, "L1 cache and TLB" },
	{ 0x80000006, 1, "L2 and L3 caches" },
	{ 0x80000007, 1, "power and invariant TSC" },
	{ 0x80000008, 1, "address sizes" },
	{ 0x8000000a, 1, "SVM features" },
	{ 0x8000001d, 1, "caches" },
	{ 0x8000001e, 1, "topology" },
	{ 0x8000001f, 1, "memory encryption" },
	{ 0x80000021, 1, "extended features" },
	{ 0x80000022, 1, "PMU" },
	{ 0x80000026, 1, "topology" },
};

const struct event x86_cpuid = {
	EVENT(EVENT_CPUID, "cpuid", "CPUID Leaf"),
	.hooks[HOOK_CPUID] = { KVM_TRACEPOINT("kvm_cpuid", "function") },
	STYLES({ .ranges = RANGE_TABLE(leaves) }),
};
