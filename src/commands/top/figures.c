// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/figures.h"

#include "src/base/log.h"

static void set_measured(struct figures *figures, const struct measured *measured)
{
	figures->measured = *measured;
	for (size_t i = 0; i < measured->nr_events; i++) {
		figures->histories[i].max_bytes = HISTORY_MAX_BYTES / measured->nr_events;
		figures->histories[i].end_step = figures->backlog_step;
	}
}

int figures_init(struct figures *figures, const struct measured *measured,
		 const struct selection *selection)
{
	struct vm *others = vm_new(UINT32_MAX, 0, "earlier VMs");

	*figures = (struct figures){
		.selection = selection,
		.nr_filtered_events = measured->nr_events,
		.ended_vms.others = others,
	};
	if (!others)
		return fail_no_memory();
	others->has_ended = true;
	set_measured(figures, measured);
	return 0;
}

void figures_free(struct figures *figures)
{
	interval_free(&figures->latest);
	interval_free(&figures->total);
	interval_free(&figures->backlog);
	interval_free(&figures->earlier);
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
	int err = interval_select(interval, figures->selection, figures->nr_filtered_events);

	figures->backlog_step = end_step;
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
	figures->latest_step = figures->backlog_step;

	err = accumulate(figures, &figures->total, &figures->latest, focus);
	err = err ?: ended_vms_fold(&figures->ended_vms, &figures->earlier, focus->vm);
	return err ?: ended_vms_fold(&figures->ended_vms, &figures->latest, focus->vm);
}

int figures_extend(struct figures *figures, const struct measured *measured,
		   const struct focus *focus)
{
	const int err = figures_publish(figures, focus) ?:
				interval_add(&figures->earlier, &figures->total);

	for (size_t i = 0; i < figures->measured.nr_events; i++)
		figures->earlier_ns[i] += figures->total.duration_ns;
	interval_reset(&figures->total);
	/* It lacks what is now to be shown. */
	interval_reset(&figures->latest);
	set_measured(figures, measured);
	return err;
}

int figures_take_recorded(struct figures *figures, bool sums)
{
	const struct interval *shown = browser_shown(figures->browser);
	struct measured *measured = &figures->measured;
	int err;

	interval_free(&figures->latest);
	interval_free(&figures->total);
	measured->metadata = figures->browser->metadata;
	measured->metadata.interval_ns = figures->browser->step_ns;
	measured->nr_events = shown->nr_events;
	for (size_t i = 0; i < shown->nr_events; i++) {
		measured->events[i] = shown->snapshots[i].event;
		/* So that the total has them in the same order. */
		interval_snapshot_of(&figures->total, measured->events[i]);
	}
	figures->latest_step = 1;
	err = interval_add(&figures->latest, shown);
	if (sums)
		return err ?: browser_add_total(figures->browser, &figures->total);
	return err ?: interval_add(&figures->total, shown);
}

void figures_reset(struct figures *figures)
{
	if (figures->browser)
		figures->browser->total_from_ns = figures->latest.start_ns +
						  figures->latest.duration_ns / 2;
	interval_reset(&figures->total);
	interval_free(&figures->backlog);
	interval_free(&figures->earlier);
	memset(figures->earlier_ns, 0, sizeof(figures->earlier_ns));
}

size_t figures_find_event(const struct figures *figures, enum event_kind kind)
{
	size_t i = 0;

	while (i < figures->measured.nr_events && figures->measured.events[i]->kind != kind)
		i++;
	return i;
}

void figures_plot(const struct figures *figures, size_t event, const struct focus *focus,
		  bool omits_idle, struct heatmap *map)
{
	if (figures->browser)
		browser_plot(figures->browser, figures->measured.events[event]->kind, focus,
			     omits_idle, map);
	/* The history keeps exits under their original VMs, so it has none for "earlier VMs". */
	else if (focus->vm == figures->ended_vms.others)
		heatmap_mark_unknown(map, (struct heatmap_range){ 0, (int64_t)map->nr_columns });
	else
		history_plot(&figures->histories[event], focus, omits_idle, figures->latest_step,
			     map);
}
