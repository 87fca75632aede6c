/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The session_ops that print the report: after each interval with -i, and otherwise at the end. */
#pragma once

#include "src/output/output.h"
#include "src/session/session.h"

struct live_report {
	struct session_ops ops;
	const struct output *output;
	const struct view_spec *view;
	struct interval sum;   /* what the next report covers */
	struct interval total; /* of the reports so far, with which a terminal's run ends */
	uint64_t nr_reports;
};

/* Borrows both. */
struct live_report live_report_new(const struct output *output, const struct view_spec *view);
void live_report_free(struct live_report *report);

/* Its ops.interval, for a command that does more with an interval and then calls this. */
int live_report_add(struct session_ops *ops, struct session *session, struct interval *interval,
		    bool is_last);
