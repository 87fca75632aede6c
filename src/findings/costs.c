// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The list of costs, and those of them that are waits. */
#include "src/findings/costs.h"

#include <math.h>
#include <string.h>

#include "src/base/log.h"
#include "src/decode/task_names.h"

/* KVM's default for halt_poll_ns on x86, and no less than that of the other architectures. */
#define USUAL_POLL_NS 200e3

int costs_add(struct costs *costs, struct cost cost)
{
	struct cost *added;

	if (!(cost.ns > 0))
		return 0;
	added = array_push(costs->items, costs->nr_items);
	if (!added)
		return fail_no_memory();
	*added = cost;
	return 0;
}

struct cost costs_sum(const struct costs *costs, uint32_t kinds)
{
	struct cost sum = {};

	for (size_t i = 0; i < costs->nr_items; i++) {
		const struct cost *each = &costs->items[i];

		if (!(kinds & COST_BIT(each->kind)))
			continue;
		sum.ns += each->ns;
		sum.samples += each->samples;
		sum.vmm_ns += each->vmm_ns;
		sum.elapsed_ns += each->elapsed_ns;
	}
	return sum;
}

static int add_wait(struct costs *costs, const struct observed_vcpu *vcpu, enum cost_kind kind,
		    double ns)
{
	return costs_add(costs, (struct cost){ kind, vcpu, .ns = ns });
}

/* The vCPU's halts, if they are many, sleep, and end within twice the time that KVM may poll. */
static const struct line *find_short_halts(const struct observation *seen,
					   const struct observed_vcpu *vcpu)
{
	const char *setting = host_setting(&seen->metadata->host, "kvm.halt_poll_ns");
	const double poll_ns = fmax(strtod(setting ?: "", NULL), USUAL_POLL_NS);
	const struct group *exits = vcpu->groups[EVENT_VMEXIT];

	for (size_t i = 0; exits && i < exits->nr_lines; i++) {
		const struct stats *stats = exits->lines[i].stats;

		if (exits->lines[i].reason.is_idle &&
		    observed_rate(seen, (double)stats->samples) > MAX_TICK_EXITS_PER_SECOND &&
		    stats->parts_ns[PART_HALTED] > stats->parts_ns[PART_POLLING] &&
		    (double)stats_percentile_ns(stats, 500) < 2 * poll_ns)
			return &exits->lines[i];
	}
	return NULL;
}

static enum cost_kind kind_of_holder(const struct observation *seen, const struct reason *task,
				     bool has_short_halts)
{
	if (task_is(task, TASK_IDLE_CPU))
		return has_short_halts ? COST_SHORT_HALT : COST_ORDINARY;
	if (task_is(task, TASK_OWN_VCPU))
		return COST_SIBLING_WAIT;
	if (task_is(task, TASK_OWN_THREAD))
		return COST_HELPER_WAIT;
	return task_is_measuring(task, seen->facts) ? COST_ORDINARY : COST_CPU_WAIT;
}

/*
 * The event "preempt" misses the waits in the VMM. If it has seen a fair part of @ns, the rest is
 * taken to be for the same tasks.
 */
static int add_cpu_waits(struct costs *costs, const struct observed_vcpu *vcpu, double ns,
			 bool has_short_halts)
{
	const struct group *tasks = vcpu->groups[EVENT_PREEMPT];
	double seen_ns = 0;
	double scale = 1;
	int err = 0;

	for (size_t i = 0; tasks && i < tasks->nr_lines; i++)
		if (!task_is(&tasks->lines[i].reason, TASK_CPU_QUOTA))
			seen_ns += (double)tasks->lines[i].stats->total_ns;
	if (seen_ns > ns / 4)
		scale = ns / seen_ns;
	else
		err = add_wait(costs, vcpu, COST_CPU_WAIT, ns - seen_ns);
	for (size_t i = 0; tasks && i < tasks->nr_lines && !err; i++) {
		const struct line *line = &tasks->lines[i];

		if (!task_is(&line->reason, TASK_CPU_QUOTA))
			err = costs_add(costs,
					(struct cost){ kind_of_holder(costs->seen, &line->reason,
								      has_short_halts),
						       vcpu, &line->reason,
						       .ns = (double)line->stats->total_ns *
							     scale });
	}
	return err;
}

/* A vCPU that only lacks a CPU has a better cause than that it is stuck. */
static double stuck_ns_of(const struct observation *seen, const struct vcpu_status *status)
{
	if (!status || !status_is_stuck(status) ||
	    (seen->has_budget && status->state == VCPU_RUNNABLE))
		return 0;
	/* It may have been stuck from the start, which the first read of its state came after. */
	return fmin((double)status->stalled_ns, seen->duration_ns);
}

/* The vCPU's costs so far are the last in the list. */
static double split_lock_ns_of(const struct costs *costs, const struct observed_vcpu *vcpu)
{
	double ns = 0;

	for (size_t i = costs->nr_items; i-- && costs->items[i].vcpu == vcpu;)
		ns += costs->items[i].kind == COST_SPLIT_LOCK ? costs->items[i].ns : 0;
	return ns;
}

static int add_budget(struct costs *costs, const struct observed_vcpu *vcpu, double stuck_ns)
{
	const struct line *halts = find_short_halts(costs->seen, vcpu);
	const struct vcpu_status *status = vcpu->status;
	const uint64_t *ns = status->budget_ns;
	const double other_sleep_ns = (double)ns[BUDGET_ASLEEP] - stuck_ns -
				      split_lock_ns_of(costs, vcpu);
	const struct cost waits[] = {
		{ COST_QUOTA, vcpu, .ns = (double)ns[BUDGET_QUOTA] },
		{ COST_UNEXPLAINED, vcpu, .ns = other_sleep_ns },
		{ COST_THROTTLED, vcpu, .ns = (double)ns[BUDGET_THROTTLED] },
		{ COST_PAUSED, vcpu, .ns = (double)ns[BUDGET_PAUSED] },
		{ COST_MEMORY_WAIT, vcpu,
		  .ns = (double)ns[BUDGET_MEMORY] - (status->state == VCPU_IN_VMM ? 0 : stuck_ns) },
		{ COST_FAILED_POLLING, vcpu,
		  .ns = fmin((double)ns[BUDGET_POLLING], (double)vcpu->failed_polling_ns) },
	};
	int err = add_cpu_waits(costs, vcpu, (double)ns[BUDGET_RUNQUEUE], halts);

	for (size_t i = 0; i < ARRAY_SIZE(waits) && !err; i++)
		err = costs_add(costs, waits[i]);
	if (err || !halts)
		return err;
	return costs_add(costs, (struct cost){ COST_SHORT_HALT, vcpu, &halts->reason,
					       (double)stats_breakdown(halts->stats).ns[PART_KVM],
					       (double)halts->stats->samples,
					       .elapsed_ns = (double)halts->stats->total_ns });
}

/* Without a budget there are only the whole VM's stops. paused_ns has throttling's long ones too. */
static int add_stops(struct costs *costs, const struct observed_vcpu *vcpu)
{
	const struct vcpu_status *stops = costs->seen->stops;

	if (!stops)
		return 0;
	return add_wait(costs, vcpu, COST_THROTTLED, (double)stops->throttled_ns) ?:
		       add_wait(costs, vcpu, COST_PAUSED,
				(double)stops->paused_ns - (double)stops->throttled_ns);
}

static int add_vcpu(struct costs *costs, const struct observed_vcpu *vcpu)
{
	const struct vcpu_status *status = vcpu->status;
	const double stuck_ns = stuck_ns_of(costs->seen, status);
	int err = costs_add_exits(costs, vcpu);

	if (!err && stuck_ns > 0)
		err = costs_add(costs, (struct cost){ COST_STUCK, vcpu, &status->stuck_in, stuck_ns,
						      .is_guess = status->may_be_paused });
	if (err || !costs->seen->has_budget)
		return err ?: add_stops(costs, vcpu);
	return status ? add_budget(costs, vcpu, stuck_ns) : 0;
}

int costs_build(struct costs *costs, const struct observation *seen)
{
	/* Stands for the vCPUs of a VM that was paused throughout, if none of them is known. */
	static const struct observed_vcpu unseen;
	int err = 0;

	*costs = (struct costs){ .seen = seen };
	for (size_t i = 0; i < seen->nr_vcpus && !err; i++)
		err = add_vcpu(costs, &seen->vcpus[i]);
	return seen->nr_vcpus ? err : add_stops(costs, &unseen);
}
