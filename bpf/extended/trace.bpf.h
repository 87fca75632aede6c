/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For "trace": sends single slow exits to user space, within a rate limit. */
#pragma once

#include "bpf/classic_args.bpf.h"
#include "bpf/extended/maps.bpf.h"

/* It takes a trace record in either attach mode: Intel's KVM reads these values only for that. */
static __always_inline void exit_info_save(const struct slot *slot, const __u64 *record)
{
	struct trace_state *state = lookup_by_slot(&trace_states, slot);

	if (state)
		state->exit_info = (struct exit_info){
			.ip = field_of(HOOK_EXIT_INFO, record, RECORD_FIRST),
			.qualification = field_of(HOOK_EXIT_INFO, record, RECORD_SECOND),
			.cpu = bpf_get_smp_processor_id(),
			.is_known = true,
		};
}

static __always_inline struct sleep_stacks *sleep_stacks_of(const struct slot *slot)
{
	return extended.has_stacks ? lookup_by_slot(&sleep_stacks, slot) : NULL;
}

static __always_inline void sleep_save_stack(const struct slot *slot, const __u64 *context)
{
	struct sleep_stacks *stacks = sleep_stacks_of(slot);

	/* bpf_get_stack() uses perf's unwinder, which on arm64 gives nothing while a vCPU is
	 * loaded. */
	if (stacks &&
	    bpf_get_stack((void *)context, &stacks->latest, sizeof(stacks->latest), 0) <= 0)
		bpf_get_task_stack(bpf_get_current_task_btf(), &stacks->latest,
				   sizeof(stacks->latest), 0);
}

static __always_inline void sleep_keep_if_longest(const struct slot *slot, __u64 slept_ns)
{
	struct sleep_stacks *stacks = sleep_stacks_of(slot);

	if (stacks && slept_ns > stacks->longest_ns) {
		stacks->longest_ns = slept_ns;
		stacks->longest = stacks->latest;
	}
}

/* At the entry, so that the next exit cannot show this one's address or stack. */
static __always_inline void trace_forget_exit(const struct slot *slot)
{
	struct trace_state *state = lookup_by_slot(&trace_states, slot);
	struct sleep_stacks *stacks = sleep_stacks_of(slot);

	if (state)
		state->exit_info.is_known = false;
	if (stacks)
		stacks->longest_ns = 0;
}

static __always_inline bool row_is_muted(const struct row_id *row)
{
	const struct row_id vcpu = whole_vcpu_of(row);
	const struct row_id key = any_vcpu_with(row);

	return bpf_map_lookup_elem(&muted, &vcpu) || bpf_map_lookup_elem(&muted, &key);
}

static __always_inline void trace_count_left_out(const struct row_id *row)
{
	__u64 *count = bpf_map_lookup_elem(&left_out, row);
	const __u64 one = 1;

	if (count)
		++*count;
	else if (bpf_map_update_elem(&left_out, row, &one, BPF_NOEXIST))
		drops_increment(LEFT_OUT_OF_TRACE);
}

static __always_inline bool rate_limit_allows(struct trace_state *state, __u32 serial, __u64 now_ns)
{
	if (state->serial != serial || now_ns - state->second_began_ns >= 1000000000) {
		state->serial = serial;
		state->second_began_ns = now_ns;
		state->nr_this_second = 0;
	}
	return state->nr_this_second++ < extended.slow_per_second;
}

static __always_inline void slow_record_add_stack(struct slow_record *record,
						  const struct slot *slot)
{
	const struct sleep_stacks *stacks = sleep_stacks_of(slot);

	if (stacks && stacks->longest_ns && slot->has_breakdown)
		record->stack = stacks->longest;
	else if (extended.has_stacks)
		record->stack.frames[0] = 0;
}

static __noinline void trace_if_slow(const struct slot *slot, const struct row_id *row,
				     __u64 now_ns, __u64 ns, const struct breakdown *parts)
{
	const __u64 size = sizeof(struct slow_record) -
			   (extended.has_stacks ? 0 : sizeof(struct stack));
	struct trace_state *state = lookup_by_slot(&trace_states, slot);
	const __u64 throttled_ns = row->kind == EVENT_VMEXIT ? exit_throttled_ns(slot) : 0;
	struct slow_record *record;

	/* @ns lacks a stop that was long enough to be a pause. */
	if (!state || (ns < extended.slow_ns && throttled_ns < extended.slow_ns) ||
	    row_is_muted(row))
		return;
	record = rate_limit_allows(state, row->serial, now_ns) ?
			 bpf_ringbuf_reserve(&ring, size, 0) :
			 NULL;
	if (!record) {
		trace_count_left_out(row);
		return;
	}
	record->row = *row;
	record->end_ns = now_ns;
	record->ns = ns;
	record->parts = *parts;
	record->exit_info = state->exit_info;
	record->reason = slot->reason;
	record->throttled_us = throttled_ns / 1000;
	slow_record_add_stack(record, slot);
	/* A wake-up would interrupt this CPU, and so make the guest exit again. The collector
	 * polls. */
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}
