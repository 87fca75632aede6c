// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/x86.h"

static const struct backend *const backends[] = { &backend_vmx, &backend_svm, NULL };

const struct arch arch_x86 = {
	.name = "x86",
	.exit_tracepoint = "kvm_exit",
	.entry_tracepoint = "kvm_entry",
	.backends = backends,
};
