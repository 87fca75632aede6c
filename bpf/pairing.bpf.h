/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Follows the rules of pairing.h in the kernel, and adds the time of each exit to a row.
 *
 * This is the hot path: it runs twice per exit, on x86 with interrupts off. The clock is read last
 * at the exit and first at the entry, so that little of our own work is in the time.
 */
#pragma once

#include "bpf/rows.bpf.h"
#include "bpf/slots.bpf.h"

#include "bpf/pairing.h"

/*
 * Most exits are short, and that rules out all that is rare: an entry with no exit pending, a
 * pause, a clock that stepped back, and a new vCPU that has found a dead one's slot.
 */
static __always_inline bool exit_is_short(const struct slot *slot, __u64 now_ns)
{
	return now_ns - slot->exit_ns < SHORT_NS;
}

static __always_inline __u64 slot_now_ns(const struct slot *slot)
{
	return bpf_ktime_get_ns();
}

static __always_inline void slot_book(struct slot *slot, __u64 ns)
{
	row_add(exit_row_of(slot), EVENT_VMEXIT, ns, NULL);
}

static __always_inline void slot_drop(const struct slot *slot, __u32 kind, enum drop_cause cause)
{
	drop(kind, cause);
}

static __always_inline bool is_stopping(void)
{
	return control.is_stopping;
}
