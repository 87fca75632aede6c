/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Heat maps of files. A file's length is unknown at first, so a column's time doubles as needed. */
#pragma once

#include "src/cli/options.h"
#include "src/model/heatmap.h"

/* One event's map, ready to draw. */
struct picture {
	const struct heatmap *map;
	const char *event_name;
	uint64_t samples;
	uint64_t dropped;
	uint64_t start_ns;
	uint64_t column_ns;
	bool has_dates;
};

struct caption {
	char text[160];
};

/* Plays the files and prints a heat map for each event. Returns 0 or a negative errno. */
int timeline_print(const struct options *options, bool as_svg);

/* "vmexit: 1200 samples from 2026-01-02 03:04:05, 5.00s to a column" */
struct caption picture_title(const struct picture *picture);

/* The label for the time at which @column begins. */
struct caption picture_time(const struct picture *picture, size_t column);

enum {
	LABEL_WIDTH = 9,
	TEXT_ROWS = 16,
	SVG_COLUMNS = 240,
	SVG_ROWS = 32,
};

void pictures_print_text(FILE *stream, const struct picture *pictures, size_t nr_pictures);
void pictures_print_svg(FILE *stream, const struct picture *pictures, size_t nr_pictures);
