/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What KVM and the scheduler know of a vCPU, and the state that follows from that. */
#pragma once

#include "bpf/shared/compiler.h"

/* bpf/raw_vcpu_facts.bpf.h reads these. What a kernel lacks is 0. */
struct vcpu_facts {
	__u64 off_cpu_ns;      /* since its thread last ran, at least */
	__u32 thread;	       /* the host's number for the last that ran it; 0 if none is left */
	__u32 nr_async_faults; /* pages that KVM is fetching while the guest goes on */
	__u32 mp_state;	       /* a KVM_MP_STATE_ number */
	__u32 run_reason;      /* the KVM_EXIT_ number of the last return to the VMM */
	__u32 reason;	       /* of its last exit */
	bool has_reason;
	bool exists;
	bool is_loaded; /* its thread is in an ioctl on it */
	bool is_in_guest;
	bool is_blocked; /* KVM waits for an interrupt, or for another vCPU to start this one */
	bool is_thread_runnable;
	bool awaits_io; /* the VMM has yet to complete an access to a port or to MMIO */
	__u8 zeros[5];
};

_Static_assert(sizeof(struct vcpu_facts) == 40, "struct vcpu_facts has padding");

enum vcpu_state {
	VCPU_UNKNOWN,
	VCPU_RUNNING, /* in the guest, or in an exit that began just now */
	VCPU_RUNNABLE,
	VCPU_WOKEN, /* from a halt, and has yet to get a CPU */
	VCPU_ASLEEP,
	VCPU_HALTED,
	VCPU_PARKED, /* powered off, or waiting to be started, as after INIT */
	VCPU_AWAITS_PAGE,
	VCPU_IN_VMM,	/* which has something to emulate */
	VCPU_HELD,	/* by its VMM, which has nothing to emulate */
	VCPU_NO_THREAD, /* it has never run, or its thread has ended */
	VCPU_MAY_BE_GONE,
	VCPU_IS_GONE,
	NR_VCPU_STATES,
};
