/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Runs a vCPU, stands in for its devices, and measures both. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "tests/lab/guest/counters.h"
#include "tests/lab/guest/guest.h"
#include "tests/lab/guest/pager.h"

enum { NR_EXIT_REASONS = KVM_EXIT_PAPR_HCALL + 1 }; /* the highest that we handle */

struct vcpu {
	const struct plan *plan;
	long id;
	int fd;
	struct kvm_run *run;
	struct pager pager;
	pthread_t thread;
	_Atomic pid_t tid; /* of the thread that runs it now; 0 before there is one */
	long nr_pios;
	bool has_ended;

	uint64_t elapsed_ns, vmm_ns, paused_ns;
	int64_t run_delay_ns; /* or UNKNOWN_COUNT */
	uint64_t returns[NR_EXIT_REASONS];
	uint64_t nr_interrupted;
	struct counts counts;
};

void vcpu_start(struct vcpu *vcpu);
void vcpu_join(const struct vcpu *vcpu);
