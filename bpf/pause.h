/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A VMM pauses a vCPU by interrupting KVM_RUN and not calling it again. That time is cut out of
 * the pending exit. An interruption that is soon over is part of the exit, like any other delay.
 */
#pragma once

#include "bpf/slot.h"

/* Whoever includes this defines it. */
static __always_inline __u64 slot_now_ns(const struct slot *slot);

static __always_inline void pause_begin(struct slot *slot, __u64 now_ns)
{
	slot->stopped_ns = now_ns;
	slot->has_resumed = false;
}

static __always_inline void pause_end(struct slot *slot, __u64 now_ns)
{
	const __s64 ns = (__s64)(now_ns - slot->stopped_ns);

	if (likely(!slot_is_stopped(slot)))
		return;
	slot->has_resumed = true;
	slot->stopped_ns = now_ns;
	if (ns >= MIN_PAUSE_NS) {
		slot->exit_ns += ns;
		slot->paused_ns += ns;
	}
}

/* HOOK_RETURN also fires around some calls that are not KVM_RUN, and the pause outlasts those. */
static __always_inline void pause_note_call(struct slot *slot, bool is_beginning)
{
	if (likely(!slot_was_stopped(slot)))
		return;
	if (is_beginning)
		pause_end(slot, slot_now_ns(slot));
	else if (slot->has_resumed)
		pause_begin(slot, slot_now_ns(slot));
}

/* A clock that stands still while the vCPU is paused. */
static __always_inline __u64 unpaused_ns(const struct slot *slot, __u64 now_ns)
{
	return now_ns - slot->paused_ns;
}
