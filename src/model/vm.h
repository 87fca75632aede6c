/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A VM's identity in reports. It is reference-counted, and each of its rows holds a reference. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define ALL_VCPUS UINT32_MAX
/* The vCPU id of an event that a VM's process causes outside any vCPU. */
#define NO_VCPU (UINT32_MAX - 1)

enum {
	VM_NAME_SIZE = 256,
	VM_LABEL_SIZE = 512,
	VM_CGROUPS_SIZE = 4 * VM_LABEL_SIZE,
};

/* A VM's identifiers other than its name. Scripts that read the output rely on this order. */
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

/* The strings of a struct vm in fixed buffers, to be filled in for vm_new_labelled(). */
struct vm_names {
	char name[VM_NAME_SIZE];
	char labels[NR_VM_LABELS][VM_LABEL_SIZE];
	char cgroups[VM_CGROUPS_SIZE];
	const char *host; /* may be NULL */
};

struct vm {
	uint32_t references;
	uint32_t id; /* from 1, in the order first seen; distinguishes VMs with the same pid */
	uint32_t lasting_id; /* the same in every run that sees this VM; in a file, just the id */
	pid_t pid;
	/* Only these three and "references" ever change. */
	uint32_t nr_vcpus;		  /* that are known; 0 in a file */
	bool is_ending;			  /* its rows are being read for the last time */
	bool has_ended;			  /* no more rows will come */
	const char *labels[NR_VM_LABELS]; /* printable, and empty if unknown */
	const char *cgroups; /* of any thread in any hierarchy, each ended by a newline */
	const char *host;    /* empty, unless files from several hosts are being read */
	char name[];	     /* printable */
};

/* These return NULL if memory is out. */
struct vm *vm_new(uint32_t id, pid_t pid, const char *name);
struct vm *vm_new_labelled(uint32_t id, pid_t pid, const struct vm_names *names);

/* These take and drop a reference. Both accept NULL. */
struct vm *vm_get(struct vm *vm);
void vm_put(struct vm *vm);

/* A process that has KVM VMs open, as "list" shows it. */
struct vm_process {
	pid_t pid;
	uint32_t nr_vms;
	uint32_t nr_vcpus;
	struct vm_names names;
};

struct vm_list {
	struct vm_process *processes; /* sorted by pid; the list's owner frees the array */
	size_t nr_processes;
	size_t nr_unreadable; /* processes that we have no permission to inspect */
};
