/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a VM is called, from files that any user may read. docs/names.md has the order. */
#pragma once

#include "src/host/process.h"
#include "src/model/vm.h"

/* @folder is that of @process in /proc. */
void vm_names_read(struct vm_names *names, const char *folder, const struct process *process);

/* Returns NULL if memory is out. */
struct vm *vm_identify(uint32_t id, const struct vcpu_identity *first_vcpu);
