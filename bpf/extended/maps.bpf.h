/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The maps and global variables that the extended programs add to the core's. The collector sets
 * their sizes, and does not create those that the options leave unused.
 */
#pragma once

#include "bpf/shared/budget.h"
#include "bpf/shared/extended_layout.h"
#include "bpf/shared/pending_event.h"
#include "bpf/slots.bpf.h"

const volatile struct extended_config extended SEC(".rodata");

static __always_inline bool event_is_on(__u32 kind)
{
	return extended.events >> kind & 1;
}

static __always_inline bool any_event_with(enum event_trait trait)
{
	return extended.events & events_with(trait);
}

#define PER_SLOT_MAP(name, value_type)            \
	struct {                                  \
		__uint(type, BPF_MAP_TYPE_ARRAY); \
		__type(key, __u32);               \
		__type(value, value_type);        \
	} name SEC(".maps")

#define lookup_by_slot(map, slot) bpf_map_lookup_elem(map, &(__u32){ slot_index(slot) })

/* Each slot has nr_keyed_events of these in a row. */
PER_SLOT_MAP(pending_events, struct pending_event);

/* Interrupt handlers write this, at any point in our other programs, so it is not in the slot. */
struct irq_state {
	__u64 irq;	  /* the key of the first interrupt since the last entry */
	__u32 irq_serial; /* irq is valid only if this is the slot's serial */
	__u32 intr_info;  /* VMX's exit interruption information */
};

PER_SLOT_MAP(irq_states, struct irq_state);

/* The collector maps this, for the time budget. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct breakdown_state);
} breakdown_states SEC(".maps");

/* The parts of the pending exit, as far as they have been added up. */
static __always_inline struct breakdown breakdown_so_far(const struct slot *slot)
{
	const struct breakdown_state *state = extended.has_breakdown && slot->has_breakdown ?
						      lookup_by_slot(&breakdown_states, slot) :
						      NULL;

	return state ? state->parts : (struct breakdown){};
}

/* For "preempt": a vCPU's wait for a CPU. */
struct cpu_wait {
	union task_key_words holder; /* who has the CPU */
	__u64 since_ns;		     /* from when; 0 if the vCPU is not waiting */
	__u64 rq;		     /* the address of the run queue in whose list the vCPU is */
};

PER_SLOT_MAP(cpu_waits, struct cpu_wait);

enum { MAX_WAITERS = 31 };

/* The slots of the vCPUs that wait for a CPU. The lock of its run queue protects the list. */
struct cpu_waiters {
	__u32 nr_slots;
	__u32 slots[MAX_WAITERS + 1];
};

/* By the CPU's number. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct cpu_waiters);
} cpu_waiters SEC(".maps");

/* For "trace" and "profile". */
struct trace_state {
	struct exit_info exit_info;
	/* Each vCPU has a rate limit of its own, so that a flood from one hides no other's exits. */
	__u64 second_began_ns;
	__u32 nr_this_second;
	__u32 serial;	      /* of the vCPU that those two are about */
	__u32 unsampled_ns;   /* lost guest time that does not yet make a whole sample */
	__u32 sampled_serial; /* the slot's serial, if the timer has fired since the last entry */
	bool is_first_seen_in_exit; /* the vCPU was registered at the pending exit */
};

PER_SLOT_MAP(trace_states, struct trace_state);

/* For "trace --stacks": the sleeps of the pending exit. */
struct sleep_stacks {
	__u64 longest_ns;
	struct stack longest;
	struct stack latest;
};

PER_SLOT_MAP(sleep_stacks, struct sleep_stacks);

/* The vCPUs and keys that the filters of "trace" rule out, so that they do not use up its limit. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, struct row_id);
	__type(value, __u8);
} muted SEC(".maps");

/* What was over that limit. It is counted by row, as the collector may yet mute the row. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct row_id);
	__type(value, __u64);
} left_out SEC(".maps");

/* Carries struct slow_record and struct event_record. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

/* The rest is for keyed_rows.bpf.h. */
struct index_queue free_keyed_rows SEC(".maps");

struct row_quota_map {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct row_quota_key);
	__type(value, struct row_quota);
};

struct row_quota_map rows_taken SEC(".maps");
struct row_quota_map rows_returned SEC(".maps");

__s64 nr_shared_rows_taken SEC(".data") = 0;
