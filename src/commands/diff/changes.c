// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/diff/changes.h"

#include <math.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"

/* --fail-above ignores reasons that are too rare to be anything but noise. */
enum { MIN_SHARE_PERCENT = 1, MIN_P99_SAMPLES = 100 };

static struct side_figures figures_of(const struct stats *stats, uint64_t duration_ns)
{
	const double seconds = (double)MAX(duration_ns, 1) / NSEC_PER_SEC;

	return (struct side_figures){
		.samples = stats->samples,
		.values[MEASURE_RATE] = (double)stats->samples / seconds,
		.values[MEASURE_MEAN] = stats_mean_ns(stats),
		.values[MEASURE_P99] = (double)stats_percentile_ns(stats, 990),
		.load_ns = (double)stats->total_ns / seconds,
	};
}

/* By name, as exit codes differ between CPU vendors. */
static int compare_reasons(const void *left, const void *right)
{
	const struct reason *a = &((const struct change *)left)->reason;
	const struct reason *b = &((const struct change *)right)->reason;

	return strcasecmp(reason_label(a).text, reason_label(b).text);
}

static int compare_effects(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;

	return COMPARE(a->reason.is_idle, b->reason.is_idle)			     ?:
		       COMPARE(fabs(change_effect_ns(b)), fabs(change_effect_ns(a))) ?:
		       compare_reasons(a, b);
}

static struct side_time time_of(const struct view *view)
{
	struct side_time time = { .budget = time_budget_of(view, NULL, ALL_VCPUS) };

	for (size_t i = 0; i < view->nr_statuses; i++) {
		time.paused_ns += view->statuses[i]->paused_ns;
		time.throttled_ns += view->statuses[i]->throttled_ns;
	}
	return time;
}

static int add_side(struct comparison *comparison, size_t place)
{
	const struct side *side = &comparison->sides[place];
	const uint64_t duration_ns = side->interval->duration_ns;
	struct stats busy = {};
	struct view view;
	int err = view_build(&view, side->interval,
			     (size_t)(side->snapshot - side->interval->snapshots), side->spec);

	for (size_t i = 0; !err && view.nr_groups && i < view.groups->nr_lines; i++) {
		const struct line *line = &view.groups->lines[i];
		struct change *change = array_push(comparison->changes, comparison->nr_changes);

		if (!change) {
			err = fail_no_memory();
			break;
		}
		*change = (struct change){ .reason = line->reason };
		change->sides[place] = figures_of(line->stats, duration_ns);
		err = line->reason.is_idle ? 0 : stats_add(&busy, line->stats);
	}
	comparison->total.sides[place] = figures_of(&busy, duration_ns);
	comparison->times[place] = time_of(&view);
	stats_free(&busy);
	view_free(&view);
	return err;
}

static bool join(struct change *change, const struct change *other)
{
	const size_t place = other->sides[AFTER].samples ? AFTER : BEFORE;

	if (compare_reasons(change, other) || change->sides[place].samples)
		return false;
	change->sides[place] = other->sides[place];
	return true;
}

int comparison_make(struct comparison *comparison)
{
	const int err = add_side(comparison, BEFORE) ?: add_side(comparison, AFTER);
	struct change *changes = comparison->changes;
	bool has_halts = comparison->sides[BEFORE].snapshot->event->kind == EVENT_VMEXIT;
	size_t nr_kept = 0;

	array_sort(changes, comparison->nr_changes, compare_reasons);
	for (size_t i = 0; i < comparison->nr_changes; i++)
		if (!nr_kept || !join(&changes[nr_kept - 1], &changes[i]))
			changes[nr_kept++] = changes[i];
	comparison->nr_changes = nr_kept;
	array_sort(changes, nr_kept, compare_effects);
	/* Halts are sorted last. */
	has_halts |= nr_kept && changes[nr_kept - 1].reason.is_idle;
	snprintf(comparison->total.reason.name, REASON_NAME_SIZE,
		 has_halts ? "all but halts" : "all");
	return err;
}

const char *change_status(const struct change *change)
{
	if (!change->sides[BEFORE].samples)
		return "new";
	return change->sides[AFTER].samples ? "both" : "vanished";
}

double change_percent(const struct change *change, enum measure measure)
{
	const double before = change->sides[BEFORE].values[measure];

	if (!change->sides[AFTER].samples || before <= 0)
		return NAN;
	return (change->sides[AFTER].values[measure] / before - 1) * 100;
}

size_t comparison_differences(const struct comparison *comparison,
			      struct difference differences[MAX_DIFFERENCES])
{
	const struct file_metadata *a = comparison->sides[BEFORE].metadata;
	const struct file_metadata *b = comparison->sides[AFTER].metadata;
	struct difference facts[MAX_DIFFERENCES] = {
		{ "backend", { a->backend->name, b->backend->name } },
		{ "hostname", { a->host.hostname, b->host.hostname } },
		{ "kernel", { a->host.kernel, b->host.kernel } },
		{ "cpu_vendor", { a->host.cpu_vendor, b->host.cpu_vendor } },
		{ "reasons",
		  { *a->filter_text.reasons ? a->filter_text.reasons : "all",
		    *b->filter_text.reasons ? b->filter_text.reasons : "all" } },
	};
	size_t nr_facts = 0;
	size_t count = 0;

	while (facts[nr_facts].name)
		nr_facts++;
	for (const struct setting *each = a->host.settings;
	     each < a->host.settings + a->host.nr_settings; each++)
		facts[nr_facts++] = (struct difference){
			each->name, { each->value, host_setting(&b->host, each->name) ?: "" }
		};
	for (size_t i = 0; i < nr_facts; i++)
		if (*facts[i].values[BEFORE] && *facts[i].values[AFTER] &&
		    strcmp(facts[i].values[BEFORE], facts[i].values[AFTER]) != 0)
			differences[count++] = facts[i];
	return count;
}

static bool matters(const struct change *change, const struct side_figures *total)
{
	const struct side_figures *after = &change->sides[AFTER];

	if (!after->samples)
		return false;
	return percent(after->samples, MAX(total->samples, after->samples)) >= MIN_SHARE_PERCENT ||
	       (!change->reason.is_idle &&
		after->load_ns * 100 >= total->load_ns * MIN_SHARE_PERCENT);
}

/* The guest chooses how long a halt lasts, so only a halt's rate is judged. */
static bool is_judged(const struct change *change, enum measure measure)
{
	if (measure != MEASURE_RATE && change->reason.is_idle)
		return false;
	return measure != MEASURE_P99 ||
	       MIN(change->sides[BEFORE].samples, change->sides[AFTER].samples) >= MIN_P99_SAMPLES;
}

size_t comparison_judge(const struct comparison *comparison, double limit_percent)
{
	static const char *const words[NR_MEASURES] = { "rate", "mean", "p99" };
	const char *event = comparison->sides[AFTER].snapshot->event->name;
	size_t count = 0;

	/* The last pass judges the total, as reasons that are each too rare can still add up. */
	for (size_t i = 0; i <= comparison->nr_changes; i++) {
		const bool is_total = i == comparison->nr_changes;
		const struct change *change = is_total ? &comparison->total :
							 &comparison->changes[i];

		if (!matters(change, &comparison->total.sides[AFTER]) || (is_total && count))
			continue;
		if (!change->sides[BEFORE].samples) {
			notice("%s %s is new", event, reason_label(&change->reason).text);
			count++;
		}
		for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
			if (!is_judged(change, measure) ||
			    !isgreater(change_percent(change, measure), limit_percent))
				continue;
			notice("%s %s: its %s rose by %.1f%%", event,
			       reason_label(&change->reason).text, words[measure],
			       change_percent(change, measure));
			count++;
		}
	}
	return count;
}

size_t comparison_judge_throttling(const struct comparison *comparison, double limit_percent)
{
	double shares[NR_SIDES];

	for (size_t side = 0; side < NR_SIDES; side++)
		shares[side] = percent(comparison->times[side].throttled_ns,
				       comparison->sides[side].interval->duration_ns);
	if (shares[AFTER] < MIN_SHARE_PERCENT ||
	    shares[AFTER] <= shares[BEFORE] * (1 + limit_percent / 100))
		return 0;
	notice("throttling by the VMM rose from %.1f%% of the time to %.1f%%", shares[BEFORE],
	       shares[AFTER]);
	return 1;
}
