/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads recordings, and gets past damage. */
#pragma once

#include "src/files/reader.h"
#include "src/files/recording/vm_id_map.h"

/* Of intervals in a row. Past that many, a repeat can go unnoticed. */
enum { MAX_SEQUENCE_RANGES = 1024 };

struct sequence_range {
	uint64_t run;
	uint64_t first;
	uint64_t last;
};

/* What lasts from one file to the next. Zeroed, it is the start. */
struct recordings {
	struct vm_id_map vm_ids;
	struct sequence_range
		seen[MAX_SEQUENCE_RANGES]; /* the intervals so far, so that none counts twice */
	size_t nr_seen;
};

void recordings_free(struct recordings *recordings);

/* Returns 0, READ_ENOUGH or a negative errno. */
int recording_read(struct recordings *recordings, struct file_reader *file_reader,
		   struct input *input);
