/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The session_ops that write each interval to a recording, and then pass it to the live report. */
#pragma once

#include "src/record/frame_writer.h"
#include "src/session/live_report.h"

struct recorder {
	struct session_ops ops;
	const struct record_spec *spec;
	struct frame_writer writer;
	struct live_report report;
	bool prints_report;
};

/*
 * Borrows @spec, @output and @view, and adjusts @session for recording. Checks that the file can be
 * created, but does not create it yet. The caller frees @recorder even if this fails.
 */
int recorder_init(struct recorder *recorder, const struct record_spec *spec,
		  const struct output *output, const struct view_spec *view,
		  struct session_spec *session);
void recorder_free(struct recorder *recorder);

/* Says on stderr how much was recorded, and where. */
void recorder_print_summary(const struct recorder *recorder);
