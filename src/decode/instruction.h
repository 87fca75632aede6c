/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* x86 instructions in words: by Zydis, or in a build without it, as their bytes. */
#pragma once

#include <stddef.h>

#include "bpf/shared/extended_layout.h"

struct instruction_text {
	char text[96];
};

struct instruction instruction_of(const struct row_id *key);

/* "0f a2" */
struct instruction_text instruction_bytes(const struct instruction *instruction);

/* "rep outsb" */
struct instruction_text instruction_mnemonic(const struct instruction *instruction);

/* In AT&T's syntax. It is empty if there is none to give. */
struct instruction_text instruction_disassemble(const struct instruction *instruction, __u64 ip);

/* As the kernel's trace has it. */
const char *x86_mode_name(enum x86_mode mode);
