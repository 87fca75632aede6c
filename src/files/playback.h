/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Plays files back as the live report would have printed them: selected, and cut into reports. */
#pragma once

#include <errno.h>

#include "src/files/reading.h"
#include "src/recording/reader.h"

struct playback {
	struct reading reading; /* first, so that it stands for the whole */
	/* Gets "sum" each time that a report is due. Without it, the sum is left for the caller. */
	int (*show)(struct playback *playback);
	uint64_t step_ns; /* between reports, or 0 for one at the end; show() may change it */
	bool keeps_recorded_cuts; /* then the step is only for perf's files */

	struct interval sum;
	struct coverage coverage; /* what holds for all of the sum */
	uint64_t nr_intervals;
	uint64_t nr_shown;

	struct recordings recordings;
	bool has_begun;
	bool has_news; /* the sum has more than was shown */
	bool has_described_file;
	bool times_whole_exits;
	uint64_t first_ns; /* these two are of the files, whatever was selected */
	uint64_t last_ns;
	uint64_t start_ns; /* of the first step */
	uint64_t from_ns;
	uint64_t to_ns;
	int64_t step; /* that the news are in */
	enum event_kind kinds[NR_EVENT_KINDS];
	size_t nr_kinds;
};

/* Borrows @options. */
struct playback playback_new(const struct options *options);
void playback_free(struct playback *playback);

/* What can be read of a damaged file is shown, and this still returns 0. */
int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths);

/* For the exit status, once all is printed. */
static inline int playback_verdict(const struct playback *playback)
{
	return playback->reading.is_damaged ? -EBADMSG : 0;
}
