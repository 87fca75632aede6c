/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* KVM's own counts of exits. */
#pragma once

#include <stdint.h>

enum { UNKNOWN_COUNT = -1 };

/*
 * Creates a VM. Before Linux 5.14, KVM has no count for a vCPU, only the VM's sum in debugfs.
 * There, @folder gets a descriptor of the VM's folder, for the caller to close. It gets -1 on later
 * kernels, and if the folder is out of reach.
 */
int counted_vm_create(int kvm, int *folder);

/* Either may return UNKNOWN_COUNT. */
int64_t vcpu_exits_read(int kvm, int vcpu);
int64_t vm_exits_read(int folder);
