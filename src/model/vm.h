/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A VM as reports name it. It never changes, and lives as long as a row refers to it. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

enum { VM_NAME_SIZE = 256 };

struct vm {
	uint32_t references;
	uint32_t id; /* from 1, in the order first seen; tells VMs with one pid apart */
	pid_t pid;
	char name[]; /* printable */
};

/* Returns NULL if memory is out. */
struct vm *vm_new(uint32_t id, pid_t pid, const char *name);

/* These take NULL. */
struct vm *vm_get(struct vm *vm);
void vm_put(struct vm *vm);
