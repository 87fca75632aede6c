/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads recordings (docs/reference/recording-format.md), skipping damaged or repeated intervals. */
#pragma once

#include "src/files/reader.h"
#include "src/files/recording/vm_id_map.h"

/* With more ranges than this, a repeated interval can go unnoticed. */
enum { MAX_SEQUENCE_RANGES = 1024 };

/* Consecutive intervals that have been read from one run of the recorder. */
struct sequence_range {
	uint64_t run;
	uint64_t first;
	uint64_t last;
};

/* State that lasts from one file to the next. Zero it to begin. */
struct recordings {
	struct vm_id_map vm_ids;
	struct sequence_range seen[MAX_SEQUENCE_RANGES]; /* so that no interval counts twice */
	size_t nr_seen;
};

void recordings_free(struct recordings *recordings);

/* Returns 0, READ_ENOUGH or a negative errno. */
int recording_read(struct recordings *recordings, struct file_reader *file_reader,
		   struct input *input);
