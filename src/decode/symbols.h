/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Resolves guest addresses to functions, using the files that the user gave (--guestkallsyms and so
 * on). symbols/ implements this, or src/without/ when no command in the build needs it.
 */
#pragma once

#include "arch/arch.h"
#include "src/model/file_metadata.h"
#include "src/model/specs.h"
#include "src/model/vm.h"

enum { MAX_SYMBOL_SIZE = 512 }; /* the kernel's KSYM_NAME_LEN */

struct guest_symbols;

/* What is known of a guest's address. */
struct code_place {
	const char *function; /* these two may be NULL */
	const char *module;
	bool kernel_has_64_bits; /* false also if the kernel is unknown */
};

/*
 * Borrows @files. Sets @result to NULL if no file was given; the functions below accept that. The
 * caller frees @result even if this fails.
 */
int guest_symbols_new(const struct guest_files *files, struct guest_symbols **result);
void guest_symbols_free(struct guest_symbols *symbols);

/*
 * The pid of @vm selects its folder under --guestmount. Warns, and gives no more names for that VM,
 * once its addresses show that the symbols are not its own. The result lasts until the next call.
 */
struct code_place guest_symbols_find(struct guest_symbols *symbols, const struct arch *arch,
				     struct vm *vm, uint64_t address);

/* The build id of --guestvmlinux in hex, or "". */
const char *guest_symbols_build_id(const struct guest_symbols *symbols);

/* The functions of the host's kernel, for the event "host". */
struct host_symbols;

/* Reads a copy of /proc/kallsyms, or for NULL this machine's. Free @result even if this fails. */
int host_symbols_new(const char *path, struct host_symbols **result);
void host_symbols_free(struct host_symbols *symbols);

/* @symbols may be NULL. */
struct code_place host_symbols_find(const struct host_symbols *symbols, uint64_t address);

/* Whether _text or _stext is at @address, which KASLR makes unlikely for another boot. */
bool host_symbols_begin_at(const struct host_symbols *symbols, uint64_t address);

/* The running kernel's in hex, or "". */
void host_build_id(char text[FACT_SIZE]);
