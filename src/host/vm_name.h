/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a VM is called: QEMU's -name, else Firecracker's --id, else its program's name. */
#pragma once

#include "bpf/layout.h"
#include "src/model/vm.h"

/* @cmdline is @length bytes of arguments, each ended by a NUL, and has a NUL after them. */
void vm_name_from_cmdline(char name[VM_NAME_SIZE], const char *cmdline, size_t length,
			  const char *comm);

void vm_name_read(char name[VM_NAME_SIZE], pid_t pid, const char *comm);

/* Returns NULL if memory is out. */
struct vm *vm_identify(uint32_t id, const struct vcpu_identity *first_vcpu);
