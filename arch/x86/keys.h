/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * x86's exit codes and event keys. An exit's code is the hardware's exit reason, except that an
 * SEV-ES guest's VMGEXIT is refined by the request in its GHCB.
 */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

enum x86_backend_id {
	X86_VMX = 1,
	X86_SVM,
};

#define X86_HOOK_NESTED HOOK_REFINE_A
#define X86_HOOK_VMGEXIT HOOK_REFINE_B

/* Our flag for an exit from a nested guest. Neither VMX nor SVM uses this bit. */
#define X86_NESTED 0x40000000U

#define SVM_VMGEXIT 0x403U
/* A GHCB request's code is this plus the code of the equivalent exit without SEV-ES. */
#define SVM_ASKS_FOR 0x10000U
/* GHCB requests from here up have no equivalent exit, and keep their own numbers. */
#define SVM_FIRST_REQUEST 0x80000000U

/* The guest can write any number to the GHCB, so invalid requests must not each get a row. */
static __always_inline __u32 svm_request_code(__u64 request)
{
	switch (request) {
	case 0x27: /* DR7 */
	case 0x37:
	case 0x6e:	    /* RDTSC */
	case 0x6f:	    /* RDPMC */
	case 0x72:	    /* CPUID */
	case 0x76:	    /* INVD */
	case 0x7b:	    /* I/O */
	case 0x7c:	    /* MSR */
	case 0x81:	    /* VMMCALL */
	case 0x87:	    /* RDTSCP */
	case 0x89 ... 0x8b: /* WBINVD, MONITOR, MWAIT */
		return SVM_ASKS_FOR | (__u32)request;
	case SVM_FIRST_REQUEST + 1 ... SVM_FIRST_REQUEST + 0x1f:
	case SVM_FIRST_REQUEST + 0xfffd ... SVM_FIRST_REQUEST + 0xffff:
		return (__u32)request;
	default:
		return NO_REFINEMENT;
	}
}

static __always_inline __u32 arch_reason(enum hook hook, __u64 exit_reason, __u64 unused)
{
	if (hook == X86_HOOK_VMGEXIT)
		return svm_request_code(exit_reason);
	return (__u32)exit_reason | (hook == X86_HOOK_NESTED ? X86_NESTED : 0);
}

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
	/* 0xeb stands for any posted MSI from Linux 6.12, and is a device's own before that. */
	X86_FIRST_SYSTEM_VECTOR = 0xec,
};

static __always_inline __u32 x86_exit_code(const struct hook_args *args)
{
	return args->reason & (args->backend_id == X86_VMX ? 0xffff : ~X86_NESTED);
}

/* Counts only EPT and NPT faults: with shadow paging, kvm_page_fault has a virtual address. */
static __always_inline struct event_hit x86_fault_hit(const struct hook_args *args)
{
	const bool is_vmx = args->backend_id == X86_VMX;
	const __u32 write_bit = 1 << 1;
	const __u32 fetch_bit = is_vmx ? 1 << 2 : 1 << 4;

	if (x86_exit_code(args) != (is_vmx ? VMX_EPT_VIOLATION : SVM_NPF))
		return NO_HIT;
	if (args->second & write_bit)
		return fault_hit(ACCESS_WRITE, args->first);
	return fault_hit(args->second & fetch_bit ? ACCESS_FETCH : ACCESS_READ, args->first);
}

/* VMX gives the vector. A device's vector differs between CPUs, so its IRQ number is preferred. */
static __always_inline struct event_hit vmx_exit_hit(const struct hook_args *args)
{
	const bool is_valid = args->first >> 31 & 1;
	const __u8 vector = (__u8)args->first;
	const bool has_line = vector < X86_FIRST_SYSTEM_VECTOR && args->second;

	if (is_valid && x86_exit_code(args) == VMX_EXCEPTION_NMI)
		return EVENT_HIT(EVENT_EXCEPTION, HIT_WHOLE_EXIT, 0, vector);
	return irq_hit_if(x86_exit_code(args) == VMX_EXTERNAL_INTERRUPT,
			  !is_valid || has_line ? args->second : key_with(IRQ_VECTOR, vector));
}

static __always_inline struct event_hit svm_exit_hit(const struct hook_args *args)
{
	const __u32 code = x86_exit_code(args);

	if (code >= SVM_FIRST_EXCEPTION && code < SVM_INTERRUPT)
		return EVENT_HIT(EVENT_EXCEPTION, HIT_WHOLE_EXIT, 0, code - SVM_FIRST_EXCEPTION);
	if (code == SVM_NMI)
		return EVENT_HIT(EVENT_EXCEPTION, HIT_WHOLE_EXIT, 0, X86_NMI_VECTOR);
	return irq_hit_if(code == SVM_INTERRUPT, args->second);
}

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	const enum access access = args->second ? ACCESS_WRITE : ACCESS_READ;

	switch (hook) {
	case HOOK_MMIO:
		return mmio_hit(args);
	case HOOK_FAST_MMIO:
		return EVENT_HIT(EVENT_MMIO, HIT_WHOLE_EXIT, ACCESS_WRITE, args->first);
	case HOOK_IOPORT:
		return EVENT_HIT(EVENT_IOPORT, HIT_BEGIN, access, args->first);
	case HOOK_MSR:
		return EVENT_HIT(EVENT_MSR, HIT_BEGIN, access, args->first);
	case HOOK_CPUID:
		return EVENT_HIT(EVENT_CPUID, HIT_WHOLE_EXIT, 0, args->first);
	case HOOK_HYPERCALL_A:
		return EVENT_HIT(EVENT_HYPERCALL, HIT_WHOLE_EXIT, X86_CALLS_KVM, args->first);
	case HOOK_HYPERCALL_B:
		return EVENT_HIT(EVENT_HYPERCALL, HIT_WHOLE_EXIT, X86_CALLS_HYPERV, args->first);
	case HOOK_FAULT:
		return x86_fault_hit(args);
	case HOOK_ENTRY:
		return args->backend_id == X86_VMX ? vmx_exit_hit(args) : svm_exit_hit(args);
	default:
		return NO_HIT;
	}
}
