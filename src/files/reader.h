/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The interface between the file format readers (perf/ and recording/) and src/playback. A reader
 * turns a file into intervals, and passes each to take().
 */
#pragma once

#include "src/decode/symbols.h"
#include "src/files/input.h"
#include "src/model/file_metadata.h"
#include "src/model/view.h"

/* take() returns this to stop reading early. It is not an error. */
enum { READ_ENOUGH = 1 };

struct file_reader {
	/* The caller sets these. */
	const struct view_spec *view;  /* selects and groups the rows of each interval */
	size_t max_rows;	       /* for each event; further keys are summed as "other" */
	struct guest_symbols *symbols; /* for guest code that was recorded without names, or NULL */
	/* Called with each interval that was read, which it may empty. */
	int (*take)(struct file_reader *reader, const struct input *input,
		    struct interval *interval);
	/*
	 * For perf.data: when the interval from @start_ns should end. @sample_ns is the next
	 * sample's time.
	 */
	uint64_t (*next_cut_ns)(struct file_reader *reader, uint64_t start_ns, uint64_t sample_ns);

	/* The format readers update these, which last from one file to the next. */
	struct file_metadata metadata;	     /* of the latest interval */
	struct event events[NR_EVENT_KINDS]; /* by kind; each caches the names found in files */
	uint32_t last_vm_id;
	bool is_damaged; /* some data was skipped, with a warning */
};

void file_reader_free(struct file_reader *reader);

/* Call this before take(). Fails if the back end differs from that of earlier intervals. */
int file_reader_set_metadata(struct file_reader *reader, const struct input *input,
			     const struct file_metadata *metadata);

/* Returns the reader's copy of @event, which has a name cache, or NULL if out of memory. */
struct event *file_reader_event(struct file_reader *reader, const struct event *event);
