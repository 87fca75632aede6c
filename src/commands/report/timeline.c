// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/report/timeline.h"

#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"

bool timeline_shows_dates(const struct timeline *timeline)
{
	return !timeline->metadata->counts_from_boot && timeline->column_ns >= 100 * NSEC_PER_MSEC;
}

struct caption timeline_label(const struct timeline *timeline, size_t column)
{
	const uint64_t offset_ns = column * timeline->column_ns;
	const bool spans_days = timeline->nr_columns * timeline->column_ns > NSEC_PER_DAY;
	struct caption caption;

	if (timeline_shows_dates(timeline))
		snprintf(caption.text, sizeof(caption.text), "%s",
			 timestamp_local(timeline->start_ns + offset_ns,
					 spans_days ? "%m-%d %H:%M" : "%H:%M:%S", 0)
				 .text);
	else
		snprintf(caption.text, sizeof(caption.text), "%s%s", column ? "+" : "0",
			 column ? duration_format(offset_ns).text : "");
	return caption;
}

struct caption picture_title(const struct timeline *timeline, const struct picture *picture)
{
	const bool has_dates = !timeline->metadata->counts_from_boot;
	char dropped[40] = "";
	struct caption caption;

	if (picture->dropped)
		snprintf(dropped, sizeof(dropped), " (%" PRIu64 " lost)", picture->dropped);
	snprintf(caption.text, sizeof(caption.text),
		 "%s: %" PRIu64 " samples%s%s%s, %s to a column", picture->event->name,
		 picture->samples, dropped, has_dates ? " from " : "",
		 has_dates ? timestamp_local(timeline->start_ns, DATE_AND_TIME, 0).text : "",
		 duration_format(timeline->column_ns).text);
	return caption;
}

static int add_picture(struct timeline *timeline, const struct event *event, const struct vm *vm)
{
	struct picture *picture = array_push(timeline->pictures, timeline->nr_pictures);
	int err;

	if (!picture)
		return fail_no_memory();
	*picture = (struct picture){ .event = event, .vm = vm_get((struct vm *)vm) };
	err = heatmap_init(&picture->map, timeline->max_columns);
	heatmap_mark_unknown(&picture->map,
			     (struct heatmap_range){ 0, (int64_t)timeline->max_columns });
	return err;
}

struct picture *timeline_picture_of(const struct timeline *timeline, const struct vm *vm)
{
	for (size_t i = timeline->nr_events; i < timeline->nr_pictures; i++)
		if (timeline->pictures[i].vm == vm)
			return &timeline->pictures[i];
	return NULL;
}

static int begin(struct timeline *timeline, const struct playback *playback,
		 const struct interval *first)
{
	const struct contents *contents = &playback->contents;
	int err = 0;

	timeline->metadata = &contents->common;
	timeline->start_ns = first->start_ns;
	timeline->column_ns = MAX(playback->step_ns, playback->reader.metadata.interval_ns);
	for (size_t i = 0; i < contents->nr_kinds && !err; i++)
		err = add_picture(timeline, &playback->reader.events[contents->kinds[i]], NULL);
	timeline->nr_events = timeline->nr_pictures;
	return err;
}

/* The columns that @interval covers. Rounded, so that timer jitter does not smear it over two. */
static struct heatmap_range range_of(const struct timeline *timeline,
				     const struct interval *interval)
{
	const uint64_t column_ns = timeline->column_ns;
	const uint64_t length_ns = interval->end_ns - interval->start_ns;
	const uint64_t start_ns = interval->start_ns - MIN(interval->start_ns, timeline->start_ns);
	const uint64_t length = MAX((length_ns + column_ns / 2) / column_ns, 1);

	return (struct heatmap_range){ (int64_t)((start_ns + length_ns / length / 2) / column_ns),
				       (int64_t)length };
}

static struct heatmap_range make_room(struct timeline *timeline, const struct interval *interval)
{
	struct heatmap_range range = range_of(timeline, interval);

	while ((uint64_t)range.first + (uint64_t)range.length > timeline->max_columns) {
		for (size_t i = 0; i < timeline->nr_pictures; i++)
			heatmap_halve(&timeline->pictures[i].map);
		timeline->nr_columns = howmany(timeline->nr_columns, 2);
		timeline->column_ns *= 2;
		range = range_of(timeline, interval);
	}
	timeline->nr_columns = MAX(timeline->nr_columns, (size_t)(range.first + range.length));
	return range;
}

static void add_exits(struct picture *picture, struct heatmap_range range,
		      const struct group *group)
{
	for (size_t i = 0; picture && i < group->nr_lines; i++) {
		const struct histogram *histogram = &group->lines[i].stats->histogram;

		heatmap_add(&picture->map, range, histogram->bins, histogram->nr_bins);
	}
	if (picture)
		picture->samples += group->samples;
}

static void add_stops(struct picture *picture, struct heatmap_range range,
		      const struct vcpu_status *status)
{
	for (int64_t column = range.first; picture && column < range.first + range.length; column++)
		picture->map.columns[column].stopped_ns +=
			(double)MAX(status->paused_ns, status->throttled_ns) / (double)range.length;
}

static int note_vm(struct timeline *timeline, const struct vm *vm)
{
	size_t place = 0;

	while (place < timeline->nr_vms && timeline->vms[place] != vm)
		place++;
	if (place == timeline->nr_vms && place < ARRAY_SIZE(timeline->vms))
		timeline->vms[timeline->nr_vms++] = vm_get((struct vm *)vm);
	if (timeline->nr_pictures - timeline->nr_events == timeline->max_vms ||
	    timeline_picture_of(timeline, vm))
		return 0;
	return add_picture(timeline, timeline->pictures->event, vm);
}

static int add_view(struct timeline *timeline, size_t place, struct heatmap_range range,
		    const struct view *view)
{
	int err = 0;

	if (view->interval->state != SOURCE_SILENT)
		heatmap_mark_known(&timeline->pictures[place].map, range);
	timeline->pictures[place].dropped += snapshot_dropped(view->snapshot);
	for (size_t i = 0; i < view->nr_groups && !err; i++) {
		const struct group *group = &view->groups[i];

		err = group->vm ? note_vm(timeline, group->vm) : 0;
		add_exits(&timeline->pictures[place], range, group);
		if (!err && !place)
			add_exits(timeline_picture_of(timeline, group->vm), range, group);
	}
	for (size_t i = 0; i < view->nr_statuses && !err; i++) {
		err = note_vm(timeline, view->statuses[i]->vm);
		add_stops(&timeline->pictures[place], range, view->statuses[i]);
		if (!err && !place)
			add_stops(timeline_picture_of(timeline, view->statuses[i]->vm), range,
				  view->statuses[i]);
	}
	return err;
}

int timeline_add(struct timeline *timeline, struct playback *playback,
		 const struct interval *interval)
{
	const struct view_spec spec = { .selection = *timeline->selection,
					.grouping = MIN(playback->spec.view->grouping, BY_VM),
					.sort_key = sort_keys };
	struct heatmap_range range;
	int err = timeline->column_ns ? 0 : begin(timeline, playback, interval);

	if (err)
		return err;
	range = make_room(timeline, interval);
	playback->step_ns = timeline->column_ns;
	for (size_t place = 0; place < timeline->nr_events; place++) {
		for (size_t i = 0; i < interval->nr_events && !err; i++) {
			struct view view;

			if (interval->snapshots[i].event != timeline->pictures[place].event)
				continue;
			err = view_build(&view, interval, i, &spec) ?:
				      add_view(timeline, place, range, &view);
			view_free(&view);
		}
	}
	return err;
}

void timeline_finish(struct timeline *timeline, uint32_t max_rows)
{
	for (size_t i = 0; i < timeline->nr_pictures; i++) {
		struct heatmap *map = &timeline->pictures[i].map;

		map->nr_columns = timeline->nr_columns;
		for (size_t column = 0; i >= timeline->nr_events && column < map->nr_columns;
		     column++)
			map->columns[column].is_unknown =
				timeline->pictures->map.columns[column].is_unknown;
		heatmap_fit(map, max_rows);
	}
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_pictures; i++) {
		heatmap_free(&timeline->pictures[i].map);
		vm_put(timeline->pictures[i].vm);
	}
	for (size_t i = 0; i < timeline->nr_vms; i++)
		vm_put(timeline->vms[i]);
	free(timeline->pictures);
}
