/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys, values and global variables that the core BPF programs and the collector share. */
#pragma once

#include "bpf/shared/events.h"
#include "bpf/shared/row_counters.h"
#include "bpf/shared/vcpu_state.h"

enum { MAX_VCPUS = 16384 };

/*
 * The key of the map "rows": pid, vCPU, and in the id the reason. The id also has the vCPU's
 * serial, a number that it gets when first seen. That tells apart the VMs of one process, and
 * leaves nothing for a reused pid to inherit.
 */
struct row_key {
	__u32 pid;
	__u32 vcpu_id;
	struct row_id id;
};

/* Events with keys have their own pool of rows, so that made-up keys cannot crowd out exits. */
enum row_pool { POOL_EXITS, POOL_KEYED, NR_ROW_POOLS };

/* A process as /proc shows it to the user. A reused pid has a later start time. */
struct process_id {
	__u64 start_ticks; /* in the classic attach mode, only a time at which it was alive */
	__u32 pid;	   /* 0 if the process is outside the user's pid namespace */
	__u32 zero;
};

/* The value of the map "vcpus". The collector deletes it to free the slot. */
struct vcpu_identity {
	__u64 address; /* of struct kvm_vcpu; 0 in the classic attach mode */
	__u64 first_seen_ns;
	__u64 vm_key;	     /* no two VMs have the same one at the same time */
	__u64 vm_generation; /* tells apart the VMs that had the same vm_key in turn */
	struct process_id process;
	__u32 vcpu_id;
	__u16 is_measured;
	__u16 is_unselected; /* the collector has found that a filter rules it out */
	char comm[16];
};

/* Whose vCPUs are measured. "Listed" processes are those in the map "listed". */
enum scope {
	SCOPE_ALL_BUT_LISTED,
	SCOPE_LISTED,
	SCOPE_DESCENDANTS, /* of the collector, for "-- COMMAND" */
};

/* Where a field is in a trace record. A field of size 0 reads as 0. */
struct field_place {
	__u16 offset;
	__u16 size;
};

/* Read-only data that is set before loading, so that the verifier removes the unused branches. */
struct config {
	__u64 boottime_offset_ns; /* of the collector's time namespace */
	__u64 children_from_ns;	  /* unless 0, a listed process's later children count as listed */
	__u32 tick_ns;		  /* the unit of start_ticks */
	__u32 pid_namespace;	  /* the inode number of the collector's */
	__u32 collector_pid;
	__u32 scope;		    /* enum scope */
	__u32 backend_id;	    /* as in struct event */
	__u32 pid_namespace_device; /* 0 for the host's own namespace */
	__u32 only_refined_reason;  /* as in struct event */
	__u32 zero;
	struct field_place places[MAX_HOOKS][NR_RECORD_FIELDS];
	__u8 has_older_arguments[MAX_HOOKS];
};

/* What the programs and the collector tell each other while they run. */
struct control {
	__u32 has_started; /* all the programs are attached */
	__u32 is_stopping; /* the entry program is about to be detached, so exits will not end */
	__u32 has_seen_vcpu;
	__u32 zero;
	__u64 started_ns;
	__s64 nr_free_rows[NR_ROW_POOLS];
	struct bucket_table bucket_table;
	struct vcpu_facts probed; /* the result of kvmstat_probe_vcpu */
};

/* Why an exit or an event is in no row. Reports show the sum as "Lost events". */
enum drop_cause {
	DROP_ROWS_FULL,
	DROP_VCPUS_FULL,
	DROP_EXIT_UNSEEN,  /* an entry came with no exit before it */
	DROP_ENTRY_UNSEEN, /* an exit came while the one before was still pending */
	DROP_MISSED,	   /* the kernel skipped our program, and counted that */
	DROP_RING_FULL,
	NR_DROP_CAUSES,
	NOT_DROPPED = NR_DROP_CAUSES,
};

/* The map "drops" has a count for each event and cause, and then two for the extended programs. */
enum { NR_DROP_COUNTS = NR_EVENT_KINDS * NR_DROP_CAUSES + 2 };

static __always_inline __u32 drop_index(__u32 kind, enum drop_cause cause)
{
	return kind * NR_DROP_CAUSES + cause;
}

_Static_assert(sizeof(struct row_key) == 32, "struct row_key has padding");
_Static_assert(sizeof(struct process_id) == 16, "struct process_id has padding");
_Static_assert(sizeof(struct vcpu_identity) == 72, "struct vcpu_identity has padding");
_Static_assert(sizeof(struct config) == 48 + 13 * MAX_HOOKS, "struct config has padding");
_Static_assert(sizeof(struct control) == 80 + 8192, "struct control has padding");
