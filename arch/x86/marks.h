/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/x86/codes.h"

enum x86_caller { X86_CALLS_KVM, X86_CALLS_HYPERV };

enum {
	VMX_EXCEPTION_NMI = 0,
	VMX_EXTERNAL_INTERRUPT = 1,
	VMX_EPT_VIOLATION = 48,
	SVM_FIRST_EXCEPTION = 0x40,
	SVM_INTERRUPT = 0x60,
	SVM_NMI = 0x61,
	SVM_NPF = 0x400,

	X86_NMI_VECTOR = 2,
	X86_FIRST_SYSTEM_VECTOR = 0xeb,
};

static __always_inline __u32 x86_exit_code(const struct clues *clues)
{
	return clues->reason & (clues->reader == X86_VMX ? 0xffff : ~X86_NESTED);
}

/* With shadow paging the tracepoint fires too, but for a first-stage fault at a virtual address. */
static __always_inline struct mark x86_fault_mark(const struct clues *clues)
{
	const bool is_vmx = clues->reader == X86_VMX;
	const __u32 write_bit = 1 << 1;
	const __u32 fetch_bit = is_vmx ? 1 << 2 : 1 << 4;

	if (x86_exit_code(clues) != (is_vmx ? VMX_EPT_VIOLATION : SVM_NPF))
		return NO_MARK;
	if (clues->second & write_bit)
		return fault_mark(ACCESS_WRITE, clues->first);
	return fault_mark(clues->second & fetch_bit ? ACCESS_FETCH : ACCESS_READ, clues->first);
}

/* The processor gives the vector. A device's differs from CPU to CPU, so its IRQ says more. */
static __always_inline struct mark vmx_exit_mark(const struct clues *clues)
{
	const bool is_valid = clues->first >> 31 & 1;
	const __u8 vector = (__u8)clues->first;
	const bool has_line = vector < X86_FIRST_SYSTEM_VECTOR && clues->second;

	if (is_valid && x86_exit_code(clues) == VMX_EXCEPTION_NMI)
		return MARK(EVENT_EXCEPTION, MARK_CAUSE, 0, vector);
	return irq_mark_if(x86_exit_code(clues) == VMX_EXTERNAL_INTERRUPT,
			   !is_valid || has_line ? clues->second : key_with(IRQ_VECTOR, vector));
}

static __always_inline struct mark svm_exit_mark(const struct clues *clues)
{
	const __u32 code = x86_exit_code(clues);

	if (code >= SVM_FIRST_EXCEPTION && code < SVM_INTERRUPT)
		return MARK(EVENT_EXCEPTION, MARK_CAUSE, 0, code - SVM_FIRST_EXCEPTION);
	if (code == SVM_NMI)
		return MARK(EVENT_EXCEPTION, MARK_CAUSE, 0, X86_NMI_VECTOR);
	return irq_mark_if(code == SVM_INTERRUPT, clues->second);
}

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	const enum access access = clues->second ? ACCESS_WRITE : ACCESS_READ;

	switch (hook) {
	case HOOK_MMIO:
		return mmio_mark(clues);
	case HOOK_DOORBELL:
		return MARK(EVENT_MMIO, MARK_CAUSE, ACCESS_WRITE, clues->first);
	case HOOK_IOPORT:
		return MARK(EVENT_IOPORT, MARK_BEGIN, access, clues->first);
	case HOOK_MSR:
		return MARK(EVENT_MSR, MARK_BEGIN, access, clues->first);
	case HOOK_CPUID:
		return MARK(EVENT_CPUID, MARK_CAUSE, 0, clues->first);
	case HOOK_HYPERCALL_A:
		return MARK(EVENT_HYPERCALL, MARK_CAUSE, X86_CALLS_KVM, clues->first);
	case HOOK_HYPERCALL_B:
		return MARK(EVENT_HYPERCALL, MARK_CAUSE, X86_CALLS_HYPERV, clues->first);
	case HOOK_FAULT:
		return x86_fault_mark(clues);
	case HOOK_ENTRY:
		return clues->reader == X86_VMX ? vmx_exit_mark(clues) : svm_exit_mark(clues);
	default:
		return NO_MARK;
	}
}
