// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Makes a vCPU's time budget from what the programs have added up, and what is still going on. */
#include "src/collector/maps.h"

#include <sys/param.h>

enum { MAX_COPY_TRIES = 100 };

/* NR_BUDGET_SUMS stands for time that is not watched. */
static const enum budget_part parts_of_quiet_states[NR_VCPU_STATES] = {
	[VCPU_UNKNOWN] = BUDGET_UNKNOWN,   [VCPU_RUNNING] = BUDGET_GUEST,
	[VCPU_RUNNABLE] = BUDGET_RUNQUEUE, [VCPU_WOKEN] = BUDGET_RUNQUEUE,
	[VCPU_ASLEEP] = BUDGET_ASLEEP,	   [VCPU_HALTED] = BUDGET_IDLE,
	[VCPU_PARKED] = BUDGET_IDLE,	   [VCPU_AWAITS_PAGE] = BUDGET_MEMORY,
	[VCPU_IN_VMM] = BUDGET_VMM,	   [VCPU_HELD] = BUDGET_PAUSED,
	[VCPU_NO_THREAD] = NR_BUDGET_SUMS, [VCPU_MAY_BE_GONE] = NR_BUDGET_SUMS,
	[VCPU_IS_GONE] = NR_BUDGET_SUMS,
};

/* Up to @until_ns the vCPU was quiet, so all that we know is its state at one moment. */
static void add_quiet_time(const struct status_reader *reader, struct known_vcpu *vcpu,
			   uint64_t until_ns)
{
	const uint64_t ns = elapsed_ns(vcpu->totals.read_ns, until_ns);
	enum budget_part part = parts_of_quiet_states[vcpu->quiet_state];

	if (part == BUDGET_ASLEEP && vcpu_last_reason(reader->exits, vcpu)->is_fault)
		part = BUDGET_MEMORY;
	vcpu->totals.read_ns += ns;
	if (part == NR_BUDGET_SUMS)
		return;
	vcpu->reading.watched_ns += ns;
	vcpu->reading.budget_ns[part] += ns;
}

static struct breakdown_state copy_state(const struct programs *programs, const struct slot *slot)
{
	const struct breakdown_state *state = &programs->breakdown_states[slot - programs->slots];
	struct breakdown_state copy;

	for (int i = 0; i < MAX_COPY_TRIES; i++) {
		const uint64_t sequence = __atomic_load_n(&state->sequence, __ATOMIC_ACQUIRE);

		copy = *(const volatile struct breakdown_state *)state;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (sequence % 2 == 0 &&
		    sequence == __atomic_load_n(&state->sequence, __ATOMIC_RELAXED))
			break;
	}
	return copy;
}

/* Adds to state->budget_ns what the programs will add once the thread's state changes. */
static void add_pending_time(const struct status_reader *reader, const struct known_vcpu *vcpu,
			     const struct slot *slot, struct breakdown_state *state,
			     uint64_t until_ns)
{
	const uint64_t ns = elapsed_ns(state->changed_ns, until_ns);
	const enum budget_part away_part = MIN(state->away_part, NR_BUDGET_SUMS - 1);

	state->budget_ns[away_part] += state->slept_ns;
	if (state->thread_state == IN_VMM)
		state->budget_ns[budget_part_in_vmm(
			slot, ns, vcpu_last_reason(reader->exits, vcpu)->is_idle)] += ns;
	else if (state->thread_state != IN_KVM)
		state->budget_ns[away_part] += ns;
}

/* The programs see a wake-up only when the vCPU gets a CPU. Two reads in a row show it sooner. */
static void add_starved_time(struct known_vcpu *vcpu, struct breakdown_state *state,
			     enum vcpu_state last_state, uint64_t until_ns)
{
	struct vcpu_totals *totals = &vcpu->totals;
	const enum budget_part away_part = MIN(state->away_part, NR_BUDGET_SUMS - 1);

	if (state->thread_state != ASLEEP || state->changed_ns > totals->read_ns)
		totals->starved_ns = 0;
	else if (last_state == VCPU_WOKEN && vcpu->reading.state == VCPU_WOKEN)
		totals->starved_ns += elapsed_ns(totals->read_ns, until_ns);
	state->budget_ns[away_part] -= totals->starved_ns;
	state->budget_ns[BUDGET_RUNQUEUE] += totals->starved_ns;
}

void budget_read(const struct status_reader *reader, struct known_vcpu *vcpu,
		 const struct slot *slot, enum vcpu_state last_state)
{
	struct vcpu_totals *totals = &vcpu->totals;
	struct breakdown_state state;
	uint64_t until_ns = reader->now_ns;

	add_quiet_time(reader, vcpu, slot ? vcpu->first_seen_ns : until_ns);
	if (!slot)
		return;
	if (vcpu->reading.state == VCPU_IS_GONE)
		until_ns = MAX(slot->exit_ns, slot->entered_ns);

	state = copy_state(reader->programs, vcpu->slot);
	state.budget_ns[BUDGET_GUEST] = slot->guest_ns;
	if (slot_is_in_guest(slot))
		state.budget_ns[BUDGET_GUEST] += elapsed_ns(slot->entered_ns, until_ns);
	if (!slot->has_breakdown)
		state.thread_state = IN_KVM;
	else
		add_pending_time(reader, vcpu, slot, &state, until_ns);
	add_starved_time(vcpu, &state, last_state, until_ns);

	/* A total goes back if time that was pending turns out to belong to another part. */
	for (size_t part = 0; part < NR_BUDGET_SUMS; part++) {
		vcpu->reading.budget_ns[part] += elapsed_ns(totals->budget_ns[part],
							    state.budget_ns[part]);
		totals->budget_ns[part] = state.budget_ns[part];
	}
	vcpu->reading.watched_ns += elapsed_ns(totals->read_ns, until_ns);
	totals->read_ns = MAX(totals->read_ns, until_ns);
}

static void move_time(uint64_t ns[NR_BUDGET_SUMS], enum budget_part from, enum budget_part to,
		      uint64_t max_ns)
{
	const uint64_t moved_ns = MIN(ns[from], max_ns);

	ns[from] -= moved_ns;
	ns[to] += moved_ns;
}

void budget_finish(const struct known_vcpu *vcpu, struct vcpu_status *status)
{
	/* If the parts are more than the time watched, the last of these give way. */
	static const enum budget_part order[] = {
		BUDGET_GUEST,	  BUDGET_QUOTA,	 BUDGET_RUNQUEUE, BUDGET_MEMORY,
		BUDGET_THROTTLED, BUDGET_PAUSED, BUDGET_VMM,	  BUDGET_ASLEEP,
		BUDGET_POLLING,	  BUDGET_IDLE,	 BUDGET_UNKNOWN,
	};
	const struct vm_reading *vm = &vcpu->known_vm->reading;
	uint64_t *ns = status->budget_ns;
	uint64_t left_ns = vcpu->reading.watched_ns;

	for (size_t part = 0; part < NR_BUDGET_SUMS; part++)
		ns[part] = vcpu->reading.budget_ns[part];
	ns[BUDGET_MEMORY] += ns[BUDGET_MEMORY_IN_HALT];
	/* The VM's throttling, as that of a halted vCPU has no guest runs to tell it by. */
	move_time(ns, BUDGET_PAUSED, BUDGET_THROTTLED, vm->throttled_ns);
	if (vm->is_paused && !vcpu->reading.is_stopped)
		move_time(ns, BUDGET_VMM, BUDGET_PAUSED, vcpu->reading.exited_for_ns);

	status->watched_ns = left_ns;
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		ns[order[i]] = MIN(ns[order[i]], left_ns);
		left_ns -= ns[order[i]];
	}
	ns[BUDGET_KVM] = left_ns;
	ns[BUDGET_MEMORY_IN_HALT] = MIN(ns[BUDGET_MEMORY_IN_HALT], ns[BUDGET_MEMORY]);
	status->guest_ns = ns[BUDGET_GUEST];
	ns[BUDGET_GUEST] = ns[BUDGET_UNKNOWN] = 0;
}
