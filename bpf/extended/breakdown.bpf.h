/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * For --breakdown: splits an exit's time into its parts. Only the raw attach mode can.
 *
 * An exit that keeps its CPU and stays in KVM never comes here, and all its time is KVM's. In any
 * other exit, each change of the thread's state adds the time since the last change to a part, and
 * to a part of the vCPU's time budget.
 */
#pragma once

#include "bpf/extended/budget.bpf.h"
#include "bpf/extended/events.bpf.h"

/* Returns the time since the last change of state, and makes @now_ns the last. */
static __always_inline __u64 breakdown_advance(struct breakdown_state *state,
					       const struct slot *slot, __u64 now_ns)
{
	const __u64 since_ns = state->since_ns;

	state->changed_ns = now_ns;
	state->since_ns = unpaused_ns(slot, now_ns);
	return elapsed_ns(since_ns, state->since_ns);
}

/*
 * Adds the latest stay in the VMM, or the latest sleep, to the parts. It must run on the vCPU's
 * thread, whose run delay says how much of that time was really a wait for a CPU, and returns that.
 * A sleep is a halt only if the guest asked for one: KVM also "halts" a vCPU that waits for a page.
 */
static __always_inline __u64 breakdown_account(struct breakdown_state *state,
					       const struct slot *slot, __u64 now_ns)
{
	const struct task_struct *thread = bpf_get_current_task_btf();
	const struct run_delay delay = { thread->sched_info.run_delay, (__u32)thread->pid, 0 };
	const bool was_in_vmm = state->thread_state == IN_VMM;
	/* The budget has the pauses, and the exit's parts have not. */
	const __u64 real_ns = was_in_vmm ? elapsed_ns(state->changed_ns, now_ns) : state->slept_ns;
	const __u64 ns = breakdown_advance(state, slot, now_ns);
	const __u64 away_ns = was_in_vmm ? ns : state->slept_ns;
	__u64 waited_ns = delay.thread == state->run_delay.thread ? delay.ns - state->run_delay.ns :
								    0;

	if (waited_ns > real_ns)
		waited_ns = real_ns;
	budget_add_wait(state, waited_ns);
	state->run_delay = delay;
	if (!real_ns)
		return 0;
	budget_add(state,
		   was_in_vmm ? budget_part_in_vmm(slot, real_ns, exit_is_idle(slot)) :
				state->away_part,
		   real_ns - waited_ns);

	if (waited_ns > away_ns)
		waited_ns = away_ns;
	state->parts.ns[PART_RUNQUEUE] += waited_ns;
	if (was_in_vmm)
		state->parts.ns[PART_VMM] += away_ns - waited_ns;
	else if (exit_is_idle(slot))
		state->parts.ns[PART_HALTED] += away_ns - waited_ns;
	else
		state->parts.ns[PART_ASLEEP] += away_ns - waited_ns;
	state->slept_ns = 0;
	return waited_ns;
}

/*
 * Returns false if no exit is pending. It is global, and begins with that test, for the same
 * reasons as event_end_in_slot().
 */
__noinline bool breakdown_set_state_in_slot(__u64 index, enum thread_state thread_state,
					    enum budget_part away_part, __u64 now_ns)
{
	struct slot *slot = extended.has_breakdown ? slot_at(index) : NULL;
	struct breakdown_state *state = slot ? lookup_by_slot(&breakdown_states, slot) : NULL;
	__u64 waited_ns;
	bool has_slept;

	if (!state || slot_is_in_guest(slot))
		return false;
	budget_step_sequence(state);
	if (!slot->has_breakdown)
		__builtin_memset(state, 0, __builtin_offsetof(struct breakdown_state, polled_ns));
	slot->has_breakdown = true;
	has_slept = event_is_on(EVENT_WAKEUP) && state->slept_ns;
	waited_ns = breakdown_account(state, slot, now_ns);
	if (thread_state != IN_KVM && (state->thread_state != IN_VMM || waited_ns))
		budget_save_cfs_rq(state);
	state->thread_state = thread_state;
	state->away_part = away_part;
	budget_step_sequence(state);

	if (has_slept)
		event_count_wait(index, EVENT_WAKEUP,
				 exit_is_idle(slot) ? WOKEN_FROM_HALT : WOKEN_FROM_SLEEP, 0,
				 waited_ns);
	return true;
}

/* For a thread that keeps its CPU. */
static __always_inline bool breakdown_set_state(const struct slot *slot,
						enum thread_state thread_state, __u64 now_ns)
{
	return breakdown_set_state_in_slot(slot_index(slot), thread_state, BUDGET_KVM, now_ns);
}

/* As KVM_RUN returns. On x86, kvm_fpu has set that state a moment ago, which will do. */
static __always_inline void breakdown_enter_vmm(const struct slot *slot, __u64 now_ns)
{
	const struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);

	if (state && (!slot->has_breakdown || state->thread_state != IN_VMM ||
		      now_ns - state->changed_ns >= SHORT_NS))
		breakdown_set_state(slot, IN_VMM, now_ns);
}

/* Brings the parts up to @now_ns, for a vCPU that is running in KVM. */
static __always_inline void breakdown_catch_up(struct slot *slot, __u64 now_ns)
{
	const struct breakdown_state *state;

	if (!extended.has_breakdown || likely(!slot->has_breakdown))
		return;
	state = lookup_by_slot(&breakdown_states, slot);
	if (state && (state->thread_state != IN_KVM || state->slept_ns))
		breakdown_set_state(slot, IN_KVM, now_ns);
}

/* Returns false for a switch in the VMM, which is ignored: there the run delay is all we need. */
static __always_inline bool breakdown_switch_out(const struct slot *slot,
						 const struct task_struct *thread, bool sleeps)
{
	const struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);
	enum budget_part part;

	if (!state || (slot->has_breakdown && state->thread_state == IN_VMM))
		return false;
	if (sleeps)
		part = budget_part_of_sleep(slot, thread);
	else
		part = thread_is_out_of_quota(thread) ? BUDGET_QUOTA : BUDGET_RUNQUEUE;
	return breakdown_set_state_in_slot(slot_index(slot), sleeps ? ASLEEP : PREEMPTED, part,
					   bpf_ktime_get_ns());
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
	budget_step_sequence(state);
	ns = breakdown_advance(state, slot, bpf_ktime_get_ns());
	if (state->thread_state == ASLEEP) {
		state->slept_ns = ns;
	} else {
		state->parts.ns[PART_RUNQUEUE] += ns;
		budget_add_wait(state, ns);
	}
	state->thread_state = IN_KVM;
	budget_step_sequence(state);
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

	if (!state)
		return;
	state->polled_ns = vcpu_polled_ns(slot);
	__builtin_memset(state->budget_ns, 0, sizeof(state->budget_ns));
}

/* At the end of a halt: what KVM's sum has gained was this halt's polling. */
static __always_inline void breakdown_add_polling(struct slot *slot)
{
	struct breakdown_state *state = lookup_by_slot(&breakdown_states, slot);
	const __u64 polled_ns = vcpu_polled_ns(slot);

	if (!state)
		return;
	/* The sum goes back if someone clears it in debugfs. */
	if (polled_ns > state->polled_ns && breakdown_set_state(slot, IN_KVM, bpf_ktime_get_ns())) {
		state->parts.ns[PART_POLLING] += polled_ns - state->polled_ns;
		state->budget_ns[BUDGET_POLLING] += polled_ns - state->polled_ns;
	}
	state->polled_ns = polled_ns;
}
