/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads the ring of slow exits and notes. */
#pragma once

#include "src/collector/notes.h"
#include "src/collector/programs.h"
#include "src/collector/roster.h"

/* The caller sets the first four, and lends what they point to. */
struct slow_reader {
	const struct plan *plan;
	const struct programs *programs;
	struct roster *roster;
	uint64_t clock_offset_ns; /* from the programs' clock to our monotonic one */
	struct ring_buffer *ring;
	struct notes notes;
	uint64_t drain_began_ns; /* on the programs' clock */
	uint64_t nr_left_out;	 /* in all, as of the last drain */
	uint64_t nr_retired;	 /* those of them that the kernel no longer counts */
};

/* Call before the programs count. @reader must not move after this. */
int slow_reader_start(struct slow_reader *reader);
void slow_reader_free(struct slow_reader *reader);

/* Hands over the selected exits that have ended by now. Does nothing unless it was started. */
int slow_reader_drain(struct slow_reader *reader);
