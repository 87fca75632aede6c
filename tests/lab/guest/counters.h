/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* KVM's own counts. */
#pragma once

#include <stdint.h>

enum { UNKNOWN_COUNT = -1 };

/* Any of them may be UNKNOWN_COUNT. */
struct counts {
	int64_t exits;
	int64_t halt_poll_ns;
	int64_t halt_wait_ns;
};

/* A sum is unknown only while all its parts are. */
void count_add(int64_t *count, int64_t part);

/*
 * Creates a VM. Before Linux 5.14, KVM has no count for a vCPU, only the VM's sum in debugfs.
 * There, @folder gets a descriptor of the VM's folder, for the caller to close. It gets -1 on later
 * kernels, and if the folder is out of reach.
 */
int counted_vm_create(int kvm, int *folder);

struct counts vcpu_counts_read(int kvm, int vcpu);
struct counts vm_counts_read(int folder);

/* Prints a comma, and a JSON member with the statistics of a vCPU or a VM. Sums each histogram. */
void statistics_print(const char *name, int vcpu_or_vm);
