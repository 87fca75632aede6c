/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns --from, --to and --for into two absolute times. */
#pragma once

#include "src/files/reader.h"

struct window {
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t first_ns; /* where the files begin and end */
	uint64_t last_ns;
};

/* An interval cannot be split, so its middle decides where it belongs. */
static inline uint64_t middle_of(uint64_t start_ns, uint64_t end_ns)
{
	return start_ns + (end_ns - start_ns) / 2;
}

/* The earliest middle of an interval in @segment. Segments are sorted by it. */
static inline uint64_t segment_due_ns(const struct segment *segment)
{
	return segment->is_perf ? segment->start_ns : middle_of(segment->start_ns, segment->end_ns);
}

/* For these sorted segments. A time of day means the day on which the window overlaps them. */
struct window window_over(const struct playback_spec *spec, const struct segment *segments,
			  size_t nr_segments);

/* For a file that was not scanned, so that only its start is known. */
struct window window_from(const struct playback_spec *spec, uint64_t start_ns);
