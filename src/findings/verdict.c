// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/findings/verdict.h"

#include <math.h>
#include <string.h>

#include "src/base/log.h"

struct trial {
	struct costs costs;
	double threshold_ns;
	uint32_t open_kinds; /* that no finding has taken */
	struct vm_verdict *verdict;
};

/* Returns the greatest sum of these kinds that any one vCPU has. */
static struct cost worst_vcpu(const struct costs *costs, uint32_t kinds)
{
	struct cost worst = {};
	struct cost sum = {};

	for (size_t i = 0; i < costs->nr_items; i++) {
		const struct cost *each = &costs->items[i];

		if (each->vcpu != sum.vcpu)
			sum = (struct cost){ .vcpu = each->vcpu };
		sum.ns += kinds & COST_BIT(each->kind) ? each->ns : 0;
		if (sum.ns > worst.ns)
			worst = sum;
	}
	return worst;
}

/* The registers of one device count as one. */
static const char *subject_of(const struct cost *cost)
{
	const bool is_device = cost->kind == COST_DEVICE || cost->kind == COST_SLOW_VMM ||
			       cost->kind == COST_CLOCK;

	return is_device && cost->reason->description ? cost->reason->description :
							cost->reason->name;
}

static int compare_sizes(const void *left, const void *right)
{
	const struct cost *a = left;
	const struct cost *b = right;

	return COMPARE(b->ns, a->ns) ?: strcmp(a->reason->name, b->reason->name);
}

static int compare_subjects(const void *left, const void *right)
{
	return strcmp(subject_of(left), subject_of(right)) ?: compare_sizes(left, right);
}

/* Sums the costs of these kinds by subject, the largest first. Returns how many are in @largest. */
static size_t rank_costs(const struct costs *costs, uint32_t kinds, struct cost *largest)
{
	size_t nr_costs = 0;
	size_t nr_subjects = 0;

	for (size_t i = 0; i < costs->nr_items; i++)
		if (kinds & COST_BIT(costs->items[i].kind) && costs->items[i].reason)
			largest[nr_costs++] = costs->items[i];
	array_sort(largest, nr_costs, compare_subjects);
	for (size_t i = 0; i < nr_costs; i++) {
		if (nr_subjects &&
		    !strcmp(subject_of(&largest[nr_subjects - 1]), subject_of(&largest[i]))) {
			largest[nr_subjects - 1].ns += largest[i].ns;
			largest[nr_subjects - 1].samples += largest[i].samples;
		} else {
			largest[nr_subjects++] = largest[i];
		}
	}
	array_sort(largest, nr_subjects, compare_sizes);
	return nr_subjects;
}

static bool is_mostly_guessed(const struct costs *costs, uint32_t kinds)
{
	double balance_ns = 0;

	for (size_t i = 0; i < costs->nr_items; i++)
		if (kinds & COST_BIT(costs->items[i].kind))
			balance_ns += costs->items[i].is_guess ? costs->items[i].ns :
								 -costs->items[i].ns;
	return balance_ns > 0;
}

static double percent_of(double ns, double whole_ns)
{
	return fmin(100 * ns / whole_ns, 100);
}

/* @room has space for all the costs. */
static int try_rule(struct trial *trial, const struct rule *rule, struct cost *room)
{
	const struct costs *costs = &trial->costs;
	const struct observation *seen = costs->seen;
	const uint32_t own = (rule->kinds | (rule->more_kinds ? rule->more_kinds(costs) : 0)) &
			     trial->open_kinds;
	const uint32_t taken = own | (rule->symptoms & trial->open_kinds);
	const double nr_vcpus = (double)MAX(seen->nr_vcpus, 1);
	const struct cost worst = worst_vcpu(costs, taken);
	struct finding *finding;
	double percent;

	if (!worst.vcpu || !(worst_vcpu(costs, own).ns >= trial->threshold_ns))
		return 0;
	finding = array_push(trial->verdict->findings, trial->verdict->nr_findings);
	if (!finding)
		return fail_no_memory();
	percent = percent_of(costs_ns(costs, taken), seen->duration_ns * nr_vcpus);
	*finding = (struct finding){
		.rule = rule,
		.lost_ns_per_second = (uint64_t)(percent / 100 * nr_vcpus * 1e9),
		.percent = percent,
		.worst_percent = percent_of(worst.ns, seen->duration_ns),
		.worst_vcpu = worst.vcpu->id,
		.is_likely = is_mostly_guessed(costs, own),
		.cure = rule->cure,
		.arguments = rule->arguments,
	};
	rule->explain(finding, &(struct proof){ seen, costs, costs_sum(costs, own), room,
						rank_costs(costs, own, room) });
	trial->open_kinds &= ~taken;
	return 0;
}

/* A cost that no rule takes must not pass for health. */
static void find_unexplained(const struct trial *trial, struct cost *room)
{
	const uint32_t faults = trial->open_kinds & COSTS_OF_FAULTS;
	const struct cost in_faults = worst_vcpu(&trial->costs, faults);
	const struct cost in_others = worst_vcpu(&trial->costs, COST_BIT(COST_UNEXPLAINED));
	const double ns = fmax(in_faults.ns, in_others.ns);
	struct vm_verdict *verdict = trial->verdict;

	if (ns < trial->threshold_ns)
		return;
	verdict->unexplained_percent = percent_of(ns, trial->costs.seen->duration_ns);
	if (in_faults.ns <= in_others.ns &&
	    rank_costs(&trial->costs, COST_BIT(COST_UNEXPLAINED), room))
		verdict->unexplained = exit_label(room);
	else if (in_faults.ns > in_others.ns)
		verdict->unexplained =
			(struct exit_label){ "page faults, as at the first touch of memory" };
	else
		verdict->unexplained = (struct exit_label){ "sleep in the host's kernel" };
}

int finding_compare(const struct finding *a, const struct finding *b)
{
	return COMPARE(b->lost_ns_per_second, a->lost_ns_per_second) ?:
		       strcmp(a->rule->id, b->rule->id);
}

static int compare_findings(const void *left, const void *right)
{
	return finding_compare(left, right);
}

static int try_rules(struct trial *trial)
{
	struct cost *room = calloc(trial->costs.nr_items + 1, sizeof(*room));
	int err = 0;

	if (!room)
		return fail_no_memory();
	for (const struct rule *const *rule = rules; *rule && !err; rule++)
		err = try_rule(trial, *rule, room);
	if (!err)
		find_unexplained(trial, room);
	free(room);
	return err;
}

static int judge_vm(struct vm_verdict *verdict, const struct observation *seen,
		    double threshold_percent)
{
	struct trial trial = { .threshold_ns = seen->duration_ns * threshold_percent / 100,
			       .open_kinds = UINT32_MAX,
			       .verdict = verdict };
	int err = costs_build(&trial.costs, seen);

	*verdict = (struct vm_verdict){ seen->vm, seen->nr_vcpus, seen->duration_ns,
					.budget = seen->has_budget ? seen->budget :
								     (struct time_budget){} };
	err = err ?: try_rules(&trial);
	array_sort(verdict->findings, verdict->nr_findings, compare_findings);
	free(trial.costs.items);
	return err;
}

static uint64_t lost_ns_of(const struct vm_verdict *verdict)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < verdict->nr_findings; i++)
		ns += verdict->findings[i].lost_ns_per_second;
	return ns;
}

static int compare_vms(const void *left, const void *right)
{
	const struct vm_verdict *a = left;
	const struct vm_verdict *b = right;
	const int order = COMPARE(lost_ns_of(b), lost_ns_of(a)) ?:
				  COMPARE(b->unexplained_percent, a->unexplained_percent);

	return order ?: COMPARE(a->vm->pid, b->vm->pid) ?: COMPARE(a->vm->id, b->vm->id);
}

int verdict_reach(struct verdict *verdict, const struct interval *interval,
		  const struct verdict_spec *spec)
{
	struct observations all;
	int err = observations_build(&all, interval, spec->metadata, spec->selection);

	*verdict = (struct verdict){ .vms = calloc(all.nr_items + 1, sizeof(*verdict->vms)) };
	if (!verdict->vms) {
		observations_free(&all);
		return fail_no_memory();
	}
	for (size_t i = 0; i < all.nr_items && !err; i++) {
		err = judge_vm(&verdict->vms[verdict->nr_vms++], &all.items[i],
			       spec->threshold_percent);
		verdict_add_gaps(verdict, &all.items[i]);
	}
	for (size_t i = 0; i < interval->nr_events; i++)
		verdict->nr_dropped += snapshot_dropped(&interval->snapshots[i]);
	array_sort(verdict->vms, verdict->nr_vms, compare_vms);
	observations_free(&all);
	return err;
}

void verdict_free(struct verdict *verdict)
{
	for (size_t i = 0; i < verdict->nr_vms; i++)
		free(verdict->vms[i].findings);
	free(verdict->vms);
	*verdict = (struct verdict){};
}
