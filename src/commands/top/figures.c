// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/figures.h"

#include "src/base/log.h"

int figures_init(struct figures *figures, const struct plan *plan,
		 const struct selection *selection)
{
	struct vm *departed = vm_new(UINT32_MAX, 0, "earlier VMs");

	*figures = (struct figures){
		.plan = plan,
		.selection = selection,
		.afterlife.departed = departed,
	};
	if (!departed)
		return fail_no_memory();
	departed->has_ended = true;
	for (size_t i = 0; i < plan->nr_events; i++)
		figures->histories[i].max_bytes = HISTORY_MAX_BYTES / plan->nr_events;
	return 0;
}

void figures_free(struct figures *figures)
{
	period_free(&figures->latest);
	period_free(&figures->total);
	period_free(&figures->backlog);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		history_free(&figures->histories[i]);
	vm_put(figures->afterlife.departed);
	figures->afterlife.departed = NULL;
}

static bool has_backlog(const struct figures *figures)
{
	return figures->backlog.snapshots->event;
}

static int accumulate(struct figures *figures, struct period *sum, const struct period *next,
		      const struct focus *focus)
{
	const int err = period_extend(sum, next);

	period_place_ended(sum, &figures->afterlife, focus->vm);
	return err ?: period_fold_ended(sum, &figures->afterlife, focus->vm);
}

int figures_add(struct figures *figures, struct snapshot *snapshots, uint64_t end_tick,
		const struct focus *focus)
{
	const size_t nr_events = figures->plan->nr_events;
	struct period interval = {};
	int err = period_fill(&interval, snapshots, nr_events, figures->selection);

	for (size_t i = 0; i < nr_events && !err; i++)
		err = history_add(&figures->histories[i], &interval.snapshots[i], end_tick, focus);
	if (!has_backlog(figures)) {
		figures->backlog = interval;
		return err;
	}
	/* The screen is paused, which may last for days. */
	err = err ?: accumulate(figures, &figures->backlog, &interval, focus);
	period_free(&interval);
	return err;
}

int figures_publish(struct figures *figures, const struct focus *focus)
{
	int err;

	if (!has_backlog(figures))
		return 0;
	period_free(&figures->latest);
	figures->latest = figures->backlog;
	figures->backlog = (struct period){};
	figures->latest_tick = figures->histories->end_tick;

	err = accumulate(figures, &figures->total, &figures->latest, focus);
	return err ?: period_fold_ended(&figures->latest, &figures->afterlife, focus->vm);
}

void figures_reset(struct figures *figures)
{
	period_reset(&figures->total);
	period_free(&figures->backlog);
}

void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map)
{
	/* The history has its exits under the VMs that made them. */
	if (focus->vm == figures->afterlife.departed)
		heatmap_mark_unknown(map, (struct heatmap_span){ 0, (int64_t)map->nr_columns });
	else
		history_plot(&figures->histories[event], focus, omits_idle, figures->latest_tick,
			     map);
}
