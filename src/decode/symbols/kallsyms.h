/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The functions of a kernel, from a list in the form of /proc/kallsyms or System.map. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct symbol {
	uint64_t address;
	char *name;   /* printable */
	char *module; /* printable; NULL for the kernel itself */
};

/* Zeroed, it is empty. */
struct symbols {
	struct symbol *items; /* by address */
	size_t nr_items;
	/* Lines that symbols_read() skipped. */
	size_t nr_hidden; /* their address is 0, as kptr_restrict leaves it */
	size_t nr_malformed;
	size_t first_malformed_line;
};

/* Call symbols_sort() after adding the last symbol. */
int symbols_add(struct symbols *symbols, uint64_t address, const char *name, const char *module);
void symbols_sort(struct symbols *symbols);

/*
 * Accepts lines in any order, and skips those that give no function's address. @name is for
 * messages. The caller frees @symbols even if this fails.
 */
int symbols_read(struct symbols *symbols, FILE *stream, const char *name);

/* Reads the host's /proc/kallsyms. If its addresses are hidden, warns and leaves @symbols empty. */
int symbols_read_host(struct symbols *symbols);

void symbols_free(struct symbols *symbols);

/* The function that holds @address, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

/* Whether @name is no function, but marks where a section of the kernel's code ends. */
bool symbol_ends_code(const char *name);
