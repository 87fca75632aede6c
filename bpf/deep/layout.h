/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the deep programs and the collector agree on, beside bpf/layout.h. */
#pragma once

#include "bpf/layout.h"

/* The key of the rows of every event but "vmexit". */
struct keyed_row_key {
	__u64 key;
	__u64 detail; /* 0 but for the decoded events */
	__u32 serial;
	__u32 kind; /* enum event_kind */
};

/* The two kinds of key that "trace" mutes. No vCPU has the serial 0. */
static __always_inline struct keyed_row_key whole_vcpu_of(const struct keyed_row_key *row)
{
	return (struct keyed_row_key){ .serial = row->serial, .kind = NR_EVENT_KINDS };
}

static __always_inline struct keyed_row_key any_vcpu_with(const struct keyed_row_key *row)
{
	return (struct keyed_row_key){ .key = row->key, .detail = row->detail, .kind = row->kind };
}

/* A vCPU is sure of this many rows for each event. The last is the one for KEY_OTHER. */
enum { NR_OWN_ROWS = 16 };

struct share_key {
	__u64 vm_key;
	__u64 vm_life;
};

/* The rows that a VM has beyond its vCPUs' own. The collector hands them back at its end. */
struct share {
	__u32 nr_rows[NR_EVENT_KINDS];
};

enum { MAX_FRAMES = 32 };

/* Return addresses in the host kernel, the innermost first. A zero is no frame. */
struct stack {
	__u64 frames[MAX_FRAMES];
};

/* Where the guest was when it exited. */
struct site {
	__u64 ip;
	__u64 qualification;
	__u32 cpu;
	__u32 is_known; /* the kernel can skip the program that finds it */
};

/* What "trace" gets. Without --stacks it ends before the stack. */
struct slow_record {
	struct keyed_row_key row; /* for "vmexit" the key is the reason */
	__u64 end_ns;
	__u64 ns;
	struct parts parts;
	struct site site;
	__u32 reason;
	__u32 zero;
	struct stack stack;
};

_Static_assert(sizeof(struct keyed_row_key) == 24, "struct keyed_row_key has padding");
_Static_assert(sizeof(struct slow_record) == 112 + 8 * MAX_FRAMES,
	       "struct slow_record has padding");
