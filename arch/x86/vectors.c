// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The events "exception" (the guest's) and "irq" (the host's). A VMX exit gives the vector of both.
 * An SVM exit gives only an exception's, so interrupt vectors come from the host's tracepoints.
 */
#include "arch/x86/x86.h"

static const struct reason_name exceptions[] = {
	{ .code = 0, .name = "#DE" },  { .code = 1, .name = "#DB" },  { .code = 2, .name = "NMI" },
	{ .code = 3, .name = "#BP" },  { .code = 4, .name = "#OF" },  { .code = 5, .name = "#BR" },
	{ .code = 6, .name = "#UD" },  { .code = 7, .name = "#NM" },  { .code = 8, .name = "#DF" },
	{ .code = 10, .name = "#TS" }, { .code = 11, .name = "#NP" }, { .code = 12, .name = "#SS" },
	{ .code = 13, .name = "#GP" }, { .code = 14, .name = "#PF" }, { .code = 16, .name = "#MF" },
	{ .code = 17, .name = "#AC" }, { .code = 18, .name = "#MC" }, { .code = 19, .name = "#XM" },
	{ .code = 20, .name = "#VE" }, { .code = 21, .name = "#CP" }, { .code = 28, .name = "#HV" },
	{ .code = 29, .name = "#VC" }, { .code = 30, .name = "#SX" },
};

/* The host's system vectors. Only those that are the same from Linux 5.10 to 7.3 are listed. */
static const struct reason_name system_vectors[] = {
	{ .code = 0xec, .name = "LOCAL_TIMER" },
	{ .code = 0xed, .name = "HYPERV_STIMER0" },
	{ .code = 0xee, .name = "HYPERV_REENLIGHTENMENT" },
	{ .code = 0xef, .name = "MANAGED_IRQ_SHUTDOWN" },
	{ .code = 0xf0, .name = "POSTED_INTR_NESTED" },
	{ .code = 0xf1, .name = "POSTED_INTR_WAKEUP" },
	{ .code = 0xf2, .name = "POSTED_INTR" },
	{ .code = 0xf3, .name = "HYPERVISOR_CALLBACK" },
	{ .code = 0xf4, .name = "DEFERRED_ERROR" },
	{ .code = 0xf6, .name = "IRQ_WORK" },
	{ .code = 0xf7, .name = "X86_PLATFORM_IPI" },
	{ .code = 0xf8, .name = "REBOOT" },
	{ .code = 0xf9, .name = "THRESHOLD_APIC" },
	{ .code = 0xfa, .name = "THERMAL_APIC" },
	{ .code = 0xfb, .name = "CALL_FUNCTION_SINGLE" },
	{ .code = 0xfc, .name = "CALL_FUNCTION" },
	{ .code = 0xfd, .name = "RESCHEDULE" },
	{ .code = 0xfe, .name = "ERROR_APIC" },
	{ .code = 0xff, .name = "SPURIOUS_APIC" },
};

#define EXCEPTION EVENT(EVENT_EXCEPTION, "exception", "Exception")
#define INTR_INFO_HOOK \
	[HOOK_INTR_INFO] = { KVM_TRACEPOINT("kvm_exit", "intr_info"), .only_classic = true }
/* Optional, as the set of irq_vectors tracepoints depends on the kernel's configuration. */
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
