// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the lines under a text report: time in the guest, stuck vCPUs and paused VMs. */
#include "src/output/text.h"

#include <inttypes.h>

#include "src/base/number.h"

static size_t nr_to_print(const struct view *view)
{
	const struct interval *interval = view->interval;

	return view->snapshot == &interval->snapshots[interval->nr_events - 1] ? view->nr_statuses :
										 0;
}

static void print_subject(FILE *stream, const char *lead, const struct vcpu_status *status)
{
	fprintf(stream, "%s: pid %d (%s%s%s)", lead, status->vm->pid, status->vm->name,
		*status->vm->host ? " on " : "", status->vm->host);
	if (status->vcpu != ALL_VCPUS)
		fprintf(stream, ", VCPU %" PRIu32, status->vcpu);
}

void guest_times_print(FILE *stream, const struct view *view)
{
	bool has_any = false;

	for (size_t i = 0; i < nr_to_print(view); i++) {
		const struct vcpu_status *status = view->statuses[i];

		if (!status->watched_ns)
			continue;
		print_subject(stream, "In the guest", status);
		fprintf(stream, ", %.2f%% of %s\n", 100 * status_guest_share(status),
			duration_format(status->watched_ns).text);
		has_any = true;
	}
	if (has_any)
		fputc('\n', stream);
}

void stuck_print(FILE *stream, const struct vcpu_status *status)
{
	print_subject(stream, "Stuck", status);
	fprintf(stream, ", in %s for %s so far\n", reason_label(&status->stuck_in).text,
		duration_format(status->stalled_ns).text);
}

static void print_pause(FILE *stream, const struct vcpu_status *status)
{
	print_subject(stream, "Paused", status);
	fprintf(stream, ", for %s%s\n",
		duration_format(status->stalled_ns ?: status->paused_ns).text,
		status->stalled_ns ? " so far" : " of this report");
}

size_t stalls_print(FILE *stream, const struct view *view)
{
	size_t nr_lines = 0;

	for (size_t i = 0; i < nr_to_print(view); i++) {
		const struct vcpu_status *status = view->statuses[i];

		if (status_is_stuck(status))
			stuck_print(stream, status);
		else if (status_was_paused(status))
			print_pause(stream, status);
		else
			continue;
		nr_lines++;
	}
	return nr_lines;
}
