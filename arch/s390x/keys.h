/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * s390x's exit codes and event keys. An exit's code is its SIE intercept code, until a later
 * tracepoint refines it. The last refinement wins.
 */
#pragma once

#include "bpf/shared/compiler.h"
#include "bpf/shared/events.h"
#include "bpf/shared/hooks.h"

#define S390_HOOK_INSTRUCTION HOOK_REFINE_A
#define S390_HOOK_SIGP HOOK_REFINE_B
#define S390_HOOK_DIAGNOSE HOOK_REFINE_C
#define S390_HOOK_PROGRAM HOOK_REFINE_D

#define S390_INSTRUCTION_INTERCEPT 0x04U
#define S390_PROGRAM_INTERCEPT 0x08U

/* A refined code is a base plus the opcode, SIGP order, DIAGNOSE function or interruption code. */
#define S390_INSTRUCTION 0x10000U
#define S390_SIGP 0x20000U
#define S390_DIAGNOSE 0x30000U
#define S390_PROGRAM 0x40000U

/* Builds the trace record's field "instruction": the SIE block's IPA on top, then its IPB. */
static __always_inline __u64 s390_instruction(__u16 ipa, __u32 ipb)
{
	return (__u64)ipa << 48 | (__u64)ipb << 16;
}

/* The first byte says where the rest of the opcode is, if it has more. */
static __always_inline __u32 s390_opcode(__u64 instruction)
{
	const __u32 ipa = (__u32)(instruction >> 48);
	const __u32 ipb = (__u32)(instruction >> 16);

	switch (ipa >> 8) {
	case 0x01:
	case 0xb2:
	case 0xb9:
	case 0xe5:
		return ipa;
	case 0xaa:
	case 0xc8:
		return ipa & 0xff0f;
	case 0xe3: /* as KVM decodes it; perf mistakes the register fields for the opcode */
	case 0xeb:
		return (ipa & 0xff00) | (ipb & 0xff);
	default:
		return ipa >> 8;
	}
}

/* The guest picks SIGP orders and DIAGNOSE functions, so invalid ones must not each get a row. */
static __always_inline __u32 s390_sigp_code(__u8 order)
{
	return order < 0x20 ? S390_SIGP | order : NO_REFINEMENT;
}

static __always_inline __u32 s390_diagnose_code(__u16 function)
{
	switch (function) {
	case 0x10:
	case 0x44:
	case 0x9c:
	case 0x204:
	case 0x258:
	case 0x288:
	case 0x308:
	case 0x318:
	case 0x320:
	case 0x500:
	case 0x501:
	case 0x508:
		return S390_DIAGNOSE | function;
	default:
		return NO_REFINEMENT;
	}
}

static __always_inline __u32 arch_reason(enum hook hook, __u64 field, __u64 unused)
{
	switch (hook) {
	case S390_HOOK_INSTRUCTION:
		return S390_INSTRUCTION | s390_opcode(field);
	case S390_HOOK_SIGP:
		return s390_sigp_code((__u8)field);
	case S390_HOOK_DIAGNOSE:
		return s390_diagnose_code((__u16)field);
	case S390_HOOK_PROGRAM:
		return S390_PROGRAM | (__u16)field;
	default:
		return (__u8)field;
	}
}

static __always_inline struct event_hit arch_event_hit(enum hook hook, const struct hook_args *args)
{
	if (hook == HOOK_HYPERCALL_A)
		return EVENT_HIT(EVENT_HYPERCALL, HIT_WHOLE_EXIT, 0, (__u16)args->first);
	/* A host page fault has intercept code 0 too, so require that an IRQ was traced. */
	return irq_hit_if(hook == HOOK_ENTRY && !args->reason && args->second, args->second);
}
