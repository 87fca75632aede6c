/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rules that pair each exit with its vCPU's next entry. The BPF programs follow them, and so
 * does the reader of perf's files.
 */
#pragma once

#include "bpf/pause.h"

/* Whoever includes this defines these. */
static __always_inline void slot_book(const struct slot *slot, __u64 ns);
static __always_inline void slot_drop(const struct slot *slot, __u32 kind, enum drop_cause cause);
static __always_inline bool is_stopping(void);

/* The caller has put the reason in the slot's key. */
static __always_inline void exit_begin(struct slot *slot)
{
	if (unlikely(!slot_is_in_guest(slot)) && !is_stopping())
		slot_drop(slot, EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	slot->exit_ns = slot_now_ns(slot);
}

static __always_inline void exit_refine(struct slot *slot, __u32 detail)
{
	if (detail != NO_DETAIL)
		slot->key.reason = detail;
}

static __always_inline void exit_end(struct slot *slot)
{
	__u64 now_ns;
	__u64 ns;

	if (unlikely(slot_is_in_guest(slot))) {
		slot_drop(slot, EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		return;
	}
	now_ns = slot_now_ns(slot);
	pause_end(slot, now_ns);
	ns = elapsed_ns(slot->exit_ns, now_ns);
	slot->exit_ns = IN_GUEST;
	slot_book(slot, ns);
}
