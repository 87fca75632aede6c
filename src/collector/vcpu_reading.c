// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads one vCPU: from its slot, and if that has long stood still or it has none, from KVM. */
#include "src/collector/maps.h"

#include <sys/param.h>

/* KVM's numbers. <linux/kvm.h> has them only for the build's own architecture. */
enum { MP_STATE_RUNNABLE = 0, MP_STATE_HALTED = 3 };
enum { RUN_IO = 2, RUN_HLT = 5 };

static enum vcpu_state state_in_kvm(const struct vcpu_facts *facts)
{
	if (facts->is_in_guest)
		return VCPU_RUNNING;
	if (facts->is_thread_runnable)
		return facts->is_blocked ? VCPU_WOKEN : VCPU_RUNNABLE;
	if (facts->nr_async_faults)
		return VCPU_AWAITS_PAGE;
	if (!facts->is_blocked)
		return VCPU_ASLEEP;
	if (facts->mp_state == MP_STATE_RUNNABLE || facts->mp_state == MP_STATE_HALTED)
		return VCPU_HALTED;
	return VCPU_PARKED;
}

enum vcpu_state vcpu_state_of(const struct vcpu_facts *facts)
{
	const bool was_io = facts->run_reason == RUN_IO || facts->run_reason == RUN_MMIO;

	if (!facts->exists)
		return VCPU_IS_GONE;
	if (!facts->thread)
		return VCPU_NO_THREAD;
	if (facts->is_loaded)
		return state_in_kvm(facts);
	if (facts->run_reason == RUN_HLT)
		return VCPU_HALTED;
	/* A KVM_RUN that only completes an access, and returns at once, leaves the old reason. */
	if (run_result_is_a_stop(facts->run_reason) || (was_io && !facts->awaits_io))
		return VCPU_HELD;
	return VCPU_IN_VMM;
}

const struct reason_name *vcpu_last_reason(const struct event *exits, const struct known_vcpu *vcpu)
{
	static const struct reason_name unknown;
	const struct vcpu_facts *facts = &vcpu->reading.facts;

	if (!facts->has_reason)
		return &unknown;
	return reason_find_code(exits, facts->reason & exits->code_mask & ~exits->nested_flag) ?:
		       &unknown;
}

/* Returns how far @total is ahead of *@seen, which never goes back. */
static uint64_t advance_to(uint64_t *seen, uint64_t total)
{
	const uint64_t gain = elapsed_ns(*seen, total);

	*seen += gain;
	return gain;
}

/* A destroyed vCPU's last exit stays pending and looks stuck, so this also checks that it exists. */
static struct vcpu_reading probe(const struct programs *programs, struct known_vcpu *vcpu)
{
	struct vcpu_probe found = { .state = VCPU_IS_GONE };

	if (!vcpu_has_ended(vcpu))
		found = programs->mode->probe_vcpu(programs, vcpu);
	vcpu->is_gone |= found.state == VCPU_IS_GONE;
	return (struct vcpu_reading){ .state = found.state, .facts = found.facts };
}

static void read_quiet(const struct status_reader *reader, struct known_vcpu *vcpu)
{
	const enum vcpu_state last_state = vcpu->reading.state;
	struct vcpu_reading *reading = &vcpu->reading;

	*reading = probe(reader->programs, vcpu);
	reading->is_valid = true;
	if (!vcpu->quiet_since_ns || reading->state != last_state)
		vcpu->quiet_since_ns = reader->now_ns -
				       MIN(reading->facts.off_cpu_ns, reader->now_ns - 1);
	vcpu->quiet_state = reading->state;
	if (reading->state != VCPU_RUNNING && reading->state != VCPU_IS_GONE)
		reading->exited_for_ns = elapsed_ns(vcpu->quiet_since_ns, reader->now_ns);
	reading->is_stopped = reading->state == VCPU_HELD;
	if (reading->is_stopped && reading->exited_for_ns >= MIN_PAUSE_NS) {
		reading->stopped_for_ns = reading->exited_for_ns;
		reading->paused_ns = MIN(reading->stopped_for_ns,
					 elapsed_ns(vcpu->totals.read_ns, reader->now_ns));
	}
}

/* A stop that is still going on counts as if it ended now. */
static void read_stops(struct known_vcpu *vcpu, const struct slot *slot, uint64_t now_ns)
{
	const uint64_t ns = vcpu->reading.is_stopped ? elapsed_ns(slot->stopped_ns, now_ns) : 0;
	struct vcpu_reading *reading = &vcpu->reading;
	struct recent_stops stops = slot->recent_stops;

	if (ns >= MIN_STOP_NS)
		stop_count(&stops, slot->stopped_ns, now_ns);
	reading->stopped_for_ns = ns >= MIN_PAUSE_NS ? ns : 0;
	reading->is_throttled = !stops.nr_unthrottled && stops_are_recent(&stops, now_ns);
	reading->throttled_ns = advance_to(&vcpu->totals.throttled_ns, stops.throttled_ns);
	reading->paused_ns = advance_to(&vcpu->totals.paused_ns,
					slot->paused_ns + reading->stopped_for_ns);
	if (vcpu->quiet_state == VCPU_HELD)
		reading->paused_ns += elapsed_ns(vcpu->totals.read_ns, vcpu->first_seen_ns);
}

static void read_slot(const struct status_reader *reader, struct known_vcpu *vcpu,
		      const struct slot *slot)
{
	const uint64_t ns = slot_is_in_guest(slot) ? 0 : elapsed_ns(slot->exit_ns, reader->now_ns);
	struct vcpu_reading *reading = &vcpu->reading;

	if (ns >= MIN_PAUSE_NS || vcpu_has_ended(vcpu))
		*reading = probe(reader->programs, vcpu);
	else
		*reading = (struct vcpu_reading){ .state = VCPU_RUNNING };
	reading->is_valid = true;
	reading->facts.reason = slot->reason;
	reading->facts.has_reason = true;
	if (reading->state != VCPU_IS_GONE && reading->state != VCPU_MAY_BE_GONE) {
		reading->exited_for_ns = ns;
		reading->is_stopped = slot_is_stopped(slot);
	}
	read_stops(vcpu, slot, reader->now_ns);
}

void vcpu_read(const struct status_reader *reader, struct known_vcpu *vcpu)
{
	const enum vcpu_state last_state = vcpu->reading.state;
	/* The copy races with the vCPU, so it may mix two exits. */
	const struct slot slot = vcpu->slot ? *(const volatile struct slot *)vcpu->slot :
					      (struct slot){};

	vcpu->reading.is_valid = false;
	if (slot.serial != vcpu->serial)
		return;
	if (vcpu_is_quiet(vcpu))
		read_quiet(reader, vcpu);
	else
		read_slot(reader, vcpu, &slot);
	if (reader->has_budget)
		budget_read(reader, vcpu, vcpu_is_quiet(vcpu) ? NULL : &slot, last_state);
	else
		vcpu->totals.read_ns = MAX(vcpu->totals.read_ns, reader->now_ns);
}
