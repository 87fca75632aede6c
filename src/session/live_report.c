// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/live_report.h"

static int begin(struct session_ops *ops, struct session *session)
{
	output_begin(container_of(ops, struct live_report, ops)->output);
	return 0;
}

static int add_to_total(struct live_report *report, bool is_last)
{
	struct output output = *report->output;
	const int err = interval_merge(&report->total, &report->sum);

	output.is_total = true;
	if (err || ++report->nr_reports < 2 || !is_last)
		return err;
	return output_report(&output, &report->total, report->view);
}

int live_report_add(struct session_ops *ops, struct session *session, struct interval *interval,
		    bool is_last)
{
	struct live_report *report = container_of(ops, struct live_report, ops);
	int err = interval_merge(&report->sum, interval);

	if (err || session->loop.output_closed || !(report->output->is_periodic || is_last))
		return err;
	err = output_report(report->output, &report->sum, report->view);
	if (session->spec->schedule.is_cumulative)
		return err;
	if (!err && report->output->is_terminal)
		err = add_to_total(report, is_last);
	interval_free(&report->sum);
	return err;
}

struct live_report live_report_new(const struct output *output, const struct view_spec *view)
{
	return (struct live_report){ .ops = { .begin = begin, .interval = live_report_add },
				     .output = output,
				     .view = view };
}

void live_report_free(struct live_report *report)
{
	interval_free(&report->sum);
	interval_free(&report->total);
}
