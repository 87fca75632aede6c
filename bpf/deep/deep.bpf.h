/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the programs do for the other events, the breakdown and "trace", once the path has found
 * the slot. A plain report has its own exit and entry programs, so it pays nothing for these.
 */
#pragma once

#include "bpf/deep/spans.bpf.h"
#include "bpf/inside/code.bpf.h"

/* arch_mark(), which arch/arch.h describes. */
#include ARCH_MARKS

/* What was seen since the last entry. Interrupts write here, so it is no part of the slot. */
struct hints {
	__u64 irq;	  /* the key of the first */
	__u32 irq_serial; /* or it is stale */
	__u32 intr_info;
};

PER_SLOT_MAP(hints, struct hints);

static __always_inline struct clues clues_of(const struct slot *slot)
{
	return (struct clues){ .reason = slot->reason, .reader = config.reader };
}

static __always_inline bool exits_make_marks(void)
{
	return config.kinds & (1 << EVENT_EXCEPTION | 1 << EVENT_IRQ);
}

static __always_inline bool exits_have_sites(void)
{
	return config.kinds & (1 << EVENT_CODE | 1 << EVENT_CYCLES);
}

/* Whatever its vector or line. */
static __always_inline bool exit_is_interrupt(const struct slot *slot)
{
	struct clues clues = clues_of(slot);

	clues.second = key_with(IRQ_LINE, 0);
	return arch_mark(HOOK_ENTRY, &clues).kind == EVENT_IRQ;
}

/* The caller has put the reason in the slot. */
static __always_inline void deep_exit_begin(struct slot *slot)
{
	const bool was_in_guest = slot_is_in_guest(slot);

	if (unlikely(!was_in_guest)) {
		if (config.nr_lanes && !control.is_stopping)
			spans_close(slot, 0);
		slot->is_disturbed = false;
	}
	exit_begin(slot);
	if (config.has_breakdown && likely(was_in_guest))
		slot->guest_ns += elapsed_ns(slot->entered_ns, slot->exit_ns);
}

static __noinline void exit_make_mark(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	struct hints *own = lookup_by_slot(&hints, slot);
	struct clues clues = clues_of(slot);
	struct mark mark;

	if (!own)
		return;
	clues.first = intr_info ?: own->intr_info;
	clues.second = own->irq_serial == slot->serial ? own->irq : 0;
	*own = (struct hints){};
	if (slot_is_in_guest(slot))
		return;
	mark = arch_mark(HOOK_ENTRY, &clues);
	span_mark(slot, &mark, now_ns);
}

static __noinline void exit_book_in_parts(struct slot *slot, __u64 ns, __u64 now_ns)
{
	const struct row_id row = exit_row_id(slot);
	struct parts parts = stopwatch_parts(slot);

	parts_fit(&parts, ns);
	if (config.is_tracing)
		slow_send(slot, &row, now_ns, ns, &parts);
	if (config.is_counting)
		row_add(exit_row_of(slot), EVENT_VMEXIT, ns, &parts);
}

static __always_inline void exit_book(struct slot *slot, __u64 now_ns)
{
	const __u64 ns = elapsed_ns(slot->exit_ns, now_ns);

	if (!config.is_counting && ns < config.slow_ns)
		return;
	if (config.is_tracing || unlikely(slot->is_disturbed))
		exit_book_in_parts(slot, ns, now_ns);
	else
		slot_book(slot, ns);
}

static __always_inline void exit_end_spans(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	if (exits_make_marks())
		exit_make_mark(slot, intr_info, now_ns);
	if (exits_have_sites())
		code_mark(slot, exit_is_interrupt(slot), now_ns);
	if (slot->marked)
		spans_close(slot, now_ns);
}

/* @intr_info is 0 unless the path reads it at the entry. */
static __always_inline void deep_exit_end(struct slot *slot, __u32 intr_info, __u64 now_ns)
{
	pause_end(slot, now_ns);
	stopwatch_catch_up(slot, now_ns);
	if (config.nr_lanes)
		exit_end_spans(slot, intr_info, now_ns);

	if (unlikely(slot_is_in_guest(slot))) {
		drop(EVENT_VMEXIT, DROP_EXIT_UNSEEN);
		slot->guest_ns += elapsed_ns(slot->entered_ns, now_ns);
	} else if (event_is_on(EVENT_VMEXIT)) {
		exit_book(slot, now_ns);
	}
	if (config.is_tracing)
		slow_forget_exit(slot);
	slot->is_disturbed = false;
	slot->entered_ns = now_ns;
	slot->exit_ns = IN_GUEST;
}

static __always_inline void deep_take_mark(struct slot *slot, const struct mark *mark)
{
	const __u64 now_ns = bpf_ktime_get_ns();

	pause_end(slot, now_ns);
	stopwatch_catch_up(slot, now_ns);
	span_mark(slot, mark, now_ns);
}

static __always_inline void deep_mark(struct slot *slot, enum hook hook, const struct clues *clues)
{
	const struct mark mark = arch_mark(hook, clues);

	if (mark.role != MARK_NONE)
		deep_take_mark(slot, &mark);
}

/* Interrupts are off from the entry on, so the first to be served is the one that ended the run. */
static __always_inline void deep_hint(const struct slot *slot, enum hook hook, __u32 number)
{
	struct hints *own = lookup_by_slot(&hints, slot);

	if (!own)
		return;
	if (hook == HOOK_INTR_INFO) {
		own->intr_info = number;
	} else if (own->irq_serial != slot->serial) {
		own->irq = key_with(hook == HOOK_IRQ_LINE ? IRQ_LINE : IRQ_VECTOR, number);
		own->irq_serial = slot->serial;
	}
}

/* A plain report has the hooks below as well, but only for the pauses. */
static __always_inline bool leave_matters(__u32 result)
{
	return config.is_deep || run_result_is_a_stop(result);
}

static __always_inline void vcpu_leave(struct slot *slot, __u32 result)
{
	const struct mark mark = MARK(EVENT_USERSPACE, MARK_CAUSE, 0, result);
	const __u64 now_ns = bpf_ktime_get_ns();

	pause_end(slot, now_ns);
	if (config.has_breakdown)
		stopwatch_move(slot, IN_VMM, now_ns);
	if (event_is_on(EVENT_USERSPACE))
		span_mark(slot, &mark, now_ns);
	/* After a failure no entry follows, and that is the one that must not go uncounted. */
	for (__u32 kind = EVENT_EMULATE; kind <= EVENT_NESTED; kind++)
		if (event_is_on(kind) && slot->marked >> kind & 1)
			span_close(slot, kind, now_ns);
	if (run_result_is_a_stop(result))
		pause_begin(slot, now_ns);
}

static __always_inline bool return_matters(const struct slot *slot)
{
	return config.has_breakdown || slot_was_stopped(slot);
}

/* On x86, KVM_RUN swaps the FPU's state as it begins and as it ends. */
static __noinline void vcpu_return(struct slot *slot, bool is_beginning)
{
	pause_note_call(slot, is_beginning);
	if (config.has_breakdown)
		stopwatch_move(slot, is_beginning ? IN_KVM : IN_VMM, bpf_ktime_get_ns());
}
