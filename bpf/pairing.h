/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rules that pair each exit with its vCPU's next entry. The BPF programs follow them, and so
 * does the reader of perf's files.
 */
#pragma once

#include "bpf/pause.h"

/* Whoever includes this defines these. */
static __always_inline void slot_book(struct slot *slot, __u64 ns);
static __always_inline void slot_drop(const struct slot *slot, __u32 kind, enum drop_cause cause);
static __always_inline bool is_stopping(void);

/* The caller has put the reason in the slot. */
static __always_inline void exit_begin(struct slot *slot)
{
	if (unlikely(!slot_is_in_guest(slot)) && !is_stopping())
		slot_drop(slot, EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	slot->exit_ns = slot_now_ns(slot);
}

static __always_inline void exit_refine(struct slot *slot, __u32 detail)
{
	if (detail != NO_DETAIL)
		slot->reason = detail;
}

/* What stands for an exit's time if there is no exit to count. */
enum { NO_EXIT = -1 };

/* At an entry: returns how long the pending exit has taken, less any pause, or NO_EXIT. */
static __always_inline __s64 exit_time_ns(struct slot *slot, __u64 now_ns)
{
	if (unlikely(slot_is_in_guest(slot))) {
		slot_drop(slot, EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		return NO_EXIT;
	}
	pause_end(slot, now_ns);
	return (__s64)elapsed_ns(slot->exit_ns, now_ns);
}

static __always_inline void exit_end(struct slot *slot, __s64 ns)
{
	if (unlikely(ns == NO_EXIT))
		return;
	slot->exit_ns = IN_GUEST;
	slot_book(slot, (__u64)ns);
}
