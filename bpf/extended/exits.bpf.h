/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the extended programs do at an exit, an entry and a return to the VMM, in either mode. */
#pragma once

#include "bpf/extended/events.bpf.h"
#include "bpf/extended/guest_code.bpf.h"

/* arch/NAME/keys.h, with arch_event_hit(), which arch/arch.h describes. */
#include ARCH_KEYS

/* All but the tracepoint's own two fields. */
static __always_inline struct hook_args hook_args_of(const struct slot *slot)
{
	return (struct hook_args){ .reason = slot->reason, .backend_id = config.backend_id };
}

/* The caller has put the reason in the slot. */
static __always_inline void exit_begin(struct slot *slot)
{
	const bool was_in_guest = slot_is_in_guest(slot);

	if (unlikely(!was_in_guest)) {
		if (extended.nr_keyed_events && !control.is_stopping)
			events_end_all(slot, END_UNSEEN);
		if (!control.is_stopping)
			drop(EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
		slot->has_breakdown = false;
	}
	slot->exit_ns = bpf_ktime_get_ns();
	if (extended.has_breakdown && likely(was_in_guest))
		slot->guest_ns += elapsed_ns(slot->entered_ns, slot->exit_ns);
}

/* Interrupts are off from the entry on, so the first one to be served is what ended the run. */
static __always_inline void irq_state_save(const struct slot *slot, enum hook hook, __u32 number)
{
	struct irq_state *state = lookup_by_slot(&irq_states, slot);

	if (!state)
		return;
	if (hook == HOOK_INTR_INFO) {
		state->intr_info = number;
	} else if (state->irq_serial != slot->serial) {
		state->irq = key_with(hook == HOOK_IRQ_LINE ? IRQ_LINE : IRQ_VECTOR, number);
		state->irq_serial = slot->serial;
	}
}

/* For the events with the trait HIT_AT_ENTRY. */
static __noinline void exit_hit_at_entry(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	struct irq_state *state = lookup_by_slot(&irq_states, slot);
	struct hook_args args = hook_args_of(slot);
	struct event_hit hit;

	if (!state)
		return;
	args.first = intr_info ?: state->intr_info;
	args.second = state->irq_serial == slot->serial ? state->irq : 0;
	*state = (struct irq_state){};
	if (slot_is_in_guest(slot))
		return;
	hit = arch_event_hit(HOOK_ENTRY, &args);
	event_apply_hit(slot, &hit, now_ns);
}

/* Whether a host interrupt caused the exit, whichever it was. */
static __always_inline bool exit_is_interrupt(const struct slot *slot)
{
	struct hook_args args = hook_args_of(slot);

	args.second = key_with(IRQ_LINE, 0);
	return arch_event_hit(HOOK_ENTRY, &args).kind == EVENT_IRQ;
}

static __always_inline void exit_end_events(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	if (any_event_with(HIT_AT_ENTRY))
		exit_hit_at_entry(slot, intr_info, now_ns);
	if (any_event_with(NEEDS_EXIT_INFO))
		guest_code_hit(slot, exit_is_interrupt(slot), now_ns);
	if (slot->hit_events)
		events_end_all(slot, now_ns);
}

static __noinline void exit_account_with_breakdown(struct slot *slot, __u64 ns, __u64 now_ns)
{
	const struct row_id row = exit_row_id(slot);
	struct breakdown parts = breakdown_so_far(slot);

	breakdown_fit(&parts, ns);
	if (extended.is_tracing)
		trace_if_slow(slot, &row, now_ns, ns, &parts);
	if (extended.is_counting)
		row_add(exit_row_of(slot), EVENT_VMEXIT, ns, &parts);
}

static __always_inline void exit_account(struct slot *slot, __u64 now_ns)
{
	const __u64 ns = elapsed_ns(slot->exit_ns, now_ns);

	if (!extended.is_counting && ns < extended.slow_ns && !slot_was_stopped(slot))
		return;
	if (extended.is_tracing || unlikely(slot->has_breakdown))
		exit_account_with_breakdown(slot, ns, now_ns);
	else
		row_add(exit_row_of(slot), EVENT_VMEXIT, ns, NULL);
}

/*
 * At the entry. The caller has ended any stop, and brought the breakdown up to @now_ns. @intr_info
 * is 0 unless the caller has read it from the vCPU.
 */
static __always_inline void exit_end(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	if (ARCH_CANCELS_ENTRIES && entry_repeats(slot, now_ns)) {
		slot->has_breakdown = false;
		return;
	}
	if (extended.nr_keyed_events)
		exit_end_events(slot, intr_info, now_ns);

	if (unlikely(slot_is_in_guest(slot))) {
		drop(EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		slot->guest_ns += elapsed_ns(slot->entered_ns, now_ns);
	} else if (event_is_on(EVENT_VMEXIT)) {
		exit_account(slot, now_ns);
	}
	if (extended.is_tracing)
		trace_forget_exit(slot);
	slot->has_breakdown = false;
	slot->entered_ns = now_ns;
	slot->exit_ns = IN_GUEST;
}

/* KVM_RUN returns @result. The caller has done what it does for exit_end(). */
static __always_inline void exit_to_userspace(struct slot *slot, __u32 result, __u64 now_ns)
{
	const struct event_hit hit = EVENT_HIT(EVENT_USERSPACE, HIT_WHOLE_EXIT, 0, result);

	if (event_is_on(EVENT_USERSPACE))
		event_apply_hit(slot, &hit, now_ns);
#pragma unroll
	for (__u32 kind = 0; kind < NR_EVENT_KINDS; kind++)
		if (event_has(kind, ENDS_AT_USERSPACE_EXIT) && event_is_on(kind) &&
		    slot_has_hit(slot, kind))
			event_end(slot, kind, now_ns);
	if (!run_result_is_a_stop(result))
		return;
	if (ARCH_CANCELS_ENTRIES)
		entry_cancel(slot, now_ns);
	stop_begin(slot, now_ns);
}
