/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a VM is among the cgroups. */
#pragma once

#include "src/model/vm.h"

/* Fills in the cgroups, VM_CGROUP and VM_POD_UID from a process's @folder in /proc. */
void vm_cgroups_read(struct vm_names *names, const char *folder);
