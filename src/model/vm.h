/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A VM as reports name it. It lives as long as a row refers to it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define ALL_VCPUS UINT32_MAX
/* For what a VM's process does outside its vCPUs. */
#define NO_VCPU (UINT32_MAX - 1)

enum {
	VM_NAME_SIZE = 256,
	VM_LABEL_SIZE = 512,
	VM_CGROUPS_SIZE = 4 * VM_LABEL_SIZE,
};

/* What a VM is known by, beside its name. Programs rely on the order. */
enum vm_label {
	VM_MANAGER,
	VM_UUID,
	VM_MANAGER_ID,
	VM_NAMESPACE,
	VM_POD_UID,
	VM_CGROUP,
	NR_VM_LABELS,
};

/* As JSON and the metrics spell them. */
extern const char *const vm_label_names[NR_VM_LABELS];

/* The text of a struct vm, with room to fill it in. */
struct vm_names {
	char name[VM_NAME_SIZE];
	char labels[NR_VM_LABELS][VM_LABEL_SIZE];
	char cgroups[VM_CGROUPS_SIZE];
};

struct vm {
	uint32_t references;
	uint32_t id; /* from 1, in the order first seen; tells VMs with one pid apart */
	pid_t pid;
	bool has_ended; /* its source has handed over its last rows; nothing else ever changes */
	const char *labels[NR_VM_LABELS]; /* printable, and empty if unknown */
	const char *cgroups; /* of any thread in any hierarchy, each ended by a newline */
	char name[];	     /* printable */
};

/* These return NULL if memory is out. */
struct vm *vm_new(uint32_t id, pid_t pid, const char *name);
struct vm *vm_new_labelled(uint32_t id, pid_t pid, const struct vm_names *names);

/* These take NULL. */
struct vm *vm_get(struct vm *vm);
void vm_put(struct vm *vm);

/* The processes that hold KVM VMs. */

struct vm_process {
	pid_t pid;
	uint32_t nr_vms;
	uint32_t nr_vcpus;
	struct vm_names names;
};

struct vm_list {
	struct vm_process *processes; /* by pid; the owner frees it */
	size_t nr_processes;
	size_t nr_unreadable; /* processes that we may not look into */
};
