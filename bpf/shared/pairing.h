/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How long an exit took: from the exit to the same vCPU's next entry, less any pause. The BPF
 * programs follow these rules, and so does the reader of perf's files.
 *
 * A VMM pauses a vCPU by interrupting KVM_RUN and not calling it again. We call such a return a
 * stop. A stop that lasts is a pause, and is cut out of the pending exit. A short stop is part of
 * the exit, like any other delay.
 *
 * A VMM slows a guest down with stops too, as QEMU does when a migration does not converge. KVM
 * cannot tell the two apart, so we call it throttling if three stops lie within five seconds, and
 * the guest has run between them.
 */
#pragma once

#include "bpf/shared/slot.h"

#define MIN_PAUSE_NS 100000000
/* A shorter stop only lets the VMM read or set a register. QEMU's mildest throttling takes 1.1 ms. */
#define MIN_STOP_NS 1000000
#define THROTTLING_WINDOW_NS 5000000000

/* Why KVM_RUN returned: a KVM_EXIT_ number, or one of the last two. */
enum run_result {
	RUN_DEBUG = 4,
	RUN_MMIO = 6,
	RUN_SHUTDOWN = 8,
	RUN_FAIL_ENTRY = 9,
	RUN_INTERRUPTED = 10,
	RUN_INTERNAL_ERROR = 17,
	RUN_SYSTEM_EVENT = 24,
	RUN_MEMORY_FAULT = 39,
	RUN_AGAIN = 0x10000,
	RUN_FAILED,
};

/* From the fields of kvm_userspace_exit. With an error, its reason is left from an earlier return. */
static __always_inline __u32 run_result_of(__u32 reason, __s32 error)
{
	enum { INTERRUPTED = -4, AGAIN = -11, BAD_ADDRESS = -14 };

	/* Only KVM_EXIT_MEMORY_FAULT comes with an error. The VMM handles it, and goes on. */
	if (error >= 0 || (error == BAD_ADDRESS && reason == RUN_MEMORY_FAULT))
		return reason;
	if (error == INTERRUPTED)
		return RUN_INTERRUPTED;
	return error == AGAIN ? RUN_AGAIN : RUN_FAILED;
}

/* Whether the VMM has nothing to emulate, so that the vCPU only waits to be run again. */
static __always_inline bool run_result_is_a_stop(__u32 result)
{
	const __u32 stops = 1 << RUN_DEBUG | 1 << RUN_SHUTDOWN | 1 << RUN_FAIL_ENTRY |
			    1 << RUN_INTERRUPTED | 1 << RUN_INTERNAL_ERROR | 1 << RUN_SYSTEM_EVENT;

	if (unlikely(result >= 32))
		return result >= RUN_AGAIN;
	return stops >> result & 1;
}

/* Never negative, though BPF's clock can step back a little across a timekeeping update. */
static __always_inline __u64 elapsed_ns(__u64 from_ns, __u64 to_ns)
{
	return (__s64)(to_ns - from_ns) < 0 ? 0 : to_ns - from_ns;
}

/* Whether the pending exit has had a stop. stopped_ns is never cleared, so an old one is ignored. */
static __always_inline bool slot_was_stopped(const struct slot *slot)
{
	return unlikely(slot->stopped_ns >= slot->exit_ns) && !slot_is_in_guest(slot);
}

static __always_inline bool slot_is_stopped(const struct slot *slot)
{
	return slot_was_stopped(slot) && !slot->has_resumed;
}

static __always_inline void stop_begin(struct slot *slot, __u64 now_ns)
{
	if (!slot_was_stopped(slot))
		slot->recent_stops.has_pending_exit = false;
	slot->stopped_ns = now_ns;
	slot->has_resumed = false;
}

/* Whether a stop that ends at @now_ns has the two recent ones within its five seconds. */
static __always_inline bool stops_are_recent(const struct recent_stops *stops, __u64 now_ns)
{
	return stops->begin_ns[0] && now_ns - stops->begin_ns[0] <= THROTTLING_WINDOW_NS;
}

/* Counts a stop of MIN_STOP_NS or more. The third of a series makes throttling of the first two. */
static __always_inline void stop_count(struct recent_stops *stops, __u64 begin_ns, __u64 end_ns)
{
	const __u64 ns = end_ns - begin_ns;
	const bool is_recent = stops_are_recent(stops, end_ns);

	/* The guest has not run since the last stop, so this one only adds to that. */
	if (stops->has_pending_exit) {
		stops->us[1] += ns / 1000;
		if (is_recent && !stops->nr_unthrottled)
			stops->throttled_ns += ns;
		return;
	}
	if (is_recent) {
		stops->throttled_ns += ns +
				       (stops->nr_unthrottled > 0 ? stops->us[1] * 1000ULL : 0) +
				       (stops->nr_unthrottled > 1 ? stops->us[0] * 1000ULL : 0);
		stops->nr_unthrottled = 0;
	} else {
		stops->nr_unthrottled = stops->nr_unthrottled ? 2 : 1;
	}
	stops->begin_ns[0] = stops->begin_ns[1];
	stops->begin_ns[1] = begin_ns;
	stops->us[0] = stops->us[1];
	stops->us[1] = ns / 1000;
	stops->has_pending_exit = true;
}

/* For how long the VMM has throttled the pending exit. Call it after stop_end(). */
static __always_inline __u64 exit_throttled_ns(const struct slot *slot)
{
	const struct recent_stops *stops = &slot->recent_stops;

	if (!slot_was_stopped(slot) || !stops->has_pending_exit || stops->nr_unthrottled)
		return 0;
	return stops->us[1] * 1000ULL;
}

/*
 * For a stop that comes while the vCPU seems to be in the guest. From Linux 7.3, s390x traces the
 * entry before it looks for signals. The vCPU then waits as in an exit, but one that is not counted.
 */
static __always_inline void entry_cancel(struct slot *slot, __u64 now_ns)
{
	if (!slot_is_in_guest(slot))
		return;
	slot->exit_ns = now_ns;
	slot->is_cancelled = true;
}

/* Call it on any sign that the vCPU is in KVM_RUN. It does nothing unless the vCPU was stopped. */
static __always_inline void stop_end(struct slot *slot, __u64 now_ns)
{
	const __s64 ns = (__s64)(now_ns - slot->stopped_ns);

	if (likely(!slot_is_stopped(slot)))
		return;
	if (ns >= MIN_STOP_NS)
		stop_count(&slot->recent_stops, slot->stopped_ns, now_ns);
	slot->has_resumed = true;
	slot->stopped_ns = now_ns;
	if (ns >= MIN_PAUSE_NS) {
		slot->exit_ns += ns;
		slot->paused_ns += ns;
	}
}

/*
 * For a slot that was stopped. On x86, KVM_RUN loads the guest's FPU state as it begins, and saves
 * it as it ends. A few other ioctls do the same, and then the stop goes on after them.
 */
static __always_inline void stop_follow_fpu(struct slot *slot, bool is_load, __u64 now_ns)
{
	if (is_load)
		stop_end(slot, now_ns);
	else if (slot->has_resumed)
		stop_begin(slot, now_ns);
}

/* A clock that stands still while the vCPU is paused. */
static __always_inline __u64 unpaused_ns(const struct slot *slot, __u64 now_ns)
{
	return now_ns - slot->paused_ns;
}

/* @only_reason is the only_refined_reason of struct event. */
static __always_inline void exit_refine(struct slot *slot, __u32 reason, __u32 only_reason)
{
	if (reason != NO_REFINEMENT && (!only_reason || slot->reason == only_reason))
		slot->reason = reason;
}

/* At an entry, for a slot that has an exit pending. */
static __always_inline __u64 exit_duration_ns(struct slot *slot, __u64 now_ns)
{
	stop_end(slot, now_ns);
	return elapsed_ns(slot->exit_ns, now_ns);
}

/* At an entry. Returns whether it only repeats a cancelled one, and so ends no exit. */
static __always_inline bool entry_repeats(struct slot *slot, __u64 now_ns)
{
	if (likely(!slot->is_cancelled))
		return false;
	stop_end(slot, now_ns);
	slot->is_cancelled = false;
	slot->entered_ns = now_ns;
	slot->exit_ns = IN_GUEST;
	return true;
}
