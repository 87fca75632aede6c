/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A program for each hook. The path that expands these supplies the handlers. */
#pragma once

#include "bpf/maps.bpf.h"

#define PROGRAM(section, name, handler, hook)                 \
	SEC(section) int kvmstat_##name(const __u64 *context) \
	{                                                     \
		return handler(hook, context);                \
	}

#define TYPED_PROGRAMS(section)                                     \
	PROGRAM(section, exit, on_exit, HOOK_EXIT)                  \
	PROGRAM(section, entry, on_entry, HOOK_ENTRY)               \
	PROGRAM(section, reentry, on_entry, HOOK_REENTRY)           \
	PROGRAM(section, deep_exit, on_deep_exit, HOOK_EXIT)        \
	PROGRAM(section, deep_entry, on_deep_entry, HOOK_ENTRY)     \
	PROGRAM(section, deep_reentry, on_deep_entry, HOOK_REENTRY) \
	PROGRAM(section, detail_a, on_detail, HOOK_DETAIL_A)        \
	PROGRAM(section, detail_b, on_detail, HOOK_DETAIL_B)        \
	PROGRAM(section, detail_c, on_detail, HOOK_DETAIL_C)        \
	PROGRAM(section, detail_d, on_detail, HOOK_DETAIL_D)        \
	PROGRAM(section, birth, on_birth, HOOK_BIRTH)

#define UNTYPED_PROGRAMS(section)                              \
	PROGRAM(section, leave, on_leave, HOOK_LEAVE)          \
	PROGRAM(section, return, on_return, HOOK_RETURN)       \
	PROGRAM(section, mmio, on_mark, HOOK_MMIO)             \
	PROGRAM(section, doorbell, on_mark, HOOK_DOORBELL)     \
	PROGRAM(section, ioport, on_mark, HOOK_IOPORT)         \
	PROGRAM(section, msr, on_mark, HOOK_MSR)               \
	PROGRAM(section, cpuid, on_mark, HOOK_CPUID)           \
	PROGRAM(section, call_a, on_mark, HOOK_HYPERCALL_A)    \
	PROGRAM(section, call_b, on_mark, HOOK_HYPERCALL_B)    \
	PROGRAM(section, fault, on_mark, HOOK_FAULT)           \
	PROGRAM(section, sysreg, on_mark, HOOK_SYSREG)         \
	PROGRAM(section, irq, on_hint, HOOK_IRQ_LINE)          \
	PROGRAM(section, vector_a, on_hint, HOOK_IRQ_VECTOR_A) \
	PROGRAM(section, vector_b, on_hint, HOOK_IRQ_VECTOR_B) \
	PROGRAM(section, vector_c, on_hint, HOOK_IRQ_VECTOR_C) \
	PROGRAM(section, vector_d, on_hint, HOOK_IRQ_VECTOR_D) \
	PROGRAM(section, vector_e, on_hint, HOOK_IRQ_VECTOR_E)
