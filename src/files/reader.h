/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The contract between the readers of the file formats, in the folders beside this file, and
 * src/playback. A reader turns a file into intervals, and hands each to take().
 */
#pragma once

#include "src/decode/symbols.h"
#include "src/files/input.h"
#include "src/model/file_metadata.h"
#include "src/model/view.h"

/* What take() returns if nothing is wrong, but the rest of the file is not wanted. */
enum { READ_ENOUGH = 1 };

struct file_reader {
	/* The caller sets these. */
	const struct view_spec *view;  /* the intervals have only the rows that it tells apart */
	size_t max_rows;	       /* for each event; further keys are summed as "other" */
	struct guest_symbols *symbols; /* for guest code that was recorded without names, or NULL */
	/* It may empty @interval. */
	int (*take)(struct file_reader *reader, const struct input *input,
		    struct interval *interval);
	/* For a file of single samples: where the interval that began at @start_ns is to end. */
	uint64_t (*next_cut_ns)(struct file_reader *reader, uint64_t start_ns, uint64_t sample_ns);

	/* The formats' readers keep these, from one file to the next. */
	struct file_metadata metadata;	     /* of the latest interval */
	struct event events[NR_EVENT_KINDS]; /* by kind, each with the names that the files had */
	uint32_t last_vm_id;
	bool is_damaged; /* so something was left out, and a warning said so */
};

void file_reader_free(struct file_reader *reader);

/* Call it before each take(). Fails if the new back end numbers its exits unlike the earlier one. */
int file_reader_set_metadata(struct file_reader *reader, const struct input *input,
			     const struct file_metadata *metadata);

/* The reader's own copy of an event of that back end, or NULL if memory is out. */
struct event *file_reader_event(struct file_reader *reader, const struct event *event);
