/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Names guest code from the files that the user has given. The folder symbols/ implements this. A
 * build with no command that needs it has no_symbols.c in its place.
 */
#pragma once

#include <sys/types.h>

#include "src/model/specs.h"

struct guest_symbols;

/* What is known of a guest's address. */
struct code_place {
	const char *function; /* these two may be NULL */
	const char *module;
	bool kernel_has_64_bits; /* false also if the kernel is unknown */
};

/*
 * Borrows @files, and sets @result to NULL if none is given. The functions below take that NULL.
 * The caller frees @result even if this fails.
 */
int guest_symbols_new(const struct guest_files *files, struct guest_symbols **result);
void guest_symbols_free(struct guest_symbols *symbols);

/* @pid is that of the VM. */
struct code_place guest_symbols_find(struct guest_symbols *symbols, pid_t pid, uint64_t address);

/* That of --guestvmlinux in hex, or "". */
const char *guest_symbols_build_id(const struct guest_symbols *symbols);
