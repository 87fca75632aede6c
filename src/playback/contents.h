/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decides which events are played, and checks that each interval has them and fits the others. */
#pragma once

#include "src/files/reader.h"

enum { MAX_FILTER_NOTES = 16 };

/* Zeroed, it has seen no interval. */
struct contents {
	enum event_kind kinds[NR_EVENT_KINDS]; /* the events that are played */
	size_t nr_kinds;
	/* What all the intervals have. Its host is the last one's, or blank if there are several. */
	struct file_metadata common;
	uint64_t nr_intervals;

	/* The rest is private. */
	const struct file_state *first_file;
	uint64_t noted_filters[MAX_FILTER_NOTES]; /* hashes of those that the user was told of */
	size_t nr_noted_filters;
};

/* Fails if the file that @reader is in cannot give what @spec asks for. */
int contents_check_file(const struct playback_spec *spec, const struct file_reader *reader);

/* Leaves in @interval, which @reader has just read, only the events that are played, in order. */
int contents_accept(struct contents *contents, const struct playback_spec *spec,
		    const struct file_reader *reader, struct interval *interval);
