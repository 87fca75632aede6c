/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads the ring of slow exits. */
#pragma once

#include "src/collector/programs.h"
#include "src/collector/roster.h"
#include "src/model/selection.h"
#include "src/model/slow_exit.h"

/* The caller sets all but the ring, and all of that is borrowed. */
struct slow_reader {
	const struct plan *plan;
	const struct programs *programs;
	struct roster *roster;
	const struct selection *selection;
	uint64_t clock_offset_ns; /* from the programs' clock to our monotonic one */
	slow_exit_handler *handle;
	void *context;
	struct ring_buffer *ring;
};

/* @reader must not move after this. */
int slow_reader_start(struct slow_reader *reader);
void slow_reader_free(struct slow_reader *reader);

/* Hands over the selected exits that are in the ring. Does nothing unless it was started. */
int slow_reader_drain(struct slow_reader *reader);
