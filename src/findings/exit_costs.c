// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The costs of a vCPU's exits. An exit is in a row of "vmexit", and may also be in a row of an
 * event that has its details, such as "ioport". Those rows become costs, and the rows of "vmexit"
 * add only the time that they leave.
 */
#include <math.h>
#include <string.h>

#include "arch/events.h"
#include "src/findings/exit_kinds.h"

/* No exit needs this much work. It has waited, or its VMM is slow. */
#define LONG_EXIT_NS 1e6

/* A VMM is also slow if it takes this many times as long as KVM does to return to it and back. */
enum { SLOW_VMM_RATIO = 20 };

/* The host may do any amount of work in its own timer interrupts. More than this is no tick. */
#define MAX_HOST_TICK_SHARE 0.15

struct exit_time {
	double samples;
	double total_ns;
	double long_ns; /* in the exits of LONG_EXIT_NS or more */
	double parts_ns[NR_PARTS];
};

struct vcpu_exits {
	struct costs *costs;
	const struct observed_vcpu *vcpu;
	/* For each event with details: the exits that it is about, its own rows, and the overlap. */
	struct exit_time exits[NR_EVENT_KINDS];
	struct exit_time details[NR_EVENT_KINDS];
	double exit_shares[NR_EVENT_KINDS];   /* of "exits", which the details do not cover */
	double detail_shares[NR_EVENT_KINDS]; /* of "details", which is within "exits" */
	double vmm_share;  /* of the rows' time in the VMM, which the budget does not call a stop */
	double nr_returns; /* to the VMM, by the event "userspace" */
};

static struct exit_time time_of(const struct stats *stats)
{
	const struct breakdown_sums parts = stats_breakdown(stats);
	struct exit_time time = { .samples = (double)stats->samples,
				  .total_ns = (double)stats->total_ns };
	double binned_ns = 0;

	for (size_t i = 0; i < stats->histogram.nr_bins; i++) {
		const double low_ns = (double)bucket_low_ns(stats->histogram.bins[i].bucket);
		const double ns = low_ns * (double)stats->histogram.bins[i].samples;

		binned_ns += ns;
		time.long_ns += low_ns >= LONG_EXIT_NS ? ns : 0;
	}
	time.long_ns *= binned_ns > 0 ? time.total_ns / binned_ns : 0;
	for (size_t part = 0; part < NR_PARTS; part++)
		time.parts_ns[part] = (double)parts.ns[part];
	return time;
}

static void time_add(struct exit_time *sum, struct exit_time more, double share)
{
	sum->samples += more.samples * share;
	sum->total_ns += more.total_ns * share;
	sum->long_ns += more.long_ns * share;
	for (size_t part = 0; part < NR_PARTS; part++)
		sum->parts_ns[part] += more.parts_ns[part] * share;
}

static double share_of(double part, double whole)
{
	return whole > 0 ? fmin(part / whole, 1) : 0;
}

/* perf's way times a port or an MSR from after the access, so only the count is of use. */
static bool is_only_counted(const struct vcpu_exits *exits, enum event_kind event)
{
	return !exits->costs->seen->metadata->times_whole_exits &&
	       (event == EVENT_IOPORT || event == EVENT_MSR);
}

static void sum_lines(struct vcpu_exits *exits, enum event_kind event)
{
	const struct group *group = exits->vcpu->groups[event];

	for (size_t i = 0; group && i < group->nr_lines; i++) {
		const struct line *line = &group->lines[i];
		const struct exit_kind *kind = exit_kind_of(event, &line->reason);

		if (event == EVENT_USERSPACE)
			exits->nr_returns += (double)line->stats->samples;
		else if (event == EVENT_VMEXIT && kind && !line->reason.is_nested)
			time_add(&exits->exits[kind->detail], time_of(line->stats),
				 !line->reason.is_idle);
		else if (event != EVENT_VMEXIT && kind && !kind->detail)
			time_add(&exits->details[event], time_of(line->stats), 1);
	}
}

static void find_overlaps(struct vcpu_exits *exits)
{
	const struct vcpu_status *status = exits->vcpu->status;
	/* But for Intel's EPT_MISCONFIG, an MMIO access is a fault. */
	const double mmio_in_faults_ns =
		fmin(fdim(exits->details[EVENT_MMIO].total_ns, exits->exits[EVENT_MMIO].total_ns),
		     exits->exits[EVENT_FAULT].total_ns);
	double vmm_ns = 0;

	for (enum event_kind event = 0; event < NR_EVENT_KINDS; event++) {
		const double exits_ns = exits->exits[event].total_ns;
		const double taken_ns = event == EVENT_FAULT ? mmio_in_faults_ns : 0;
		const double room_ns = exits_ns - taken_ns +
				       (event == EVENT_MMIO ? mmio_in_faults_ns : 0);
		const bool takes_all = is_only_counted(exits, event) &&
				       exits->details[event].samples > 0;
		const double details_ns = takes_all ? room_ns : exits->details[event].total_ns;

		exits->detail_shares[event] = share_of(room_ns, details_ns);
		exits->exit_shares[event] = share_of(fdim(exits_ns, taken_ns + details_ns),
						     exits_ns);
		if (!observation_has_event(exits->costs->seen, EVENT_VMEXIT))
			exits->detail_shares[event] = 1;
		vmm_ns += exits->exits[event].parts_ns[PART_VMM];
	}
	exits->vmm_share = exits->costs->seen->has_budget && status && vmm_ns > 0 ?
				   share_of((double)status->budget_ns[BUDGET_VMM], vmm_ns) :
				   1;
}

/* These are emulation of one sort or another if the VMM does most of the work. */
static bool may_be_device(enum cost_kind kind)
{
	return COST_BIT(kind) & (COST_BIT(COST_DEVICE) | COST_BIT(COST_INSTRUCTION) |
				 COST_BIT(COST_UNEXPLAINED) | COSTS_OF_FAULTS);
}

/* Half of the time may be in long exits just because the host itself is a guest, and loses its CPU.
 */
static bool vmm_is_slow(double vmm_ns, struct exit_time time)
{
	const double kvm_ns = time.parts_ns[PART_KVM];
	const double long_work_ns = time.long_ns - time.parts_ns[PART_RUNQUEUE] -
				    time.parts_ns[PART_ASLEEP];

	return vmm_ns > SLOW_VMM_RATIO * kvm_ns ||
	       (vmm_ns > kvm_ns && long_work_ns > (kvm_ns + vmm_ns) * 3 / 4);
}

static int add_measured(const struct vcpu_exits *exits, struct cost cost, struct exit_time time)
{
	const double kvm_ns = time.parts_ns[PART_KVM];
	const double runqueue_ns = time.parts_ns[PART_RUNQUEUE];
	const double asleep_ns = time.parts_ns[PART_ASLEEP];
	const bool is_fault = COST_BIT(cost.kind) & COSTS_OF_FAULTS;
	int err = 0;

	cost.vmm_ns = time.parts_ns[PART_VMM] * exits->vmm_share;
	cost.ns = kvm_ns + cost.vmm_ns + (cost.kind == COST_SPLIT_LOCK ? asleep_ns : 0);
	if (may_be_device(cost.kind) && cost.vmm_ns > kvm_ns / 10 &&
	    (!is_fault || cost.vmm_ns > kvm_ns / 2))
		cost.kind = vmm_is_slow(cost.vmm_ns, time) ? COST_SLOW_VMM : COST_DEVICE;
	else if (cost.kind == COST_DEVICE)
		cost.kind = COST_UNEXPLAINED;

	if (!exits->costs->seen->has_budget) {
		err = costs_add(exits->costs,
				(struct cost){ COST_CPU_WAIT, cost.vcpu, .ns = runqueue_ns });
		if (!err && is_fault)
			err = costs_add(exits->costs, (struct cost){ COST_MEMORY_WAIT, cost.vcpu,
								     .ns = asleep_ns });
	}
	return err ?: costs_add(exits->costs, cost);
}

/* A few first touches of huge pages take long too, and so does MMIO that passes for a fault. */
static bool faults_may_wait(const struct observation *seen, double long_ns)
{
	const uint64_t *facts = seen->facts->numbers;

	if (seen->has_facts)
		return facts[FACT_SWAP_KB] || facts[FACT_PAGER_PID] || facts[FACT_MAJOR_FAULTS];
	return long_ns >= 100 * LONG_EXIT_NS && observation_has_event(seen, EVENT_MMIO);
}

/* Without the breakdown: what the long exits of @kind were most likely waiting for. */
static enum cost_kind guess_wait(const struct observation *seen, enum cost_kind kind,
				 double long_ns)
{
	const uint64_t *facts = seen->facts->numbers;

	if ((double)facts[FACT_CPU_WAIT_NS] > long_ns / 2)
		return facts[FACT_THROTTLED_PERIODS] * 2 > facts[FACT_PERIODS] ? COST_QUOTA :
										 COST_CPU_WAIT;
	if (kind == COST_DEVICE)
		return COST_SLOW_VMM;
	if (COST_BIT(kind) & COSTS_OF_FAULTS)
		return faults_may_wait(seen, long_ns) ? COST_MEMORY_WAIT : kind;
	if (seen->has_facts || kind == COST_SPLIT_LOCK || kind == COST_UNEXPLAINED ||
	    kind == COST_ORDINARY)
		return kind;
	return COST_CPU_WAIT;
}

static int add_guessed(const struct vcpu_exits *exits, struct cost cost, struct exit_time time)
{
	const struct observation *seen = exits->costs->seen;
	const struct reason_name *known = reason_find(seen->exits, cost.reason->name);
	struct cost wait = { guess_wait(seen, cost.kind, time.long_ns), cost.vcpu,
			     .ns = time.long_ns, .is_guess = true };

	/* The wait may be the guest's own, as in PSCI_CPU_SUSPEND. */
	if (known && known->may_be_idle)
		wait.ns = 0;
	cost.ns = time.total_ns - time.long_ns;
	if (cost.kind == COST_DEVICE && observation_has_event(seen, EVENT_USERSPACE) &&
	    exits->nr_returns < time.samples / 2)
		cost.kind = COST_UNEXPLAINED;
	cost.is_guess = cost.kind == COST_DEVICE && !observation_has_event(seen, EVENT_USERSPACE);
	if (wait.ns > cost.ns && (wait.kind == cost.kind || wait.kind == COST_SLOW_VMM)) {
		cost.kind = wait.kind;
		cost.is_guess = true;
	}
	if (wait.kind == cost.kind || wait.kind == COST_SLOW_VMM) {
		cost.ns += wait.ns;
		wait.ns = 0;
	}
	return costs_add(exits->costs, wait) ?: costs_add(exits->costs, cost);
}

static bool is_tick(const struct observation *seen, enum cost_kind kind, double samples,
		    struct exit_time time)
{
	const double work_ns = seen->metadata->has_breakdown ? time.parts_ns[PART_KVM] :
							       time.total_ns - time.long_ns;

	if (kind == COST_SYSTEM_IRQ && work_ns > seen->duration_ns * MAX_HOST_TICK_SHARE)
		return false;
	return observed_rate(seen, samples) <= MAX_TICK_EXITS_PER_SECOND &&
	       time.parts_ns[PART_VMM] <= SLOW_VMM_RATIO * time.parts_ns[PART_KVM];
}

static int add_line(const struct vcpu_exits *exits, enum event_kind event, const struct line *line)
{
	const struct observation *seen = exits->costs->seen;
	const struct exit_kind *kind = exit_kind_of(event, &line->reason);
	const double samples = (double)line->stats->samples;
	struct cost cost = { .vcpu = exits->vcpu, .reason = &line->reason, .event = event };
	struct exit_time time = {};

	if (!kind || line->reason.is_idle || (event != EVENT_VMEXIT && kind->detail))
		return 0;
	if (event == EVENT_VMEXIT)
		time_add(&time, time_of(line->stats),
			 line->reason.is_nested ? 1 : exits->exit_shares[kind->detail]);
	else if (is_only_counted(exits, event))
		time_add(&time, exits->exits[event],
			 share_of(samples, exits->details[event].samples));
	else
		time_add(&time, time_of(line->stats), exits->detail_shares[event]);

	cost.kind = line->reason.is_nested && kind->kind != COST_SYSTEM_IRQ ? COST_NESTED :
									      kind->kind;
	cost.samples = time.samples;
	cost.elapsed_ns = time.total_ns;
	if (kind->may_be_tick && is_tick(seen, cost.kind, samples, time)) {
		/* Only the work is ordinary. A long one has still waited. */
		if (!seen->metadata->has_breakdown)
			time.total_ns = time.long_ns;
		else
			cost.kind = COST_ORDINARY;
	}
	return seen->metadata->has_breakdown ? add_measured(exits, cost, time) :
					       add_guessed(exits, cost, time);
}

int costs_add_exits(struct costs *costs, const struct observed_vcpu *vcpu)
{
	struct vcpu_exits exits = { .costs = costs, .vcpu = vcpu };
	int err = 0;

	for (enum event_kind event = 0; event < NR_EVENT_KINDS; event++)
		sum_lines(&exits, event);
	find_overlaps(&exits);
	for (enum event_kind event = 0; event < NR_EVENT_KINDS; event++)
		for (size_t i = 0; vcpu->groups[event] && i < vcpu->groups[event]->nr_lines && !err;
		     i++)
			err = add_line(&exits, event, &vcpu->groups[event]->lines[i]);
	return err;
}
