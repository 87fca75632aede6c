/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * For --breakdown: splits an exit's time into its parts. Only the raw attach mode can.
 *
 * An exit that keeps its CPU and stays in KVM never comes here, and all its time is KVM's. In any
 * other exit, each change of the thread's state adds the time since the last change to a part.
 */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/raw_args.bpf.h"

static __always_inline struct run_delay current_run_delay(void)
{
	const struct task_struct *thread = bpf_get_current_task_btf();

	return (struct run_delay){ thread->sched_info.run_delay, (__u32)thread->pid };
}

static __always_inline bool exit_is_idle(const struct slot *slot)
{
	for (__u32 i = 0; i < MAX_IDLE_REASONS; i++)
		if (i < extended.nr_idle_reasons &&
		    (slot->reason & extended.reason_mask) == extended.idle_reasons[i])
			return true;
	return false;
}

/* Returns the time since the last change of state, and makes @now_ns the last. */
static __always_inline __u64 breakdown_advance(struct breakdown_state *state,
					       const struct slot *slot, __u64 now_ns)
{
	const __u64 since_ns = state->since_ns;

	state->since_ns = unpaused_ns(slot, now_ns);
	return elapsed_ns(since_ns, state->since_ns);
}

/*
 * Adds the latest stay in the VMM, or the latest sleep, to the parts. It must run on the vCPU's
 * thread, whose run delay says how much of that time was really a wait for a CPU. A sleep is a halt
 * only if the guest asked for one: KVM also "halts" a vCPU that waits for a page.
 */
static __always_inline void breakdown_account(struct breakdown_state *state,
					      const struct slot *slot, __u64 now_ns)
{
	const struct run_delay delay = current_run_delay();
	const __u64 ns = breakdown_advance(state, slot, now_ns);
	const __u64 away_ns = state->thread_state == IN_VMM ? ns : state->slept_ns;
	__u64 waited_ns = delay.thread == state->run_delay.thread ? delay.ns - state->run_delay.ns :
								    0;

	if (waited_ns > away_ns)
		waited_ns = away_ns;
	state->parts.ns[PART_RUNQUEUE] += waited_ns;
	if (state->thread_state == IN_VMM)
		state->parts.ns[PART_VMM] += away_ns - waited_ns;
	else if (exit_is_idle(slot))
		state->parts.ns[PART_HALTED] += away_ns - waited_ns;
	else
		state->parts.ns[PART_ASLEEP] += away_ns - waited_ns;
	state->slept_ns = 0;
	state->run_delay = delay;
}

/* Returns false if no exit is pending. */
static __noinline bool breakdown_set_state(struct slot *slot, enum thread_state thread_state,
					   __u64 now_ns)
{
	struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);

	if (!state || slot_is_in_guest(slot))
		return false;
	if (!slot->has_breakdown)
		__builtin_memset(state, 0, __builtin_offsetof(struct breakdown_state, polled_ns));
	slot->has_breakdown = true;
	breakdown_account(state, slot, now_ns);
	state->thread_state = thread_state;
	return true;
}

/* Brings the parts up to @now_ns, for a vCPU that is running in KVM. */
static __always_inline void breakdown_catch_up(struct slot *slot, __u64 now_ns)
{
	if (extended.has_breakdown && unlikely(slot->has_breakdown))
		breakdown_set_state(slot, IN_KVM, now_ns);
}

/* Returns false for a switch in the VMM, which is ignored: there the run delay is all we need. */
static __always_inline bool breakdown_switch_out(struct slot *slot, enum thread_state thread_state)
{
	const struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);

	if (!state || (slot->has_breakdown && state->thread_state == IN_VMM))
		return false;
	return breakdown_set_state(slot, thread_state, bpf_ktime_get_ns());
}

/*
 * This runs on the thread that the vCPU replaces, so it cannot call breakdown_account(). Returns
 * how long the vCPU has slept, or 0.
 */
static __always_inline __u64 breakdown_switch_in(const struct slot *slot)
{
	struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);
	__u64 ns;

	if (!state || !slot->has_breakdown ||
	    (state->thread_state != ASLEEP && state->thread_state != PREEMPTED))
		return 0;
	ns = breakdown_advance(state, slot, bpf_ktime_get_ns());
	if (state->thread_state == ASLEEP)
		state->slept_ns = ns;
	else
		state->parts.ns[PART_RUNQUEUE] += ns;
	state->thread_state = IN_KVM;
	return state->slept_ns;
}

/* KVM's own sum of the vCPU's halt polling. */
static __always_inline __u64 vcpu_polled_ns(const struct slot *slot)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)slot->owner;

	return BPF_CORE_READ(vcpu, stat.generic.halt_poll_success_ns) +
	       BPF_CORE_READ(vcpu, stat.generic.halt_poll_fail_ns);
}

/* The polling that a vCPU did before we saw it belongs to none of our exits. */
static __always_inline void breakdown_start_vcpu(const struct slot *slot)
{
	struct breakdown_state *state = extended.has_breakdown ?
						lookup_by_slot(&breakdown_states, slot) :
						NULL;

	if (state)
		state->polled_ns = vcpu_polled_ns(slot);
}

/* At the end of a halt: what KVM's sum has gained was this halt's polling. */
static __always_inline void breakdown_add_polling(struct slot *slot)
{
	struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);
	const __u64 polled_ns = vcpu_polled_ns(slot);

	if (!state)
		return;
	/* The sum goes back if someone clears it in debugfs. */
	if (polled_ns > state->polled_ns && breakdown_set_state(slot, IN_KVM, bpf_ktime_get_ns()))
		state->parts.ns[PART_POLLING] += polled_ns - state->polled_ns;
	state->polled_ns = polled_ns;
}
