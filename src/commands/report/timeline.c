// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/report/timeline.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/playback/playback.h"

enum {
	DEFAULT_WIDTH = 80,
	MIN_COLUMNS = 8,
	MAX_COLUMNS = 1000,
};

struct timeline {
	struct playback playback;
	struct heatmap maps[NR_EVENT_KINDS];
	struct picture pictures[NR_EVENT_KINDS];
	size_t nr_pictures;
	size_t max_columns;
	size_t nr_columns;
	uint64_t start_ns;
	uint64_t column_ns;
};

struct caption picture_time(const struct picture *picture, size_t column)
{
	const uint64_t offset_ns = column * picture->column_ns;
	const bool spans_days = picture->map->nr_columns * picture->column_ns >
				86400 * NSEC_PER_SEC;
	struct caption caption;

	if (picture->has_dates && picture->column_ns >= 100 * NSEC_PER_MSEC)
		snprintf(caption.text, sizeof(caption.text), "%s",
			 timestamp_local(picture->start_ns + offset_ns,
					 spans_days ? "%m-%d %H:%M" : "%H:%M:%S", 0)
				 .text);
	else
		snprintf(caption.text, sizeof(caption.text), "%s%s", column ? "+" : "0",
			 column ? duration_format(offset_ns).text : "");
	return caption;
}

struct caption picture_title(const struct picture *picture)
{
	char dropped[40] = "";
	struct caption caption;

	if (picture->dropped)
		snprintf(dropped, sizeof(dropped), " (%" PRIu64 " lost)", picture->dropped);
	snprintf(caption.text, sizeof(caption.text),
		 "%s: %" PRIu64 " samples%s%s%s, %s to a column", picture->event_name,
		 picture->samples, dropped, picture->has_dates ? " from " : "",
		 picture->has_dates ? timestamp_local(picture->start_ns, DATE_AND_TIME, 0).text :
				      "",
		 duration_format(picture->column_ns).text);
	return caption;
}

static size_t terminal_columns(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return CLAMP((size.ws_col ?: DEFAULT_WIDTH) - LABEL_WIDTH - 1, MIN_COLUMNS, MAX_COLUMNS);
}

static int begin(struct timeline *timeline)
{
	const struct playback *playback = &timeline->playback;
	int err = 0;

	timeline->start_ns = playback->sum.start_ns;
	timeline->column_ns = MAX(playback->step_ns, playback->reader.metadata.interval_ns);
	timeline->nr_pictures = playback->sum.nr_events;
	for (size_t i = 0; i < timeline->nr_pictures && !err; i++) {
		err = heatmap_init(&timeline->maps[i], timeline->max_columns);
		heatmap_mark_unknown(&timeline->maps[i], (struct heatmap_range){ 0, MAX_COLUMNS });
		timeline->pictures[i] = (struct picture){
			.map = &timeline->maps[i],
			.event_name = playback->sum.snapshots[i].event->name,
			.has_dates = !playback->reader.metadata.counts_from_boot,
		};
	}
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
			heatmap_halve(&timeline->maps[i]);
		timeline->nr_columns = howmany(timeline->nr_columns, 2);
		timeline->column_ns *= 2;
		range = range_of(timeline, interval);
	}
	timeline->playback.step_ns = timeline->column_ns;
	timeline->nr_columns = MAX(timeline->nr_columns, (size_t)(range.first + range.length));
	return range;
}

static int paint(struct timeline *timeline, size_t place, struct heatmap_range range)
{
	const struct snapshot *snapshot = &timeline->playback.sum.snapshots[place];
	struct view view;
	const int err = view_build(&view, &timeline->playback.sum, place,
				   timeline->playback.spec.view);

	if (timeline->playback.sum.state != SOURCE_SILENT)
		heatmap_mark_known(&timeline->maps[place], range);
	for (size_t i = 0; !err && view.nr_groups && i < view.groups->nr_lines; i++) {
		const struct histogram *histogram = &view.groups->lines[i].stats->histogram;

		heatmap_add(&timeline->maps[place], range, histogram->bins, histogram->nr_bins);
	}
	timeline->pictures[place].samples += view.samples;
	timeline->pictures[place].dropped += snapshot_dropped(snapshot);
	view_free(&view);
	return err;
}

static int add_interval(struct playback *playback)
{
	struct timeline *timeline = container_of(playback, struct timeline, playback);
	struct heatmap_range range;
	int err = timeline->column_ns ? 0 : begin(timeline);

	if (err)
		return err;
	range = make_room(timeline, &playback->sum);
	for (size_t i = 0; i < timeline->nr_pictures && !err; i++)
		err = paint(timeline, i, range);
	return err;
}

static int draw(struct timeline *timeline, const struct options *options, bool as_svg)
{
	for (size_t i = 0; i < timeline->nr_pictures; i++) {
		timeline->maps[i].nr_columns = timeline->nr_columns;
		heatmap_fit(&timeline->maps[i], as_svg ? SVG_ROWS : TEXT_ROWS);
		timeline->pictures[i].start_ns = timeline->start_ns;
		timeline->pictures[i].column_ns = timeline->column_ns;
	}
	(as_svg ? pictures_print_svg : pictures_print_text)(options->output.stream,
							    timeline->pictures,
							    timeline->nr_pictures);
	return stream_flush(options->output.stream);
}

int timeline_print(const struct options *options, bool as_svg)
{
	struct timeline timeline = {
		.playback = playback_new(playback_spec_of(options)),
		.max_columns = as_svg ? SVG_COLUMNS : terminal_columns(),
	};
	struct playback *playback = &timeline.playback;
	int err;

	if (options->view.grouping != BY_NOTHING)
		return fail_usage(
			"a heat map sums what it shows; in place of --by, choose with --vm or --vcpu");
	if (options->output.format != &format_text || options->schedule.is_cumulative ||
	    options->schedule.count)
		return fail_usage(
			"a heat map is text or --svg; leave out --format, --cumulative and -c");

	playback->show = add_interval;
	playback->shows_each_interval = true;
	playback->step_ns = options->schedule.interval_ns ?: NSEC_PER_MSEC;
	err = playback_run(playback, options->files, options->nr_files) ?:
		      draw(&timeline, options, as_svg);
	err = err ?: playback_damage_error(playback);
	for (size_t i = 0; i < timeline.nr_pictures; i++)
		heatmap_free(&timeline.maps[i]);
	playback_free(playback);
	return err;
}
