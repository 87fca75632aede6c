/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads recordings and perf.data files, selects the intervals in the time window, and sums them
 * into reports, as a live run would. A "step" is the time that one report covers (--interval).
 */
#pragma once

#include <errno.h>

#include "src/files/recording/recording.h"

struct playback {
	/*
	 * The caller may set the first three members. show() prints "sum" each time a report is
	 * due. If it is NULL, the caller finds the total in "sum" after playback_run().
	 */
	int (*show)(struct playback *playback);
	uint64_t step_ns; /* between reports, or 0 for one at the end; show() may change it */
	bool shows_each_interval; /* one report per recorded interval, whatever the step */

	struct interval sum;
	struct filter_text filter_text; /* the recording filters common to all intervals */
	uint64_t nr_intervals;		/* that were selected */
	uint64_t nr_shown;
	enum event_kind kinds[NR_EVENT_KINDS]; /* the events that are played */
	size_t nr_kinds;
	struct file_reader reader;

	/* The rest is private. */
	struct playback_spec spec;
	struct recordings recordings;
	bool has_begun;
	bool has_unshown; /* intervals were added to the sum since the last show() */
	bool has_described_file;
	bool times_whole_exits;
	uint64_t first_ns; /* start and end of the data read, selected or not */
	uint64_t last_ns;
	uint64_t start_ns; /* of the first step */
	uint64_t from_ns;  /* these two are the time window, as absolute times */
	uint64_t to_ns;
	int64_t step; /* the number of the step that the unshown intervals are in */
};

/* Borrows what @spec points to. */
struct playback playback_new(struct playback_spec spec);
void playback_free(struct playback *playback);

/* Returns 0 even for a damaged file, after showing what can be read; see playback_damage_error(). */
int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths);

/* -EBADMSG if a file was damaged. Call it after printing, to set the exit status. */
static inline int playback_damage_error(const struct playback *playback)
{
	return playback->reader.is_damaged ? -EBADMSG : 0;
}
