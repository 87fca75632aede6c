/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the deep programs and the collector agree on, beside bpf/layout.h. */
#pragma once

#include "bpf/layout.h"

/* The two kinds of key that "trace" mutes. No vCPU has the serial 0. */
static __always_inline struct row_id whole_vcpu_of(const struct row_id *row)
{
	return (struct row_id){ .serial = row->serial, .kind = NR_EVENT_KINDS };
}

static __always_inline struct row_id any_vcpu_with(const struct row_id *row)
{
	return (struct row_id){ .key = row->key, .detail = row->detail, .kind = row->kind };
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
	struct row_id row;
	__u64 end_ns;
	__u64 ns;
	struct parts parts;
	struct site site;
	__u32 reason;
	__u32 zero;
	struct stack stack;
};

_Static_assert(sizeof(struct slow_record) == 112 + 8 * MAX_FRAMES,
	       "struct slow_record has padding");
