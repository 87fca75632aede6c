/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Moves through recordings. It holds consecutive intervals around the one that is shown, and reads
 * further ones as they are needed, so that a week's folder costs no more than an hour's.
 */
#pragma once

#include "src/commands/top/focus.h"
#include "src/model/heatmap.h"
#include "src/playback/playback.h"

enum {
	BROWSER_MAX_INTERVALS = 512,
	BROWSER_MAX_ROWS = 1 << 19,
};

struct interval_list {
	struct interval *items; /* the oldest first */
	size_t nr_items;
};

/* Must not be moved, as the playback points to "view". */
struct browser {
	struct interval_list held; /* never empty once it is open */
	size_t shown;		   /* a place in "held" */
	struct file_metadata metadata;
	uint64_t step_ns;	/* the usual length of an interval */
	uint64_t total_from_ns; /* browser_add_total() leaves out what ended by then */
	/* The last move asked for more than there was. A recorder may have added to that since. */
	bool has_hit_end;

	/* The rest is private. */
	struct playback playback;
	struct view_spec view;
	const char *const *paths;
	size_t nr_paths;
	struct interval_list fresh; /* what the playback has just read */
	bool holds_all;		    /* perf's files can only be read whole */
	uint64_t files_hash;	    /* of their names and sizes, when they were last looked at */
};

/*
 * Shows the interval at --from; or else a folder's newest, or a file's first. Borrows @paths, and
 * what @spec points to. The caller frees @browser even if this fails.
 */
int browser_open(struct browser *browser, struct playback_spec spec, const char *const *paths,
		 size_t nr_paths);
void browser_free(struct browser *browser);

static inline const struct interval *browser_shown(const struct browser *browser)
{
	return &browser->held.items[browser->shown];
}

/* Goes forward or back by @nr_steps intervals, or as far as there are any. */
int browser_step(struct browser *browser, int nr_steps);

/* Goes to the interval that is nearest to @time. A time of day is on the nearest day. */
int browser_go_to(struct browser *browser, struct timestamp time);

/* Whether a recorder has written to the files since the last call. */
bool browser_has_news(struct browser *browser);

/* Adds the held intervals to @total, up to the shown one. */
int browser_add_total(const struct browser *browser, struct interval *total);

/* Fills @map, whose last column is the shown interval. */
void browser_plot(const struct browser *browser, enum event_kind kind, const struct focus *focus,
		  bool omits_idle, struct heatmap *map);
