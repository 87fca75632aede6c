/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds VMs by the KVM descriptors that their processes hold, never by a program's name. */
#pragma once

#include "src/model/vm_list.h"

/* Returns 1 if the process holds a VM, 0 if not, or a negative errno in silence. */
int vm_scan_process(pid_t pid, struct vm_process *found);

int vm_scan_host(struct vm_list *list);
