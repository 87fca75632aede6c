/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The functions of a kernel, from a list in the form of /proc/kallsyms or System.map. */
#pragma once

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
	/* Of the lines that were read. */
	size_t nr_hidden; /* their address is 0 */
	size_t nr_strange;
	size_t first_strange_line;
};

/* Call symbols_sort() after the last. */
int symbols_add(struct symbols *symbols, uint64_t address, const char *name, const char *module);
void symbols_sort(struct symbols *symbols);

/*
 * Takes the lines in any order, and passes over those that give no function's address. @name is
 * for messages. The caller frees @symbols even if it fails.
 */
int symbols_read(struct symbols *symbols, FILE *stream, const char *name);

/* Those of the running kernel. If it hides them, this warns and leaves @symbols empty. */
int symbols_read_host(struct symbols *symbols);

void symbols_free(struct symbols *symbols);

/* The function that holds @address, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
