/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Heat maps of files. A file's length is unknown at first, so a column's time doubles as needed. */
#pragma once

#include "src/model/heatmap.h"
#include "src/playback/playback.h"

enum { MAX_TITLE_VMS = 3 };

/* One heat map. */
struct picture {
	struct heatmap map;
	const struct event *event;
	struct vm *vm; /* NULL for all that are selected */
	uint64_t samples;
	uint64_t dropped;
};

struct timeline {
	/* The caller sets these, and zeroes the rest. */
	const struct selection *selection;
	size_t max_columns;
	size_t max_vms; /* so many get a picture of their own, for the first event */

	struct picture *pictures; /* one for each event, and then those of the VMs */
	size_t nr_pictures;
	size_t nr_events;
	size_t nr_columns;
	uint64_t start_ns;
	uint64_t column_ns;
	const struct file_metadata *metadata;
	struct vm *vms[MAX_TITLE_VMS + 1]; /* the first that had samples, if the rows name them */
	size_t nr_vms;
};

/* It sets playback->step_ns, which must not be 0, to the time of a column. */
int timeline_add(struct timeline *timeline, struct playback *playback,
		 const struct interval *interval);

/* Readies the pictures for drawing, after the last interval. */
void timeline_finish(struct timeline *timeline, uint32_t max_rows);
void timeline_free(struct timeline *timeline);

/* Returns NULL if @vm has no picture of its own. */
struct picture *timeline_picture_of(const struct timeline *timeline, const struct vm *vm);

struct caption {
	char text[160];
};

/* "vmexit: 1200 samples from 2026-01-02 03:04:05, 5.00s to a column" */
struct caption picture_title(const struct timeline *timeline, const struct picture *picture);

/* The label for the time at which @column begins. */
struct caption timeline_label(const struct timeline *timeline, size_t column);

/* Whether the labels are times of day, and not times since the start. */
bool timeline_shows_dates(const struct timeline *timeline);

enum {
	LABEL_WIDTH = 9,
	TEXT_ROWS = 16,
	SVG_COLUMNS = 240,
	SVG_ROWS = 32,
};

/* In text.c and svg.c. The first two print the pictures of the events. */
void timeline_print_text(FILE *stream, const struct timeline *timeline);
void timeline_print_svg(FILE *stream, const struct timeline *timeline);

/* One picture for a web page, whose colours it takes. A single column is not worth one. */
void picture_print_inline(FILE *stream, const struct timeline *timeline,
			  const struct picture *picture);
