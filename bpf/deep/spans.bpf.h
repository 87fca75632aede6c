/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where the spans are kept, and where those that end go. */
#pragma once

#include "bpf/deep/keyed_rows.bpf.h"
#include "bpf/deep/slow.bpf.h"
#include "bpf/deep/spans.h"
#include "bpf/deep/stopwatch.bpf.h"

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

static __always_inline bool times_whole_exits(const struct slot *slot)
{
	return config.times_whole_exits;
}

static __always_inline struct span *span_of(struct slot *slot, __u64 kind)
{
	__u32 place;

	opaque(kind);
	if (kind >= NR_EVENT_KINDS || !event_is_on(kind))
		return NULL;
	place = slot_index(slot) * config.nr_lanes + config.lanes[kind];
	return bpf_map_lookup_elem(&spans, &place);
}

static __always_inline void span_book(const struct slot *slot, struct span *span, __u32 kind,
				      __u64 now_ns)
{
	const struct row_id row = { span->key, span->detail, slot->serial, kind };
	const __u64 ns = span_ns(slot, span, now_ns);
	struct parts parts = stopwatch_parts(slot);

	if (config.has_breakdown) {
		for (int part = 0; part < NR_STORED_PARTS; part++)
			parts.ns[part] -= span->parts_before.ns[part];
		parts_fit(&parts, ns);
	}
	if (config.is_tracing && kind < FIRST_NOTED_EVENT)
		slow_send(slot, &row, now_ns, ns, &parts);
	if (config.is_counting)
		row_add(keyed_row_of(slot, span, &row), kind, ns,
			config.has_breakdown ? &parts : NULL);
}

/*
 * Not static, so that it is verified once; and as older kernels do that even if nothing calls it,
 * it asks for itself.
 */
__noinline bool span_end_at(__u64 index, __u32 kind, __u64 now_ns)
{
	struct slot *slot = config.nr_lanes ? slot_at(index) : NULL;

	if (slot)
		span_end(slot, kind, now_ns);
	return slot;
}

static __always_inline void span_close(struct slot *slot, __u32 kind, __u64 now_ns)
{
	span_end_at(slot_index(slot), kind, now_ns);
}
