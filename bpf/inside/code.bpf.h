/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The events "code" and "cycles": where the guest was when it exited. */
#pragma once

#include "bpf/deep/spans.bpf.h"
#include "bpf/inside/layout.h"

/* The sampling timer cannot see the guest's address, but the exit that it causes can. */
static __always_inline void code_note_tick(const struct slot *slot)
{
	struct scene *scene = lookup_by_slot(&scenes, slot);

	if (scene)
		scene->ticked_serial = slot->serial;
}

/* They are few, and have too many addresses for the rows. */
static __always_inline void tick_send(const struct slot *slot, __u64 ip, __u64 now_ns)
{
	struct note *note = bpf_ringbuf_reserve(&slow_ring, __builtin_offsetof(struct note, pid),
						0);

	if (!note) {
		drop(EVENT_CYCLES, DROP_ROWS_FULL);
		return;
	}
	note->row = (struct row_id){ ip, slot->reason, slot->serial, EVENT_CYCLES };
	note->ns = now_ns;
	bpf_ringbuf_submit(note, BPF_RB_NO_WAKEUP);
}

/* At the entry. No guest code causes an interrupt, and their addresses would fill the rows. */
static __noinline void code_mark(struct slot *slot, bool is_interrupt, __u64 now_ns)
{
	struct scene *scene = lookup_by_slot(&scenes, slot);
	struct mark mark = { .kind = EVENT_CODE, .role = MARK_CAUSE, .detail = slot->reason };
	bool was_ticked;

	if (!scene)
		return;
	was_ticked = scene->ticked_serial == slot->serial;
	scene->ticked_serial = 0;
	if (slot_is_in_guest(slot) || !scene->site.is_known) {
		drop(EVENT_CODE, slot_is_in_guest(slot) ? DROP_EXIT_UNSEEN : DROP_MISSED);
		return;
	}
	/* "trace" has yet to use it, and forgets it then. */
	scene->site.is_known = config.is_tracing;
	if (event_is_on(EVENT_CYCLES) && was_ticked && is_interrupt)
		tick_send(slot, scene->site.ip, now_ns);
	mark.key = is_interrupt ? 0 : scene->site.ip;
	if (event_is_on(EVENT_CODE))
		span_mark(slot, &mark, now_ns);
}
