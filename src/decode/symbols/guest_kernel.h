/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One guest kernel's symbols, from its vmlinux, /proc/kallsyms and /proc/modules. */
#pragma once

#include "src/decode/symbols.h"
#include "src/decode/symbols/kallsyms.h"

struct build_id {
	char text[2 * 64 + 1]; /* in hex; empty if there is none */
};

/* Adds the functions of the vmlinux at @path to @symbols, at their link-time addresses. */
int vmlinux_read(const char *path, struct symbols *symbols, struct build_id *id);

/* From a file of ELF notes, such as /sys/kernel/notes. */
struct build_id build_id_of_notes(const char *path);

struct module {
	char name[64]; /* printable */
	uint64_t address;
	uint64_t size;
};

/* Zeroed, it is empty. */
struct guest_kernel {
	struct symbols symbols;
	uint64_t text_start; /* _stext and _etext, or 0 */
	uint64_t text_end;
	struct module *modules;
	size_t nr_modules;
	struct build_id id;
};

void guest_kernel_free(struct guest_kernel *kernel);

/* These two read copies of the guest's /proc/kallsyms and /proc/modules. @name is for messages. */
int guest_kernel_read_kallsyms(struct guest_kernel *kernel, FILE *stream, const char *name);
int guest_kernel_read_modules(struct guest_kernel *kernel, FILE *stream, const char *name);

/*
 * Adds the functions of a vmlinux. Read kallsyms first, since it gives the KASLR offset. Fails if
 * the two are from different kernels.
 */
int guest_kernel_add_image(struct guest_kernel *kernel, const char *path);

struct code_place guest_kernel_find(const struct guest_kernel *kernel, uint64_t address);

/* Whether the symbols are complete enough to tell that the kernel's image has no code there. */
bool guest_kernel_lacks_code_at(const struct guest_kernel *kernel, uint64_t address);
