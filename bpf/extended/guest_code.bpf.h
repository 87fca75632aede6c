/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The events "code" and "cycles", whose key is where the guest was when it exited. */
#pragma once

#include "bpf/extended/events.bpf.h"

/*
 * The sampling timer cannot see the guest's instruction pointer, but it makes the guest exit, and
 * that exit can. So the timer only flags the vCPU, and the next entry sends the sample.
 */
static __always_inline void sample_flag_vcpu(const struct slot *slot)
{
	struct trace_state *state = lookup_by_slot(&trace_states, slot);

	if (state)
		state->sampled_serial = slot->serial;
}

static __always_inline bool sample_is_flagged(const struct slot *slot)
{
	const struct trace_state *state = lookup_by_slot(&trace_states, slot);

	return state && state->sampled_serial == slot->serial;
}

/*
 * Timer samples go through the ring buffer: there are only 997 a second for each CPU, but their
 * addresses would fill the rows.
 */
static __always_inline void sample_send(struct row_id row, __u64 now_ns)
{
	struct event_record *sample =
		bpf_ringbuf_reserve(&ring, __builtin_offsetof(struct event_record, pid), 0);

	if (!sample) {
		drop(row.kind, DROP_RING_FULL);
		return;
	}
	sample->row = row;
	sample->ns = now_ns;
	bpf_ringbuf_submit(sample, BPF_RB_NO_WAKEUP);
}

/*
 * Whatever kept the exit's information from us also keeps the timer's program from running, and the
 * kernel does not count that. So the guest's time says how many samples are lost.
 */
static __always_inline void samples_drop(struct trace_state *state, const struct slot *slot)
{
	const __u64 run_ns = elapsed_ns(slot->entered_ns, slot->exit_ns);

	state->unsampled_ns += run_ns < SAMPLE_PERIOD_NS ? run_ns : SAMPLE_PERIOD_NS;
	if (state->unsampled_ns < SAMPLE_PERIOD_NS)
		return;
	state->unsampled_ns -= SAMPLE_PERIOD_NS;
	drop(EVENT_CYCLES, DROP_MISSED);
}

/*
 * Counting can start between the program that saves an exit's information and the exit's own. That
 * exit began before the start, so it is no loss. It is the one at which the vCPU is registered.
 */
static __always_inline void guest_code_start_vcpu(const struct slot *slot, bool is_at_exit)
{
	struct trace_state *state = any_event_with(NEEDS_EXIT_INFO) ?
					    lookup_by_slot(&trace_states, slot) :
					    NULL;

	if (state)
		state->is_first_seen_in_exit = is_at_exit;
}

/* At the entry. Exits for host interrupts share the address 0, as no guest code caused them. */
static __noinline void guest_code_hit(struct slot *slot, bool is_interrupt, __u64 now_ns)
{
	struct trace_state *state = lookup_by_slot(&trace_states, slot);
	struct event_hit hit = { .kind = EVENT_CODE,
				 .timing = HIT_WHOLE_EXIT,
				 .detail = slot->reason };
	bool may_straddle_start;
	bool was_sampled;

	if (!state)
		return;
	was_sampled = state->sampled_serial == slot->serial;
	state->sampled_serial = 0;
	may_straddle_start = state->is_first_seen_in_exit;
	state->is_first_seen_in_exit = false;
	if (slot_is_in_guest(slot) || !state->exit_info.is_known) {
		if (may_straddle_start)
			return;
		drop(EVENT_CODE, slot_is_in_guest(slot) ? DROP_EXIT_UNSEEN : DROP_MISSED);
		if (event_is_on(EVENT_CYCLES))
			samples_drop(state, slot);
		return;
	}
	/* "trace" still needs the exit's information, and clears it in trace_forget_exit(). */
	state->exit_info.is_known = extended.is_tracing;

	if (event_is_on(EVENT_CYCLES) && was_sampled && is_interrupt)
		sample_send((struct row_id){ state->exit_info.ip, slot->reason, slot->serial,
					     EVENT_CYCLES },
			    now_ns);
	hit.key = is_interrupt ? 0 : state->exit_info.ip;
	if (event_is_on(EVENT_CODE))
		event_apply_hit(slot, &hit, now_ns);
}
