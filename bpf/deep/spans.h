/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The rules that time the events with keys. Each has one span for each vCPU, which marks begin and
 * end. The BPF programs follow them, and so does the reader of perf's files.
 */
#pragma once

#include "bpf/deep/span.h"
#include "bpf/pairing.h"

/* Whoever includes this defines these. span_close() comes down to span_end(). */
static __always_inline bool event_is_on(__u32 kind);
static __always_inline bool times_whole_exits(const struct slot *slot);
static __always_inline struct span *span_of(struct slot *slot, __u64 kind); /* NULL if it is off */
static __always_inline struct parts stopwatch_parts(const struct slot *slot);
static __always_inline void span_book(const struct slot *slot, struct span *span, __u32 kind,
				      __u64 now_ns);
static __always_inline void span_close(struct slot *slot, __u32 kind, __u64 now_ns);

static __always_inline __u64 span_ns(const struct slot *slot, const struct span *span, __u64 now_ns)
{
	return span->begins_at_exit ? elapsed_ns(slot->exit_ns, now_ns) :
				      elapsed_ns(span->begin_ns, unpaused_ns(slot, now_ns));
}

/* Ends a span if it is open. @now_ns is 0 if its end went unseen. */
static __always_inline void span_end(struct slot *slot, __u32 kind, __u64 now_ns)
{
	struct span *span = span_of(slot, kind);

	if (!span || !span->is_open)
		return;
	span->is_open = false;
	if (!now_ns)
		slot_drop(slot, kind, DROP_ENTRY_UNSEEN);
	else if (span->begins_at_exit && slot_is_in_guest(slot))
		slot_drop(slot, kind, DROP_EXIT_UNSEEN);
	else
		span_book(slot, span, kind, now_ns);
}

static __always_inline void span_open_at_exit(struct span *span, const struct mark *mark)
{
	span->key = mark->key;
	span->detail = mark->detail;
	span->parts_before = (struct parts){};
	span->is_open = true;
	span->begins_at_exit = true;
}

static __always_inline void span_open(struct span *span, const struct slot *slot,
				      const struct mark *mark, __u64 now_ns)
{
	span->key = mark->key;
	span->detail = mark->detail;
	span->begin_ns = unpaused_ns(slot, now_ns);
	span->parts_before = stopwatch_parts(slot);
	span->is_open = true;
	span->begins_at_exit = false;
}

/* Returns whether this is the event's first mark in this exit. */
static __always_inline bool span_touch(struct span *span, struct slot *slot, __u32 kind)
{
	if (slot->marked >> kind & 1)
		return false;
	slot->marked |= 1 << kind;
	span->is_open = false;
	if (span->serial != slot->serial)
		span->nr_own_rows = 0;
	span->serial = slot->serial;
	return true;
}

static __always_inline enum mark_role mark_role_of(const struct slot *slot, __u32 kind,
						   const struct mark *mark)
{
	if (mark->role == MARK_SOLE_CAUSE)
		return slot->marked >> kind & 1 ? MARK_NONE : MARK_CAUSE;
	if (!times_whole_exits(slot) || mark->role == MARK_NONE)
		return mark->role;
	return mark->role == MARK_END ? MARK_NONE : MARK_CAUSE;
}

/*
 * The kind comes in a register. The verifier of Linux 6.1 loses track of a constant that is read
 * from the caller's stack, takes one kind's path for another's, and removes what only the other
 * needs.
 */
static __noinline void span_mark_as(struct slot *slot, __u32 kind, const struct mark *mark,
				    __u64 now_ns)
{
	const enum mark_role role = mark_role_of(slot, kind, mark);
	struct span *span = span_of(slot, kind);

	if (!span || role == MARK_NONE || is_stopping())
		return;
	if (span_touch(span, slot, kind) && (role == MARK_CAUSE || role == MARK_ANSWER)) {
		span_open_at_exit(span, mark);
		if (role == MARK_CAUSE)
			return;
	}
	if (role != MARK_BEGIN)
		span_close(slot, kind, now_ns);
	if (role == MARK_BEGIN || role == MARK_CAUSE)
		span_open(span, slot, mark, now_ns);
}

/* The caller has brought the stopwatch up to @now_ns. */
static __always_inline void span_mark(struct slot *slot, const struct mark *mark, __u64 now_ns)
{
	span_mark_as(slot, mark->kind, mark, now_ns);
}

static __noinline void spans_close(struct slot *slot, __u64 now_ns)
{
	for (__u32 kind = 0; kind < NR_EVENT_KINDS && slot->marked >> kind; kind++)
		if (event_is_on(kind) && slot->marked >> kind & 1)
			span_close(slot, kind, now_ns);
	slot->marked = 0;
}
