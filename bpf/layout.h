/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the BPF programs and the collector agree on. */
#pragma once

#include "arch/keys.h"
#include "bpf/row_counters.h"

enum {
	MAX_VCPUS = 16384,
	MAX_IDLE_REASONS = 4,
};

/*
 * The key of the rows: pid, vCPU, and in the id the reason. The id also has the vCPU's serial, a
 * number that it gets when first seen. That tells apart the VMs of one process, and leaves nothing
 * for a reused pid to inherit.
 */
struct row_key {
	__u32 pid;
	__u32 vcpu_id;
	struct row_id id;
};

/* The other events' rows are a pool apart, so that the keys a guest makes up crowd out no exit. */
enum row_pool { POOL_EXITS, POOL_KEYED, NR_ROW_POOLS };

/* A process as /proc shows it to the user. A reused pid has a later start. */
struct process_id {
	__u64 start_ticks; /* from the classic path, only a time at which it was alive */
	__u32 pid;	   /* 0 if the process is outside the user's pid namespace */
	__u32 zero;
};

/* Written once, by BPF. The collector deletes it to give up the vCPU's slot. */
struct vcpu_identity {
	__u64 address; /* 0 on the classic path */
	__u64 first_seen_ns;
	__u64 vm_key;  /* no other VM has it at the same time */
	__u64 vm_life; /* tells a reused key apart */
	struct process_id process;
	__u32 vcpu_id;
	__u32 is_measured;
	char comm[16];
};

/* Whose vCPUs are measured. "Listed" processes are those in the "listed" map. */
enum scope {
	SCOPE_ALL_BUT_LISTED,
	SCOPE_LISTED,
	SCOPE_DESCENDANTS,
};

/* Where a field is in a trace record. One with no size reads as 0. */
struct field_place {
	__u16 offset;
	__u16 size;
};

/* Set before loading, so that the verifier removes what it rules out. */
struct config {
	__u64 boottime_offset_ns; /* of the collector's time namespace */
	__u32 tick_ns;		  /* the unit of start_ticks */
	__u32 pid_namespace;	  /* the inode number of the collector's */
	__u32 collector_pid;
	__u32 scope;		    /* enum scope */
	__u32 reader;		    /* as in struct event */
	__u32 pid_namespace_device; /* 0 for the host's own namespace */

	/* For the deep programs. */
	__u64 slow_ns; /* "trace" wants what takes at least this long */
	__u32 slow_per_second;
	__u32 nr_shared_rows;
	__u32 kinds; /* a bit for each event that is on */
	__u32 reason_mask;
	__u32 idle_reasons[MAX_IDLE_REASONS];
	__u8 nr_idle_reasons;
	__u8 is_deep;
	__u8 times_whole_exits;
	__u8 has_breakdown;
	__u8 is_counting;
	__u8 is_tracing;
	__u8 has_stacks;
	__u8 nr_lanes; /* one for each event that is on, but for "vmexit" */
	__u8 lanes[NR_EVENT_KINDS];
	__u8 zeros[4];

	/* For classic tracepoints. */
	struct field_place places[NR_HOOKS][NR_RECORD_FIELDS];
};

/* What the programs and the collector tell each other while they run. */
struct control {
	__u32 has_started; /* all the programs are attached */
	__u32 is_stopping; /* the entry program is about to go, so exits will not end */
	__u32 has_seen_vcpu;
	__u32 zero;
	__s64 nr_free_rows[NR_ROW_POOLS];
	__s64 nr_taken_rows; /* of the shared ones */
	struct bucket_table bucket_table;
};

/* Why an exit is in no row. */
enum drop_cause {
	DROP_ROWS_FULL,
	DROP_VCPUS_FULL,
	DROP_EXIT_UNSEEN,
	DROP_ENTRY_UNSEEN,
	DROP_MISSED, /* the kernel skipped our program, and counted that */
	NR_DROP_CAUSES,
};

/* The "losses" map has each event's causes in turn, and then this. */
enum { LEFT_OUT_OF_TRACE = NR_EVENT_KINDS * NR_DROP_CAUSES };

static __always_inline __u32 loss_place(__u32 kind, enum drop_cause cause)
{
	return kind * NR_DROP_CAUSES + cause;
}

_Static_assert(sizeof(struct row_key) == 32, "struct row_key has padding");
_Static_assert(sizeof(struct process_id) == 16, "struct process_id has padding");
_Static_assert(sizeof(struct vcpu_identity) == 72, "struct vcpu_identity has padding");
_Static_assert(sizeof(struct config) == 100 + 12 * NR_HOOKS, "struct config has padding");
_Static_assert(sizeof(struct control) == 40 + 8192, "struct control has padding");
