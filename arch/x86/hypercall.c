// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/marks.h"
#include "arch/x86/x86.h"

static const struct reason_name kvm_calls[] = {
	{ .code = 1, .name = "KVM_HC_VAPIC_POLL_IRQ" },
};

static const struct reason_name hyperv_calls[] = {
	{ .code = 8, .name = "HVCALL_NOTIFY_LONG_SPIN_WAIT" },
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
