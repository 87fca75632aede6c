/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What /proc says of a VMM's vCPU threads, and of who serves its memory. */
#pragma once

#include "src/model/vm_facts.h"

struct threads {
	pid_t *ids; /* the caller frees them, even after a failure */
	size_t nr_ids;
};

/* Finds the threads of @pid that a timer tick has ever found in a guest. */
int vcpu_threads_find(struct threads *threads, pid_t pid);

/* Samples where the vCPU threads of these VMs sleep, all in the same 100 ms, and sets those facts. */
int sleeps_sample(struct vm_facts *const *facts, size_t nr_facts);

/* Sets FACT_PAGER and FACT_PAGER_PID if the VM has a userfaultfd. */
void pager_find(struct vm_facts *facts);
