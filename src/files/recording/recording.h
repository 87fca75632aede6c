/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads recordings (docs/reference/recording-format.md), skipping damaged or repeated intervals. */
#pragma once

#include "src/files/reader.h"

/* The state that lasts from one recording to the next. */
struct recordings;

/* Borrows @file_reader. Returns NULL if out of memory. */
struct recordings *recordings_new(struct file_reader *file_reader);
void recordings_free(struct recordings *recordings);

/* Forgets what was scanned and read, but for the VMs. */
void recordings_rewind(struct recordings *recordings);

/* Adds a segment for each interval of @input, and keeps its lines. @file is for the segments. */
int recording_scan(struct recordings *recordings, struct input *input, uint32_t file,
		   struct segments *segments);

struct first_interval {
	struct segment segment;
	uint64_t interval_ns; /* as requested; 0 if the file does not begin with a sound interval */
};

/* Reads no more than the first interval of @input, and does not report damage. */
int recording_read_first(struct input *input, struct first_interval *first);

/*
 * These two return 0, READ_ENOUGH or a negative errno. The first reads one scanned segment, and
 * finds a repeat only if it directly follows the original. The second needs no scan: it reads
 * intervals as they arrive.
 */
int recording_read_segment(struct recordings *recordings, const struct segment *segment);
int recording_read_stream(struct recordings *recordings, struct input *input);

/* These two warn of what is known only after the last segment. */
void recording_warn_of_damage(const struct file_state *file);
void recordings_warn_of_repeats(const struct recordings *recordings);
