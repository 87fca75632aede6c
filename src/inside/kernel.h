/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What is known of one guest's kernel. */
#pragma once

#include "src/inside/image.h"

struct module {
	char name[64]; /* printable */
	uint64_t address;
	uint64_t size;
};

/* Zeroed, it is empty. */
struct guest_kernel {
	struct symbols symbols;
	struct module *modules;
	size_t nr_modules;
	struct build_id id;
};

void guest_kernel_free(struct guest_kernel *kernel);

/* These two take copies of the files in /proc. @name is for messages. */
int guest_kernel_read_kallsyms(struct guest_kernel *kernel, FILE *stream, const char *name);
int guest_kernel_read_modules(struct guest_kernel *kernel, FILE *stream, const char *name);

/* Call it after those, which show how far KASLR has moved the image. Fails if it is another kernel.
 */
int guest_kernel_add_image(struct guest_kernel *kernel, const char *path);

/* Either may be NULL. */
struct code_place {
	const char *function;
	const char *module;
};

struct code_place guest_kernel_find(const struct guest_kernel *kernel, uint64_t address);
