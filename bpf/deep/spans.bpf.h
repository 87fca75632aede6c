/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Times the events that have keys. Each has one span for each vCPU, which marks begin and end. */
#pragma once

#include "bpf/deep/keyed_rows.bpf.h"
#include "bpf/deep/slow.bpf.h"
#include "bpf/deep/stopwatch.bpf.h"

/* It is valid while its event's bit is set in the slot's "marked". */
struct span {
	__u64 key;
	__u64 begin_ns; /* on the unpaused clock */
	struct parts parts_before;
	__u32 serial; /* whose nr_own_rows it has */
	__u16 nr_own_rows;
	bool is_open;
	bool begins_at_exit; /* whose tracepoint may yet be to come, as on AMD's fast path */
};

/* Only the events that are on have a lane. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct span);
} spans SEC(".maps");

static __always_inline bool event_is_on(__u32 kind)
{
	return config.kinds >> kind & 1;
}

static __always_inline struct span *span_of(const struct slot *slot, __u64 kind)
{
	__u32 place;

	opaque(kind);
	if (kind >= NR_EVENT_KINDS)
		return NULL;
	place = slot_index(slot) * config.nr_lanes + config.lanes[kind];
	return bpf_map_lookup_elem(&spans, &place);
}

static __always_inline void span_book(const struct slot *slot, struct span *span, __u32 kind,
				      __u64 now_ns)
{
	struct keyed_row_key row = { .key = span->key, .serial = slot->key.serial, .kind = kind };
	const __u64 ns = span->begins_at_exit ?
				 elapsed_ns(slot->exit_ns, now_ns) :
				 elapsed_ns(span->begin_ns, unpaused_ns(slot, now_ns));
	struct parts parts = stopwatch_parts(slot);

	if (config.has_breakdown) {
		for (int part = 0; part < NR_STORED_PARTS; part++)
			parts.ns[part] -= span->parts_before.ns[part];
		parts_fit(&parts, ns);
	}
	if (config.is_tracing)
		slow_send(slot, &row, now_ns, ns, &parts);
	else
		keyed_row_add(&row, &span->nr_own_rows, ns, &parts);
}

/*
 * Ends a span if it is open. @now_ns is 0 if its end went unseen. Not static, so that it is
 * verified once; and as older kernels do that even if nothing calls it, it asks for itself.
 */
__noinline bool span_close(__u64 index, __u32 kind, __u64 now_ns)
{
	const struct slot *slot = config.nr_lanes ? slot_at(index) : NULL;
	struct span *span = slot ? span_of(slot, kind) : NULL;

	if (!span || !span->is_open)
		return false;
	span->is_open = false;
	if (!now_ns)
		drop(kind, DROP_ENTRY_UNSEEN);
	else if (span->begins_at_exit && slot_is_in_guest(slot))
		drop(kind, DROP_EXIT_UNSEEN);
	else
		span_book(slot, span, kind, now_ns);
	return true;
}

static __always_inline void span_open_at_exit(struct span *span, __u64 key)
{
	span->key = key;
	span->parts_before = (struct parts){};
	span->is_open = true;
	span->begins_at_exit = true;
}

static __always_inline void span_open(struct span *span, const struct slot *slot, __u64 key,
				      __u64 now_ns)
{
	span->key = key;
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
	if (span->serial != slot->key.serial)
		span->nr_own_rows = 0;
	span->serial = slot->key.serial;
	return true;
}

static __always_inline enum mark_role mark_role_of(const struct slot *slot, const struct mark *mark)
{
	if (mark->role == MARK_SOLE_CAUSE)
		return slot->marked >> mark->kind & 1 ? MARK_NONE : MARK_CAUSE;
	if (!config.times_whole_exits || mark->role == MARK_NONE)
		return mark->role;
	return mark->role == MARK_END ? MARK_NONE : MARK_CAUSE;
}

/* The caller has brought the stopwatch up to @now_ns. */
static __noinline void span_mark(struct slot *slot, const struct mark *mark, __u64 now_ns)
{
	const enum mark_role role = mark_role_of(slot, mark);
	struct span *span = event_is_on(mark->kind) ? span_of(slot, mark->kind) : NULL;

	if (!span || role == MARK_NONE || control.is_stopping)
		return;
	if (span_touch(span, slot, mark->kind) && (role == MARK_CAUSE || role == MARK_ANSWER)) {
		span_open_at_exit(span, mark->key);
		if (role == MARK_CAUSE)
			return;
	}
	if (role != MARK_BEGIN)
		span_close(slot_index(slot), mark->kind, now_ns);
	if (role == MARK_BEGIN || role == MARK_CAUSE)
		span_open(span, slot, mark->key, now_ns);
}

static __noinline void spans_close(struct slot *slot, __u64 now_ns)
{
	for (__u32 kind = 0; kind < NR_EVENT_KINDS; kind++)
		if (event_is_on(kind) && slot->marked >> kind & 1)
			span_close(slot_index(slot), kind, now_ns);
	slot->marked = 0;
}
