// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A guest calls its hypervisor with DIAGNOSE. */
#include "arch/s390x/diagnose.h"

static const struct reason_name functions[] = {
	{ .code = 0x500, .name = "KVM virtio functions" },
};

const struct event s390_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_s390_handle_diag", "code") },
	STYLES({ .names = REASON_TABLE(functions) }),
};
