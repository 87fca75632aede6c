/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Splits an exit's time into its parts. An exit that keeps its CPU and stays in KVM never comes
 * here. Any other is "disturbed", and each change of its whereabouts settles the time before.
 */
#pragma once

#include "bpf/pairing.bpf.h"

enum whereabouts { IN_KVM, IN_VMM, ASLEEP, PREEMPTED };

/* How long a thread has waited for a CPU in its life. It is up to date whenever it runs. */
struct thread_wait {
	__u64 ns;
	__u32 thread;
};

/* The path supplies this. */
static __always_inline struct thread_wait current_wait(void);

struct stopwatch {
	struct parts parts;
	__u64 since_ns;	 /* the last change of whereabouts, on the unpaused clock */
	__u64 slept_ns;	 /* not yet settled, so it includes the wait for a CPU that followed */
	__u64 polled_ns; /* KVM's count for the vCPU's life, as last seen */
	struct thread_wait wait;
	enum whereabouts whereabouts;
};

PER_SLOT_MAP(stopwatches, struct stopwatch);

static __always_inline struct stopwatch *stopwatch_of(const struct slot *slot)
{
	return lookup_by_slot(&stopwatches, slot);
}

static __always_inline void stopwatch_admit(const struct slot *slot, __u64 polled_ns)
{
	struct stopwatch *watch = stopwatch_of(slot);

	if (watch)
		watch->polled_ns = polled_ns;
}

static __always_inline bool exit_is_idle(const struct slot *slot)
{
	for (__u32 i = 0; i < MAX_IDLE_REASONS; i++)
		if (i < config.nr_idle_reasons &&
		    (slot->reason & config.reason_mask) == config.idle_reasons[i])
			return true;
	return false;
}

static __always_inline __u64 stopwatch_lap_ns(struct stopwatch *watch, const struct slot *slot,
					      __u64 now_ns)
{
	const __u64 since_ns = watch->since_ns;

	watch->since_ns = unpaused_ns(slot, now_ns);
	return elapsed_ns(since_ns, watch->since_ns);
}

/* On the vCPU's thread. A sleep is a halt only if the guest asked for one: KVM also "halts" a vCPU
 * whose page is late. */
static __always_inline void stopwatch_settle(struct stopwatch *watch, const struct slot *slot,
					     __u64 now_ns)
{
	const struct thread_wait wait = current_wait();
	const __u64 lap_ns = stopwatch_lap_ns(watch, slot, now_ns);
	const __u64 away_ns = watch->whereabouts == IN_VMM ? lap_ns : watch->slept_ns;
	__u64 waited_ns = wait.thread == watch->wait.thread ? wait.ns - watch->wait.ns : 0;

	if (waited_ns > away_ns)
		waited_ns = away_ns;
	watch->parts.ns[PART_RUNQUEUE] += waited_ns;
	if (watch->whereabouts == IN_VMM)
		watch->parts.ns[PART_VMM] += away_ns - waited_ns;
	else if (exit_is_idle(slot))
		watch->parts.ns[PART_HALTED] += away_ns - waited_ns;
	else
		watch->parts.ns[PART_ASLEEP] += away_ns - waited_ns;
	watch->slept_ns = 0;
	watch->wait = wait;
}

/* Returns NULL if no exit is pending. */
static __noinline struct stopwatch *stopwatch_move(struct slot *slot, enum whereabouts whereabouts,
						   __u64 now_ns)
{
	struct stopwatch *watch = stopwatch_of(slot);

	if (!watch || slot_is_in_guest(slot))
		return NULL;
	if (!slot->is_disturbed)
		*watch = (struct stopwatch){ .polled_ns = watch->polled_ns };
	slot->is_disturbed = true;
	stopwatch_settle(watch, slot, now_ns);
	watch->whereabouts = whereabouts;
	return watch;
}

/* Brings the parts up to now, for one who is in KVM_RUN. */
static __always_inline void stopwatch_catch_up(struct slot *slot, __u64 now_ns)
{
	if (config.has_breakdown && unlikely(slot->is_disturbed))
		stopwatch_move(slot, IN_KVM, now_ns);
}

static __always_inline struct parts stopwatch_parts(const struct slot *slot)
{
	const struct stopwatch *watch = config.has_breakdown && slot->is_disturbed ?
						stopwatch_of(slot) :
						NULL;

	return watch ? watch->parts : (struct parts){};
}

/* In the VMM, the scheduler's own count is all that we need. Returns whether this one counts. */
static __always_inline bool stopwatch_switch_out(struct slot *slot, enum whereabouts whereabouts)
{
	const struct stopwatch *watch = stopwatch_of(slot);

	if (!watch || (slot->is_disturbed && watch->whereabouts == IN_VMM))
		return false;
	return stopwatch_move(slot, whereabouts, bpf_ktime_get_ns());
}

/* On another thread, which cannot settle. Returns how long the vCPU has slept, if it has. */
static __always_inline __u64 stopwatch_switch_in(const struct slot *slot)
{
	struct stopwatch *watch = stopwatch_of(slot);
	__u64 lap_ns;

	if (!watch || !slot->is_disturbed || watch->whereabouts < ASLEEP)
		return 0;
	lap_ns = stopwatch_lap_ns(watch, slot, bpf_ktime_get_ns());
	if (watch->whereabouts == ASLEEP)
		watch->slept_ns = lap_ns;
	else
		watch->parts.ns[PART_RUNQUEUE] += lap_ns;
	watch->whereabouts = IN_KVM;
	return watch->slept_ns;
}

/* At a halt's end. */
static __always_inline void stopwatch_note_polling(struct slot *slot, __u64 polled_ns)
{
	struct stopwatch *watch = stopwatch_of(slot);

	if (!watch)
		return;
	/* The count goes back if someone clears it in debugfs. */
	if (polled_ns > watch->polled_ns && stopwatch_move(slot, IN_KVM, bpf_ktime_get_ns()))
		watch->parts.ns[PART_POLLING] += polled_ns - watch->polled_ns;
	watch->polled_ns = polled_ns;
}
