// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "report --heatmap" and "--svg": a heat map for each event. */
#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/report/report.h"
#include "src/commands/report/timeline.h"

enum { MIN_COLUMNS = 8, MAX_COLUMNS = 1000 };

struct heatmaps {
	struct playback playback;
	struct timeline timeline;
};

static int add_interval(struct playback *playback)
{
	return timeline_add(&container_of(playback, struct heatmaps, playback)->timeline, playback,
			    &playback->sum);
}

int heatmaps_print(const struct options *options, bool as_svg)
{
	const int room = terminal_width() - LABEL_WIDTH - 1;
	struct playback_spec spec = playback_spec_of(options);
	struct view_spec view = options->view;
	struct heatmaps maps = {
		.timeline.selection = &view.selection,
		.timeline.max_columns = as_svg ? SVG_COLUMNS :
						 CLAMP(room, MIN_COLUMNS, MAX_COLUMNS),
	};
	FILE *stream = as_svg ? stdout : options->output.stream;
	int err;

	if (options->view.grouping != BY_NOTHING)
		return fail_usage(
			"a heat map sums what it shows; in place of --by, choose with --vm or --vcpu");
	if (options->output.format != &format_text || options->schedule.is_cumulative ||
	    options->schedule.count)
		return fail_usage(
			"a heat map is text or --svg; leave out --format, --cumulative and -c");

	view.grouping = as_svg ? BY_VM : BY_NOTHING; /* to name them */
	spec.view = &view;
	maps.playback = playback_new(spec);
	maps.playback.show = add_interval;
	maps.playback.shows_each_interval = true;
	maps.playback.step_ns = options->schedule.interval_ns ?: NSEC_PER_MSEC;
	err = playback_run(&maps.playback, options->files, options->nr_files);
	if (!err) {
		timeline_finish(&maps.timeline, as_svg ? SVG_ROWS : TEXT_ROWS);
		(as_svg ? timeline_print_svg : timeline_print_text)(stream, &maps.timeline);
		err = stream_flush(stream) ?: playback_damage_error(&maps.playback);
	}
	timeline_free(&maps.timeline);
	playback_free(&maps.playback);
	return err;
}
