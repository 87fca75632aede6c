// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the lines under a text report: time budgets, stuck vCPUs, and stopped VMs. */
#include "src/output/text.h"

#include <inttypes.h>

#include "src/base/number.h"
#include "src/model/time_budget.h"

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

static void print_budget(FILE *stream, const struct view *view, struct vm *vm, uint32_t vcpu)
{
	const struct time_budget budget = time_budget_of(view, vm, vcpu);

	if (!time_budget_is_known(&budget))
		return;
	print_subject(stream, "Time budget", &(struct vcpu_status){ .vm = vm, .vcpu = vcpu });
	fprintf(stream, ", %s\n", time_budget_format(&budget).text);
}

void budgets_print(FILE *stream, const struct view *view)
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
	for (size_t i = 0; has_any && i < view->nr_statuses; i++) {
		const struct vcpu_status *status = view->statuses[i];

		if (!i || view->statuses[i - 1]->vm != status->vm)
			print_budget(stream, view, status->vm, ALL_VCPUS);
		if (view->spec->grouping == BY_VCPU && status->vcpu != ALL_VCPUS)
			print_budget(stream, view, status->vm, status->vcpu);
	}
	if (has_any)
		fputc('\n', stream);
}

struct line_note line_note_of(const struct view *view, const struct group *group,
			      const struct line *line)
{
	enum { MIN_PERCENT = 1 };
	struct line_note note = {};
	struct time_budget budget;
	double share;

	if (!line->reason.is_idle || view->snapshot->event->kind != EVENT_VMEXIT)
		return note;
	budget = time_budget_of(view, group->vm, group->has_vcpu ? group->vcpu : ALL_VCPUS);
	share = percent(budget.ns[BUDGET_MEMORY_IN_HALT], line->stats->total_ns);
	if (share >= MIN_PERCENT)
		snprintf(note.text, sizeof(note.text),
			 "%.0f%% of it was waiting for memory, not idle", MIN(share, 100));
	return note;
}

static void print_stall_time(FILE *stream, const struct vcpu_status *status)
{
	fprintf(stream, "for %s%s so far", status->began_unseen ? "at least " : "",
		duration_format(status->stalled_ns).text);
}

void stuck_print(FILE *stream, const struct vcpu_status *status)
{
	print_subject(stream, "Stuck", status);
	fprintf(stream, ", in %s ",
		status->stuck_in.is_other ? "an unknown exit" :
					    reason_label(&status->stuck_in).text);
	print_stall_time(stream, status);
	fprintf(stream, "%s%s\n", status->state == VCPU_AWAITS_PAGE ? ", waiting for memory" : "",
		status->may_be_paused ? ", unless its VMM has paused it" : "");
}

void throttling_print(FILE *stream, const struct vcpu_status *status, uint64_t duration_ns)
{
	print_subject(stream, "Throttled", status);
	fprintf(stream, ", by its VMM, for %s of %s\n", duration_format(status->throttled_ns).text,
		duration_format(duration_ns).text);
}

static void print_pause(FILE *stream, const struct vcpu_status *status, uint64_t duration_ns)
{
	print_subject(stream, "Paused", status);
	fputs(", ", stream);
	if (!status->stalled_ns)
		fprintf(stream, "for %s of this report", duration_format(status->paused_ns).text);
	else
		print_stall_time(stream, status);
	if (status->stalled_ns && status->paused_ns >= status->stalled_ns + MIN_PAUSE_NS)
		fprintf(stream, ", and for %s of %s in all",
			duration_format(status->paused_ns).text, duration_format(duration_ns).text);
	fputc('\n', stream);
}

size_t stall_print(FILE *stream, const struct vcpu_status *status, uint64_t duration_ns)
{
	/* paused_ns has the long stops of throttling too. */
	const bool was_paused = status_was_paused(status) &&
				(!status->throttled_ns || status->stalled_ns ||
				 status->paused_ns >= status->throttled_ns + MIN_PAUSE_NS);

	if (status_is_stuck(status))
		stuck_print(stream, status);
	if (status->throttled_ns)
		throttling_print(stream, status, duration_ns);
	if (was_paused)
		print_pause(stream, status, duration_ns);
	return status_is_stuck(status) + !!status->throttled_ns + was_paused;
}

size_t stalls_print(FILE *stream, const struct view *view)
{
	size_t nr_lines = 0;

	for (size_t i = 0; i < nr_to_print(view); i++)
		nr_lines += stall_print(stream, view->statuses[i], view->interval->duration_ns);
	return nr_lines;
}
