/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads recordings, and gets past damage. */
#pragma once

#include "src/files/reading.h"
#include "src/recording/cast.h"

/* Of intervals in a row. Past that many, a repeat can go unnoticed. */
enum { MAX_STRETCHES = 1024 };

struct stretch {
	uint64_t run;
	uint64_t first;
	uint64_t last;
};

/* What lasts from one file to the next. Zeroed, it is the start. */
struct recordings {
	struct cast cast;
	struct stretch seen[MAX_STRETCHES]; /* the intervals so far, so that none counts twice */
	size_t nr_seen;
};

void recordings_free(struct recordings *recordings);

/* Returns 0, READ_ENOUGH or a negative errno. */
int recording_read(struct recordings *recordings, struct reading *reading, struct input *input);
