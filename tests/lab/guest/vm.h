/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Builds a VM: its memory, its code, its devices in the kernel, and its vCPUs. */
#pragma once

#include "tests/lab/guest/vcpu.h"

struct vm {
	const struct plan *plan;
	int kvm;
	int fd;
	int debugfs_folder;
	uint8_t *memory;
	uint8_t *fault_memory; /* NULL without such a kind */
	size_t run_size;
	struct vcpu *vcpus;
};

/* @vcpus is zeroed room for the plan's number of them, and stays the caller's. */
struct vm vm_create(const struct plan *plan, int kvm, struct vcpu *vcpus);
void vm_add_vcpus(const struct vm *vm);
void vm_destroy(const struct vm *vm);
