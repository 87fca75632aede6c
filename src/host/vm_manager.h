/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tells what runs a VM, from the traces that each manager leaves. */
#pragma once

#include "src/host/cmdline.h"

/*
 * Fills in the labels that are not a cgroup's, and the name if the VM was given one. @names must
 * have its cgroups.
 */
void vm_manager_recognize(struct vm_names *names, const struct cmdline *cmdline);

/* The path by which the VMM is controlled, unless it is one that many share. */
struct item vm_manager_socket(const struct cmdline *cmdline);
