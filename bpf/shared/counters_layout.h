/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What bpf/counters.bpf.c shares with user space. */
#pragma once

#include "bpf/shared/layout.h"

/* The size of struct kvm_vcpu_stat or struct kvm_vm_stat, in words. s390x has about 210. */
enum { MAX_STAT_WORDS = 512 };

/* What a VM has beside its statistics. */
struct vm_state {
	__u64 apicv_inhibit_reasons; /* a bit for each of enum kvm_apicv_inhibit */
	__u32 nr_dirty_logging_memslots;
	__u32 uses_master_clock;
};

/* The result of kvmstat_read_counters. */
struct stat_copy {
	__u64 words[MAX_STAT_WORDS];
	struct vm_state vm_state;
};

enum { MAX_TRACEPOINTS = 128, MAX_TRACED_THREADS = 8192 };

/* The idle tasks share the number 0, and a task's address is reused, so it takes both. */
struct thread_key {
	__u64 task;
	__u64 thread;
};

/* How often each tracepoint has fired on one thread. */
struct thread_counts {
	struct process_id process;
	char comm[16]; /* the process's */
	__u64 is_measured;
	__u64 counts[MAX_TRACEPOINTS];
};

_Static_assert(sizeof(struct stat_copy) == 8 * MAX_STAT_WORDS + 16, "struct stat_copy has padding");
_Static_assert(sizeof(struct thread_counts) == 40 + 8 * MAX_TRACEPOINTS,
	       "struct thread_counts has padding");
