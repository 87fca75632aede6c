// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/figures.h"

#include "src/base/log.h"

int figures_init(struct figures *figures, const struct plan *plan,
		 const struct selection *selection)
{
	struct vm *others = vm_new(UINT32_MAX, 0, "earlier VMs");

	*figures = (struct figures){
		.plan = plan,
		.selection = selection,
		.ended_vms.others = others,
	};
	if (!others)
		return fail_no_memory();
	others->has_ended = true;
	for (size_t i = 0; i < plan->nr_events; i++)
		figures->histories[i].max_bytes = HISTORY_MAX_BYTES / plan->nr_events;
	return 0;
}

void figures_free(struct figures *figures)
{
	interval_free(&figures->latest);
	interval_free(&figures->total);
	interval_free(&figures->backlog);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		history_free(&figures->histories[i]);
	vm_put(figures->ended_vms.others);
	figures->ended_vms.others = NULL;
}

static bool has_backlog(const struct figures *figures)
{
	return figures->backlog.nr_events;
}

static int accumulate(struct figures *figures, struct interval *sum, const struct interval *next,
		      const struct focus *focus)
{
	const int err = interval_add(sum, next);

	ended_vms_update(&figures->ended_vms, sum, focus->vm);
	return err ?: ended_vms_fold(&figures->ended_vms, sum, focus->vm);
}

int figures_add(struct figures *figures, struct interval *interval, uint64_t end_step,
		const struct focus *focus)
{
	int err = interval_select(interval, figures->selection);

	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = history_add(&figures->histories[i], &interval->snapshots[i], end_step, focus);
	if (!has_backlog(figures))
		return interval_merge(&figures->backlog, interval) ?: err;
	/* A backlog means that the screen is paused, maybe for days, so fold its ended VMs too. */
	err = err ?: accumulate(figures, &figures->backlog, interval, focus);
	interval_free(interval);
	return err;
}

int figures_publish(struct figures *figures, const struct focus *focus)
{
	int err;

	if (!has_backlog(figures))
		return 0;
	interval_free(&figures->latest);
	figures->latest = figures->backlog;
	figures->backlog = (struct interval){};
	figures->latest_step = figures->histories->end_step;

	err = accumulate(figures, &figures->total, &figures->latest, focus);
	return err ?: ended_vms_fold(&figures->ended_vms, &figures->latest, focus->vm);
}

void figures_reset(struct figures *figures)
{
	interval_reset(&figures->total);
	interval_free(&figures->backlog);
}

void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map)
{
	/* The history keeps exits under their original VMs, so it has none for "earlier VMs". */
	if (focus->vm == figures->ended_vms.others)
		heatmap_mark_unknown(map, (struct heatmap_range){ 0, (int64_t)map->nr_columns });
	else
		history_plot(&figures->histories[event], focus, omits_idle, figures->latest_step,
			     map);
}
