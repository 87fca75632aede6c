// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The event "hypercall". KVM's and Hyper-V's call numbers overlap, so each is a key variant. */
#include "arch/x86/keys.h"
#include "arch/x86/x86.h"

static const struct reason_name kvm_calls[] = {
	{ .code = 1, .name = "KVM_HC_VAPIC_POLL_IRQ" },
	{ .code = 2, .name = "KVM_HC_MMU_OP" },
	{ .code = 5, .name = "KVM_HC_KICK_CPU" },
	{ .code = 9, .name = "KVM_HC_CLOCK_PAIRING" },
	{ .code = 10, .name = "KVM_HC_SEND_IPI" },
	{ .code = 11, .name = "KVM_HC_SCHED_YIELD" },
	{ .code = 12, .name = "KVM_HC_MAP_GPA_RANGE" },
};

static const struct reason_name hyperv_calls[] = {
	{ .code = 0x02, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE" },
	{ .code = 0x03, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST" },
	{ .code = 0x08, .name = "HVCALL_NOTIFY_LONG_SPIN_WAIT" },
	{ .code = 0x0b, .name = "HVCALL_SEND_IPI" },
	{ .code = 0x13, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE_EX" },
	{ .code = 0x14, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST_EX" },
	{ .code = 0x15, .name = "HVCALL_SEND_IPI_EX" },
	{ .code = 0x5c, .name = "HVCALL_POST_MESSAGE" },
	{ .code = 0x5d, .name = "HVCALL_SIGNAL_EVENT" },
	{ .code = 0x69, .name = "HVCALL_POST_DEBUG_DATA" },
	{ .code = 0x6a, .name = "HVCALL_RETRIEVE_DEBUG_DATA" },
	{ .code = 0x6b, .name = "HVCALL_RESET_DEBUG_SESSION" },
	{ .code = 0xaf, .name = "HVCALL_FLUSH_GUEST_PHYSICAL_ADDRESS_SPACE" },
	{ .code = 0xb0, .name = "HVCALL_FLUSH_GUEST_PHYSICAL_ADDRESS_LIST" },
	{ .code = 0x8001, .name = "HV_EXT_CALL_QUERY_CAPABILITIES" },
	{ .code = 0x8003, .name = "HV_EXT_CALL_MEMORY_HEAT_HINT" },
};

const struct event x86_hypercall = {
	HYPERCALL,
	.hooks = {
		[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_hypercall", "nr") },
		/* A kernel can be built without Hyper-V. */
		[HOOK_HYPERCALL_B] = { KVM_TRACEPOINT("kvm_hv_hypercall", "code"), .is_optional = true },
	},
	STYLES([X86_CALLS_KVM] = { .names = REASON_TABLE(kvm_calls), .unnamed = "KVM_HC" },
	       [X86_CALLS_HYPERV] = { .names = REASON_TABLE(hyperv_calls), .unnamed = "HVCALL" }),
};
