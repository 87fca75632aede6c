/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exit's code is the hardware's, but for an SEV-ES guest's, which say what it asked for. */
#pragma once

#include "arch/hooks.h"
#include "bpf/compiler.h"

enum x86_reader {
	X86_VMX = 1,
	X86_SVM,
};

#define X86_HOOK_NESTED HOOK_DETAIL_A
#define X86_HOOK_VMGEXIT HOOK_DETAIL_B

/* Neither vendor uses this bit. */
#define X86_NESTED 0x40000000U

#define SVM_VMGEXIT 0x403U
/* Plus the code of the exit that a guest without encrypted state would have made. */
#define SVM_ASKS_FOR 0x10000U
/* From here on are the requests that have no such twin. */
#define SVM_FIRST_REQUEST 0x80000000U

/* The guest can write anything here. What is no request must not get a row of its own. */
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
		return NO_DETAIL;
	}
}

static __always_inline __u32 arch_code(enum hook hook, __u64 exit_reason, __u64 unused)
{
	if (hook == X86_HOOK_VMGEXIT)
		return svm_request_code(exit_reason);
	return (__u32)exit_reason | (hook == X86_HOOK_NESTED ? X86_NESTED : 0);
}
