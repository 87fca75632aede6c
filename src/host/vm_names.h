/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Works out a VM's name and labels from world-readable files. See docs/reference/names.md. */
#pragma once

#include "src/host/cmdline.h"
#include "src/host/process.h"
#include "src/model/vm.h"

/* @folder is the /proc folder of @process. */
void vm_names_read(struct vm_names *names, const char *folder, const struct process *process);

/* A new VM, named from /proc, or by the comm if its process is gone. NULL if out of memory. */
struct vm *vm_identify(uint32_t id, const struct vcpu_identity *first_vcpu);

/* Fills in the cgroups, VM_CGROUP and VM_POD_UID from a process's @folder in /proc. */
void vm_cgroups_read(struct vm_names *names, const char *folder);

/*
 * Fills in the remaining labels, and the name if the command line has one. Call vm_cgroups_read()
 * first.
 */
void vm_manager_recognize(struct vm_names *names, const struct cmdline *cmdline);

/* The path of the VMM's control socket. Empty for Firecracker's default, which many VMs share. */
struct cmdline_item vm_manager_socket(const struct cmdline *cmdline);

struct identifier {
	char text[64 + 1]; /* empty if there is none */
};

/* @text in lower case, if all of it is a UUID. */
struct identifier uuid_parse(const char *text);

/* The UID of the innermost Kubernetes pod in a cgroup's path. */
struct identifier pod_uid_find(const char *path);

/* The first run of exactly 64 hexadecimal digits, as containerd and CRI-O make a sandbox's id. */
struct identifier sandbox_id_find(const char *text);

/* The part of a systemd unit's name up to @end, with each "\xNN" turned back into its byte. */
struct cmdline_item unit_name_unescape(const char *start, const char *end);
