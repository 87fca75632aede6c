/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the programs that look inside a guest, and the decoders of their keys, agree on. */
#pragma once

#include "bpf/deep/layout.h"

/*
 * The keys, as (key, detail):
 *
 *   code      the guest's instruction pointer, or 0 for an interrupt; and the exit's reason
 *   cycles    the same
 *   emulate   together, a struct instruction
 *   nested    the reason, and the hook
 *   mmu       the page's role, and the hook or MMU_GET_NEW
 */
enum { MMU_GET_NEW = NR_HOOKS };

enum { MAX_INSTRUCTION_SIZE = 15 };

struct instruction {
	__u8 size : 4;
	__u8 mode : 3; /* enum x86_mode */
	__u8 has_failed : 1;
	__u8 bytes[MAX_INSTRUCTION_SIZE];
};

enum x86_mode { X86_REAL, X86_VM16, X86_PROTECTED_16, X86_PROTECTED_32, X86_PROTECTED_64 };

/* kvm_emulate_insn's record, from the field "len" on. */
struct emulation {
	__u8 size;
	__u8 bytes[MAX_INSTRUCTION_SIZE];
	__u8 flags;
	__u8 has_failed;
};

static __always_inline enum x86_mode x86_mode_of(__u8 flags)
{
	enum { IS_PROTECTED = 1, IS_VM = 2, HAS_32_BITS = 4, HAS_64_BITS = 8 };

	if (!(flags & IS_PROTECTED))
		return X86_REAL;
	if (flags & IS_VM)
		return X86_VM16;
	if (flags & HAS_64_BITS)
		return X86_PROTECTED_64;
	return flags & HAS_32_BITS ? X86_PROTECTED_32 : X86_PROTECTED_16;
}

/* How often each CPU is sampled. A prime, so as not to keep step with a guest's timer. */
#define TICK_NS (1000000000 / 997)

enum { NOTE_FIELDS_SIZE = 72 };

/* One event, on the ring of slow exits. Its kind tells it from those. A tick ends before "pid". */
struct note {
	struct row_id row; /* with the serial 0 it has no vCPU, and no row has counted it */
	__u64 ns;
	__u32 pid; /* only then */
	__u32 cpu;
	__u32 hook;
	__u32 zero;
	char comm[16];
	__u8 fields[NOTE_FIELDS_SIZE]; /* the start of the tracepoint's record */
};

_Static_assert(sizeof(struct instruction) == 16, "struct instruction is no key and detail");
_Static_assert(sizeof(struct note) == 64 + NOTE_FIELDS_SIZE, "struct note has padding");
