/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the extended BPF programs share with user space, beside bpf/shared/layout.h. */
#pragma once

#include "bpf/shared/layout.h"

enum { MAX_SET_REASONS = 4, MAX_WANTED_RANGES = 16 };

/* The reasons that have some flag in their struct reason_name. */
struct reason_set {
	__u32 codes[MAX_SET_REASONS];
	__u32 nr_codes;
};

/* Codes of one event that --reason may select. For the event "code", they are exit reasons. */
struct code_range {
	__u64 first;
	__u64 last;
	__u64 kind;
};

/* Read-only data, as struct config is. */
struct extended_config {
	__u64 slow_ns;	       /* "trace" wants what takes at least this long */
	__u32 slow_per_second; /* and at most this many from each vCPU */
	__u32 nr_shared_rows;  /* these two are for bpf/extended/keyed_rows.bpf.h */
	__u32 nr_reserved_rows;
	__u32 filtered_events; /* the set of those that count only the codes in "wanted" */
	__u32 events;	       /* the set of those that are on */
	__u32 reason_mask;     /* the bits of a reason that the next two have */
	struct reason_set idle_reasons;
	struct reason_set fault_reasons;
	__u8 times_whole_exits;
	__u8 has_breakdown;
	__u8 is_counting;
	__u8 is_tracing;
	__u8 has_stacks;
	__u8 nr_keyed_events; /* those that are on, without "vmexit" */
	__u8 zeros[2];
	__u8 event_indexes[MAX_EVENT_KINDS]; /* by kind: numbers the keyed events from 0 */
	struct code_range wanted[MAX_WANTED_RANGES];
};

/* Each vCPU has this many rows of its own for each keyed event. The last is the row for KEY_OTHER. */
enum { NR_OWN_ROWS = 16 };

struct row_quota_key {
	__u64 vm_key;
	__u64 vm_generation;
};

/*
 * A count of a VM's shared rows. BPF counts those taken in the map "rows_taken", and the collector
 * those that it has freed again in "rows_returned", so that each count has one side that writes it.
 */
struct row_quota {
	__u32 nr_rows[NR_EVENT_KINDS];
};

/* A VM gets a shared row while it holds less than a quarter of those free, or for a hot key half. */
static __always_inline bool quota_allows(__s64 nr_held, __s64 nr_free, bool is_hot)
{
	return (is_hot ? 2 : 4) * nr_held < nr_free;
}

/*
 * The keys of the decoded events, as (key, detail):
 *
 *   code      the guest's instruction pointer, or 0 for an interrupt; and the exit's reason
 *   cycles    the same
 *   host      the host kernel's instruction pointer, or 0 for none; and 0 or HOST_IN_USER_SPACE
 *   emulate   both together are a struct instruction
 *   nested    the reason, and the hook
 *   mmu       the page's role, and the hook or MMU_GET_NEW
 *   preempt   both together are a struct task_key
 *   unmap     the same
 */
enum { MMU_GET_NEW = NR_HOOKS, HOST_IN_USER_SPACE = 1 };

/* What a task is to the VM that it holds up. */
enum task_relation {
	TASK_OF_HOST,
	TASK_OF_OTHER_VM,
	TASK_IS_SIBLING, /* a vCPU of the same VM */
	TASK_IS_OWN,	 /* any other thread of the VM's process */
	/* For these two, no task is to blame. */
	TASK_IS_IDLE,
	TASK_IS_QUOTA,
};

struct task_key {
	__u32 relation : 8;
	/* A sibling's vCPU id, or the number of a VM's own thread, or else the process's. */
	__u32 id : 24;
	char comm[12]; /* as much as fits, and not always with a NUL */
};

union task_key_words {
	struct task_key task;
	__u64 words[2];
};

enum { MAX_INSTRUCTION_SIZE = 15 };

enum x86_mode { X86_REAL, X86_VM16, X86_PROTECTED_16, X86_PROTECTED_32, X86_PROTECTED_64 };

struct instruction {
	__u8 size : 4;
	__u8 mode : 3; /* enum x86_mode */
	__u8 has_failed : 1;
	__u8 bytes[MAX_INSTRUCTION_SIZE];
};

/* How often each CPU is sampled. The rate is a prime, so as not to keep step with a guest's timer. */
#define SAMPLE_PERIOD_NS (1000000000 / 997)

/* The map "muted" has these two kinds of key. No vCPU has the serial 0. */
static __always_inline struct row_id whole_vcpu_of(const struct row_id *row)
{
	return (struct row_id){ .serial = row->serial, .kind = NR_EVENT_KINDS };
}

static __always_inline struct row_id any_vcpu_with(const struct row_id *row)
{
	return (struct row_id){ .key = row->key, .detail = row->detail, .kind = row->kind };
}

/* Further indexes in the map "drops". */
enum {
	/* What "trace" left out and could not count by row. */
	LEFT_OUT_OF_TRACE = NR_DROP_COUNTS - 1,
	/* The misses of HOOK_MMIO that lose no sample. */
	MISSED_MMIO_REQUESTS = NR_DROP_COUNTS - 2,
};

enum { MAX_FRAMES = 32 };

/* Return addresses in the host kernel, the innermost first. A zero is no frame. */
struct stack {
	__u64 frames[MAX_FRAMES];
};

/* Where the guest was when it exited. */
struct exit_info {
	__u64 ip;
	__u64 qualification;
	__u32 cpu;
	__u32 is_known; /* false if the kernel skipped the program that saves it */
};

/*
 * The ring buffer carries the two structs below. Both begin with a row and a time, and the row's
 * kind tells them apart: see SENDS_RECORDS.
 */

/* One slow exit, or a slow event within it. Without --stacks it ends before the stack. */
struct slow_record {
	struct row_id row;
	__u64 end_ns;
	__u64 ns;
	struct breakdown parts;
	struct exit_info exit_info;
	__u32 reason;
	__u32 throttled_us; /* for how long the VMM has throttled the exit */
	struct stack stack;
};

enum { RECORD_FIELDS_SIZE = 72 };

/* One firing of a tracepoint, or one sample of the timer, which ends before "pid". */
struct event_record {
	struct row_id row; /* the serial is 0 if it fired outside any vCPU, so no row counted it */
	__u64 ns;
	__u32 pid; /* only with the serial 0 */
	__u32 cpu;
	__u32 hook;
	__u32 zero;
	char comm[16];
	__u8 fields[RECORD_FIELDS_SIZE]; /* the start of the trace record */
};

_Static_assert(sizeof(struct extended_config) == 80 + MAX_EVENT_KINDS + 24 * MAX_WANTED_RANGES,
	       "struct extended_config has padding");
_Static_assert(sizeof(struct instruction) == 16, "struct instruction must fill a key and a detail");
_Static_assert(sizeof(struct task_key) == 16, "struct task_key must fill a key and a detail");
_Static_assert(sizeof(struct slow_record) == 112 + 8 * MAX_FRAMES,
	       "struct slow_record has padding");
_Static_assert(sizeof(struct event_record) == 64 + RECORD_FIELDS_SIZE,
	       "struct event_record has padding");
