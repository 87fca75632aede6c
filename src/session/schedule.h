/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* When to report and when to stop, on the monotonic clock. */
#pragma once

#include <stdint.h>

#include "src/model/specs.h"

struct schedule {
	uint64_t interval_ns;
	uint64_t next_report_ns;
	uint64_t end_ns;
	uint64_t reports_left;
	uint64_t nr_intervals; /* that had passed at the last report, missed ones included */
};

enum schedule_step {
	SCHEDULE_WAIT,
	SCHEDULE_REPORT,
	SCHEDULE_END, /* with one last report */
};

struct schedule schedule_new(uint64_t now_ns, const struct schedule_spec *spec);

/* For a report out of turn: the step under way ends at @now_ns, and a whole one follows. */
void schedule_end_step(struct schedule *schedule, uint64_t now_ns);

uint64_t schedule_due_ns(const struct schedule *schedule);
enum schedule_step schedule_advance(struct schedule *schedule, uint64_t now_ns);
