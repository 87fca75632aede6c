// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The guest's exceptions and the host's interrupts. VMX gives their vectors; SVM only the first. */
#include "arch/x86/x86.h"

static const struct reason_name exceptions[] = {
	{ .code = 6, .name = "#UD" },
};

static const struct reason_name system_vectors[] = {
	{ .code = 0xec, .name = "LOCAL_TIMER" },
};

#define EXCEPTION EVENT(EVENT_EXCEPTION, "exception", "Exception")
#define INTR_INFO_HOOK \
	[HOOK_INTR_INFO] = { KVM_TRACEPOINT("kvm_exit", "intr_info"), .only_classic = true }
/* Which of these a kernel has depends on its configuration. */
#define VECTOR_TRACEPOINT(tracepoint)                                                \
	.system = "irq_vectors", .name = (tracepoint), .fields = { NULL, "vector" }, \
	.is_optional = true

const struct event vmx_exception = {
	EXCEPTION,
	.hooks = { INTR_INFO_HOOK },
	.reasons = REASON_TABLE(exceptions),
};

const struct event svm_exception = { EXCEPTION, .reasons = REASON_TABLE(exceptions) };

const struct event vmx_irq = {
	IRQ,
	.hooks = { INTR_INFO_HOOK, IRQ_LINE_HOOK },
	IRQ_STYLES(.names = REASON_TABLE(system_vectors)),
};

const struct event svm_irq = {
	IRQ,
	.hooks = {
		IRQ_LINE_HOOK,
		[HOOK_IRQ_VECTOR_A] = { VECTOR_TRACEPOINT("local_timer_entry") },
		[HOOK_IRQ_VECTOR_B] = { VECTOR_TRACEPOINT("reschedule_entry") },
		[HOOK_IRQ_VECTOR_C] = { VECTOR_TRACEPOINT("call_function_entry") },
		[HOOK_IRQ_VECTOR_D] = { VECTOR_TRACEPOINT("call_function_single_entry") },
		[HOOK_IRQ_VECTOR_E] = { VECTOR_TRACEPOINT("irq_work_entry") },
	},
	IRQ_STYLES(.names = REASON_TABLE(system_vectors)),
};
