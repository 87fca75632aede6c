/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The event "preempt": who has the CPU while a vCPU waits for it. Each CPU has a list of the vCPUs
 * that were preempted or woken there. At each switch, each of them gets a sample for the task that
 * leaves the CPU.
 */
#pragma once

#include "bpf/extended/budget.bpf.h"
#include "bpf/extended/events.bpf.h"
#include "bpf/extended/task_keys.bpf.h"
#include "bpf/raw_slots.bpf.h"

/*
 * The functions that take a slot's index are global, and begin with this, for the same reasons as
 * event_end_in_slot().
 */
static __always_inline struct cpu_wait *cpu_wait_at(__u32 index)
{
	return event_is_on(EVENT_PREEMPT) ? bpf_map_lookup_elem(&cpu_waits, &index) : NULL;
}

/* Saves who keeps the vCPU waiting from now on. By the time of sched_switch, "curr" is the next. */
__noinline bool cpu_wait_find_holder(__u32 index)
{
	struct cpu_wait *wait = cpu_wait_at(index);
	const struct slot *slot = slot_at(index);
	const struct task_struct *thread;
	const struct kvm_vcpu *vcpu;
	const struct rq *rq;

	if (!wait || !slot)
		return false;
	vcpu = (const struct kvm_vcpu *)slot->owner;
	thread = vcpu_thread(vcpu);
	rq = thread_rq(thread);
	if (thread_is_out_of_quota(thread))
		wait->holder = (union task_key_words){ .task.relation = TASK_IS_QUOTA };
	else
		task_key_read(&wait->holder, BPF_CORE_READ(rq, curr), BPF_CORE_READ(vcpu, kvm));
	return true;
}

static __always_inline void cpu_wait_count(const struct cpu_wait *wait, __u32 index, __u64 ns)
{
	event_count_wait(index, EVENT_PREEMPT, wait->holder.words[0], wait->holder.words[1], ns);
}

/* At a switch on the CPU of @rq. Returns whether the vCPU stays in that CPU's list. */
__noinline bool cpu_wait_continue(__u32 index, __u64 rq, __u64 now_ns)
{
	struct cpu_wait *wait = cpu_wait_at(index);
	const __u64 since_ns = wait ? wait->since_ns : 0;

	/* A vCPU that has left for another CPU and come back is in the list twice. */
	if (!since_ns || since_ns == now_ns || wait->rq != rq)
		return false;
	/* Compare and swap, as another CPU may have pulled the vCPU, and be ending its wait. */
	if (__sync_val_compare_and_swap(&wait->since_ns, since_ns, now_ns) != since_ns)
		return false;
	cpu_wait_count(wait, index, elapsed_ns(since_ns, now_ns));
	return cpu_wait_find_holder(index);
}

static __always_inline void cpu_wait_end(const struct slot *slot, __u64 now_ns)
{
	struct cpu_wait *wait = cpu_wait_at(slot_index(slot));
	const __u64 since_ns = wait ? __sync_lock_test_and_set(&wait->since_ns, 0) : 0;

	/* An earlier time is left from the last vCPU that had this slot. */
	if (since_ns && since_ns >= slot->entered_ns)
		cpu_wait_count(wait, slot_index(slot), elapsed_ns(since_ns, now_ns));
}

/* If the CPU's list is full, the whole wait goes to KEY_OTHER. */
static __always_inline void cpu_wait_begin(const struct slot *slot,
					   const struct task_struct *thread, __u64 now_ns)
{
	const struct rq *rq = thread_rq(thread);
	const __u32 cpu = BPF_CORE_READ(rq, cpu);
	struct cpu_waiters *waiters = bpf_map_lookup_elem(&cpu_waiters, &cpu);
	struct cpu_wait *wait = cpu_wait_at(slot_index(slot));
	__u64 nr_slots = waiters ? waiters->nr_slots : MAX_WAITERS;

	if (!wait)
		return;
	wait->rq = (__u64)rq;
	opaque(nr_slots);
	if (waiters && rq && nr_slots < MAX_WAITERS) {
		cpu_wait_find_holder(slot_index(slot));
		waiters->slots[nr_slots] = slot_index(slot);
		waiters->nr_slots = nr_slots + 1;
	} else {
		wait->holder = (union task_key_words){ .words = { KEY_OTHER } };
	}
	wait->since_ns = now_ns;
}

static __always_inline void cpu_waiters_continue(struct cpu_waiters *waiters, __u64 rq,
						 __u64 now_ns)
{
	/* From the end, so that the last one can take the place of one that leaves. */
	for (__s32 i = MAX_WAITERS - 1; i >= 0; i--) {
		if ((__u32)i >= waiters->nr_slots ||
		    cpu_wait_continue(waiters->slots[i], rq, now_ns))
			continue;
		waiters->slots[i] = waiters->slots[--waiters->nr_slots % (MAX_WAITERS + 1)];
	}
}

static __noinline void preempt_switch_with_vcpus(struct cpu_waiters *waiters, const __u64 *args)
{
	const struct task_struct *previous = (const struct task_struct *)args[1];
	const struct slot *slot = slot_of_link(vcpu_link_of((const struct task_struct *)args[2]));
	const __u64 now_ns = bpf_ktime_get_ns();

	if (slot)
		cpu_wait_end(slot, now_ns);
	cpu_waiters_continue(waiters, (__u64)thread_rq(previous), now_ns);
	slot = slot_of_link(vcpu_link_of(previous));
	if (slot && !thread_sleeps(previous, args))
		cpu_wait_begin(slot, previous, now_ns);
}

/* sched_switch(is_preempted, previous, next) */
static __always_inline void on_preempt_switch(const __u64 *args)
{
	const __u32 cpu = bpf_get_smp_processor_id();
	struct cpu_waiters *waiters = bpf_map_lookup_elem(&cpu_waiters, &cpu);

	if (waiters && (waiters->nr_slots | vcpu_link_of((const struct task_struct *)args[1]) |
			vcpu_link_of((const struct task_struct *)args[2])))
		preempt_switch_with_vcpus(waiters, args);
}

/* sched_wakeup(thread) also fires for a thread that has not left its CPU, or is waiting already. */
static __always_inline void on_preempt_wakeup(const __u64 *args)
{
	const struct task_struct *thread = (const struct task_struct *)args[0];
	const struct slot *slot = thread ? slot_of_link(vcpu_link_of(thread)) : NULL;
	const struct breakdown_state *state = slot ? lookup_by_slot(&breakdown_states, slot) : NULL;

	if (state && slot->has_breakdown && state->thread_state == ASLEEP)
		cpu_wait_begin(slot, thread, bpf_ktime_get_ns());
}
