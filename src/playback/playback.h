/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads recordings and perf.data files in the order of time, selects the intervals in the window,
 * and sums them into reports, as a live run would. A "step" is the time that one report covers
 * (--interval).
 */
#pragma once

#include <errno.h>

#include "src/playback/catalog.h"
#include "src/playback/contents.h"
#include "src/playback/coverage.h"
#include "src/playback/window.h"

struct playback {
	/*
	 * The caller may set the first four members. show() prints "sum" each time a report is
	 * due. If it is NULL, the caller finds the total in "sum" after playback_run().
	 */
	int (*show)(struct playback *playback);
	/* Gets each interval before it is added to the sum. It may be NULL. */
	int (*observe)(struct playback *playback, const struct interval *interval);
	uint64_t step_ns; /* between reports, or 0 for one at the end; those two may change it */
	bool shows_each_interval; /* one report per recorded interval, and not always in order */

	struct interval sum;
	struct contents contents;
	uint64_t nr_shown;
	struct file_reader reader;

	/* The rest is private. */
	struct playback_spec spec;
	struct catalog catalog;
	struct window window;
	bool has_window;
	bool is_stream; /* a recording in a pipe is read as it comes, and so cannot be sorted */
	bool is_done;	/* all the reports that were asked for have been shown */
	bool searches_parts; /* of rotated recordings, only what is in the window is read */
	bool has_noted_one_boot;
	struct segment latest; /* in a stream, the interval that was last read */

	struct coverage coverage; /* of the sum */
	bool has_unshown;	  /* intervals were added to the sum since the last show() */
	int64_t step;		  /* the number of the step that those are in */
	uint64_t *runs;		  /* theirs, if a step has room for only one interval of a run */
	size_t nr_runs;

	/* A perf.data is read in one go, so its intervals may have to wait for other files'. */
	uint64_t horizon_ns; /* when the next segment is due */
	struct early_interval *early;
	size_t nr_early;
	size_t next_early;
};

/* Borrows what @spec points to. */
struct playback playback_new(struct playback_spec spec);
void playback_free(struct playback *playback);

/* Returns 0 even for a damaged file, after showing what can be read; see playback_damage_error(). */
int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths);

/*
 * Readies @playback to run again, for at most @count reports (0 for all) from @window. The events,
 * and a recording's VMs, stay the same objects, so that intervals of several runs can be summed.
 */
void playback_rewind(struct playback *playback, struct time_window window, uint64_t count);

/* For show(): whether playback_run() will fail, unless a later interval has a name in --reason. */
bool playback_may_fail_on_reason(const struct playback *playback);

/* -EBADMSG if a file was damaged. Call it after printing, to set the exit status. */
static inline int playback_damage_error(const struct playback *playback)
{
	return playback->reader.is_damaged ? -EBADMSG : 0;
}
