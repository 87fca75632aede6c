// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/schedule.h"

#include <sys/param.h>

#include "src/base/clock.h"

struct schedule schedule_new(uint64_t now_ns, const struct schedule_spec *spec)
{
	return (struct schedule){
		.interval_ns = spec->interval_ns,
		.next_report_ns = spec->interval_ns ? now_ns + spec->interval_ns : NEVER,
		.end_ns = spec->duration_ns ? now_ns + spec->duration_ns : NEVER,
		.reports_left = spec->count ?: UINT64_MAX,
	};
}

void schedule_end_step(struct schedule *schedule, uint64_t now_ns)
{
	const uint64_t began_ns = schedule->next_report_ns - schedule->interval_ns;

	schedule->nr_intervals += (now_ns - began_ns) / schedule->interval_ns + 1;
	schedule->next_report_ns = now_ns + schedule->interval_ns;
}

uint64_t schedule_due_ns(const struct schedule *schedule)
{
	return MIN(schedule->next_report_ns, schedule->end_ns);
}

enum schedule_step schedule_advance(struct schedule *schedule, uint64_t now_ns)
{
	uint64_t nr_passed;

	if (now_ns >= schedule->end_ns)
		return SCHEDULE_END;
	if (now_ns < schedule->next_report_ns)
		return SCHEDULE_WAIT;

	/* Stay on the grid: a late report is longer, and shifts no later one. */
	nr_passed = (now_ns - schedule->next_report_ns) / schedule->interval_ns + 1;
	schedule->next_report_ns += nr_passed * schedule->interval_ns;
	schedule->nr_intervals += nr_passed;
	return --schedule->reports_left ? SCHEDULE_REPORT : SCHEDULE_END;
}
