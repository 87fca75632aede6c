/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A recording in a folder that stays within a size, and whose failures end nothing else. */
#pragma once

#include "src/base/clock.h"
#include "src/record/frame_writer.h"

/* Short parts let a reader skip nearly all that is outside its window. */
#define MAX_PART_NS (600 * NSEC_PER_SEC)

/* Must not be moved, as the writer points to "spec". */
struct rolling_recording {
	const char *folder;
	char stem[PATH_MAX];
	struct record_spec spec;
	struct frame_writer writer; /* the caller keeps its metadata up to date */
	uint64_t part_ns;	    /* the time that the open part has */
	bool is_failing;
};

/* Borrows @folder and @selection, and touches no file. Free @rolling even if this fails. */
int rolling_init(struct rolling_recording *rolling, const char *folder, uint64_t max_size,
		 const struct selection *selection);
void rolling_free(struct rolling_recording *rolling);

/* Makes the folder if it is missing. Warns once if it cannot be written to, and again once it can. */
void rolling_check(struct rolling_recording *rolling);

/* The same, and writes @interval, whose rows must be for each vCPU. If that fails, it is lost. */
void rolling_add(struct rolling_recording *rolling, const struct interval *interval);
