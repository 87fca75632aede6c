/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Formats emulated x86 instructions with Zydis, or as hex bytes in a build without it. */
#pragma once

#include <stddef.h>

#include "bpf/shared/extended_layout.h"

struct instruction_text {
	char text[96];
};

/* Unpacks the instruction from the key of an "emulate" row. */
struct instruction instruction_of(const struct row_id *key);

/* "0f a2" */
struct instruction_text instruction_bytes(const struct instruction *instruction);

/* "rep outsb" */
struct instruction_text instruction_mnemonic(const struct instruction *instruction);

/* In AT&T syntax. Empty if the bytes do not decode, or the build lacks Zydis. */
struct instruction_text instruction_disassemble(const struct instruction *instruction, __u64 ip);

/* The mode's name as the kvm_emulate_insn tracepoint prints it. */
const char *x86_mode_name(enum x86_mode mode);
