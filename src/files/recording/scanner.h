/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Finds where a recording's intervals begin, and enforces the limits on their size. It parses only
 * the first line of each, so it is many times as quick as reading them.
 */
#pragma once

#include "src/files/reader.h"
#include "src/files/recording/lines.h"

/* After this many faults with no good interval, the reader gives up, or garbage could take for
 * ever. */
enum { MAX_FAULTS = 1000 };

struct scanner {
	struct lines lines;
	/* These three describe the latest interval. */
	struct segment segment;
	uint64_t interval_ns;
	char hostname[FACT_SIZE];
	bool has_interval;
	/* Since it began. */
	uint64_t nr_lines;
	uint64_t size;
	uint64_t nr_faults;
};

/* Fails if @input is no recording. The caller frees *@scanner even then. */
int scanner_new(struct input *input, struct scanner **scanner);
void scanner_free(struct scanner *scanner);

/* As lines_next(), but it skips blank lines, trims the others, and sets begins_interval. */
int scanner_next(struct scanner *scanner, struct line_item *line);
