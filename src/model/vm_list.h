/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The processes that hold KVM VMs. */
#pragma once

#include <stddef.h>

#include "src/model/vm.h"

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
