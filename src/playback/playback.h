/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Plays files back as the live report would have printed them: selected, and cut into reports. */
#pragma once

#include <errno.h>

#include "src/files/recording/recording.h"

struct playback_spec {
	const struct view_spec *view;
	struct schedule_spec schedule;
	struct source_spec source;
	struct time_window window;
	const struct guest_files *guest;
	bool needs_breakdown;
};

/* From the struct options of src/cli. */
#define PLAYBACK_SPEC_OF(options)                                                          \
	((struct playback_spec){ &(options)->view, (options)->schedule, (options)->source, \
				 (options)->window, &(options)->guest,                     \
				 (options)->output.shows_breakdown })

struct playback {
	/* The caller may set these three. */
	/* Gets "sum" each time that a report is due. Without it, the sum is left for the caller. */
	int (*show)(struct playback *playback);
	uint64_t step_ns; /* between reports, or 0 for one at the end; show() may change it */
	bool keeps_recorded_cuts; /* shows each interval of a recording, whatever the step */

	struct interval sum;
	struct filter_text filter_text; /* the filters that all of the sum was recorded with */
	uint64_t nr_intervals;		/* that were selected */
	uint64_t nr_shown;
	enum event_kind kinds[NR_EVENT_KINDS]; /* the events that are played */
	size_t nr_kinds;
	struct file_reader reader;

	/* The rest is private. */
	struct playback_spec spec;
	struct recordings recordings;
	bool has_begun;
	bool has_unshown; /* the sum has more than was shown */
	bool has_described_file;
	bool times_whole_exits;
	uint64_t first_ns; /* these two are of the files, whatever was selected */
	uint64_t last_ns;
	uint64_t start_ns; /* of the first step */
	uint64_t from_ns;
	uint64_t to_ns;
	int64_t step; /* the number of the step that the unshown intervals are in */
};

/* Borrows what @spec points to. */
struct playback playback_new(struct playback_spec spec);
void playback_free(struct playback *playback);

/* What can be read of a damaged file is shown, and this still returns 0. */
int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths);

/* For the exit status, once all is printed. */
static inline int playback_verdict(const struct playback *playback)
{
	return playback->reader.is_damaged ? -EBADMSG : 0;
}
