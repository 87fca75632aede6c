/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sorts a vCPU's time off its CPU into the parts of the time budget. breakdown.bpf.h calls this. */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/raw_args.bpf.h"

static __always_inline bool exit_is_in(const volatile struct reason_set *set,
				       const struct slot *slot)
{
	for (__u32 i = 0; i < MAX_SET_REASONS; i++)
		if (i < set->nr_codes && (slot->reason & extended.reason_mask) == set->codes[i])
			return true;
	return false;
}

static __always_inline bool exit_is_idle(const struct slot *slot)
{
	return exit_is_in(&extended.idle_reasons, slot);
}

static __always_inline void budget_add(struct breakdown_state *state, __u64 part, __u64 ns)
{
	opaque(part);
	if (part < NR_BUDGET_SUMS)
		state->budget_ns[part] += ns;
}

/* Call it before and after each change of @state, so that the collector can read it whole. */
static __always_inline void budget_step_sequence(struct breakdown_state *state)
{
	compiler_barrier();
	state->sequence++;
	compiler_barrier();
}

/* Each cgroup has a cfs_rq on each CPU. That is throttled if it, or one above it, is out of quota. */
static __always_inline bool kernel_has_quotas(void)
{
	const struct cfs_rq *cfs_rq = NULL;

	return bpf_core_field_exists(cfs_rq->throttle_count);
}

/* The kernel's sum of the throttlings of @cfs_rq that have ended. @read loads one member. */
#define CFS_RQ_THROTTLED_NS(cfs_rq, read)                             \
	(bpf_core_field_exists((cfs_rq)->throttled_clock_self_time) ? \
		 read(cfs_rq, throttled_clock_self_time) :            \
	 bpf_core_field_exists((cfs_rq)->throttled_clock_pelt_time) ? \
		 read(cfs_rq, throttled_clock_pelt_time) :            \
		 read(cfs_rq, throttled_clock_task_time))

#define READ_DIRECTLY(object, member) ((object)->member)

/*
 * How much of a wait of @ns for a CPU was for the quota, judging by the cfs_rq that the thread last
 * ran on. The thread may have moved since, but a cgroup gets its quota back on all CPUs at once.
 */
static __noinline __u64 wait_for_quota_ns(const struct breakdown_state *state, __u64 ns)
{
	const struct cfs_rq *cfs_rq = (const struct cfs_rq *)state->cfs_rq;
	const __u64 throttled_ns = elapsed_ns(state->cfs_rq_throttled_ns,
					      CFS_RQ_THROTTLED_NS(cfs_rq, BPF_CORE_READ));

	return throttled_ns > ns || BPF_CORE_READ(cfs_rq, throttle_count) ? ns : throttled_ns;
}

/* The thread has a CPU again, after it has waited @ns for one. That may be 0. */
static __always_inline void budget_add_wait(struct breakdown_state *state, __u64 ns)
{
	const __u64 quota_ns = kernel_has_quotas() && ns ? wait_for_quota_ns(state, ns) : 0;

	state->budget_ns[BUDGET_QUOTA] += quota_ns;
	state->budget_ns[BUDGET_RUNQUEUE] += ns - quota_ns;
}

/* Call it on the vCPU's thread, before a time in which that may wait for a CPU. */
static __always_inline void budget_save_cfs_rq(struct breakdown_state *state)
{
	const struct task_struct *thread = bpf_get_current_task_btf();

	if (kernel_has_quotas()) {
		const struct cfs_rq *cfs_rq = thread->se.cfs_rq;

		state->cfs_rq = address_of(cfs_rq);
		state->cfs_rq_throttled_ns = CFS_RQ_THROTTLED_NS(cfs_rq, READ_DIRECTLY);
	}
}

/* For the thread that leaves its CPU. @args are those of sched_switch. */
static __always_inline bool thread_sleeps(const struct task_struct *thread, const __u64 *args)
{
	return !argument(args, 0) && thread->__state;
}

static __always_inline bool thread_is_out_of_quota(const struct task_struct *thread)
{
	return kernel_has_quotas() && BPF_CORE_READ(thread, se.cfs_rq, throttle_count);
}

static __always_inline bool thread_waits_for_memory(const struct task_struct *thread)
{
	return BPF_CORE_READ_BITFIELD_PROBED(thread, in_iowait) ||
	       (bpf_core_field_exists(thread->in_memstall) &&
		BPF_CORE_READ_BITFIELD_PROBED(thread, in_memstall));
}

/*
 * The part for a sleep that begins now. A guest whose page is being fetched runs its other tasks,
 * and halts when none is left. If it cannot do that, KVM itself blocks the vCPU as in a halt.
 */
static __always_inline enum budget_part budget_part_of_sleep(const struct slot *slot,
							     const struct task_struct *thread)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)slot->owner;

	if (READ_OR_0(vcpu, async_pf.queued))
		return exit_is_idle(slot) ? BUDGET_MEMORY_IN_HALT : BUDGET_MEMORY;
	if (exit_is_idle(slot) || READ_OR_0(vcpu, wait.task))
		return BUDGET_IDLE;
	if (exit_is_in(&extended.fault_reasons, slot) || thread_waits_for_memory(thread))
		return BUDGET_MEMORY;
	return BUDGET_ASLEEP;
}
