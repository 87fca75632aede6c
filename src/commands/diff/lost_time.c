// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/diff/lost_time.h"

#include <sys/param.h>

#include "src/findings/observation.h"

struct lost_time {
	double lost_ns;
	double whole_ns;
};

static void add_from_budget(struct lost_time *sum, const struct observation *seen)
{
	sum->whole_ns += (double)seen->budget.watched_ns;
	sum->lost_ns += (double)time_budget_lost_ns(&seen->budget);
}

/* Of a halt, only the wait for a CPU after the wake-up is lost. That needs --breakdown. */
static double lost_in_exits(const struct observed_vcpu *vcpu)
{
	const struct group *exits = vcpu->groups[EVENT_VMEXIT];
	double ns = vcpu->status ? (double)vcpu->status->stalled_ns : 0;

	for (size_t i = 0; exits && i < exits->nr_lines; i++) {
		const struct line *line = &exits->lines[i];

		ns += (double)(line->reason.is_idle ?
				       stats_breakdown(line->stats).ns[PART_RUNQUEUE] :
				       line->stats->total_ns);
	}
	return ns;
}

static void add_from_rows(struct lost_time *sum, const struct observation *seen)
{
	const struct vcpu_status *stops = seen->stops;
	const double stopped_ns = stops ? (double)MAX(stops->paused_ns, stops->throttled_ns) : 0;

	/* A VM that was paused throughout has no rows, and counts as one vCPU. */
	for (size_t i = 0; i < MAX(seen->nr_vcpus, 1); i++) {
		const double exits_ns = seen->nr_vcpus ? lost_in_exits(&seen->vcpus[i]) : 0;

		sum->whole_ns += seen->duration_ns;
		sum->lost_ns += MIN(stopped_ns + exits_ns, seen->duration_ns);
	}
}

static bool has_every_budget(const struct observations *all)
{
	for (size_t i = 0; i < all->nr_items; i++)
		if (!all->items[i].has_budget)
			return false;
	return true;
}

int lost_time_measure(const struct side sides[NR_SIDES], double percents[NR_SIDES])
{
	struct observations all[NR_SIDES] = {};
	bool uses_budgets = true; /* both sides are measured in the same way */
	int err = 0;

	for (size_t side = 0; side < NR_SIDES && !err; side++) {
		err = observations_build(&all[side], sides[side].interval, sides[side].metadata,
					 &sides[side].spec->selection);
		uses_budgets &= has_every_budget(&all[side]);
	}
	for (size_t side = 0; side < NR_SIDES; side++) {
		struct lost_time sum = {};

		for (size_t i = 0; i < all[side].nr_items && !err; i++)
			(uses_budgets ? add_from_budget : add_from_rows)(&sum, &all[side].items[i]);
		percents[side] = sum.whole_ns > 0 ? 100 * sum.lost_ns / sum.whole_ns : 0;
		observations_free(&all[side]);
	}
	return err;
}
