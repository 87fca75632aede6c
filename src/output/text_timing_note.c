// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * perf times a port read or an MSR access from its tracepoint, which fires once the work is done.
 * So do we by default, and on a terminal this note warns of it.
 */
#include <string.h>

#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/output/text.h"

static const struct partly_timed_event {
	enum event_kind kind;
	const char *accesses;
	const char *key_suffix; /* of the keys that are timed in part */
	const char *reasons[3]; /* of its exits, on Intel and AMD */
} partly_timed_events[] = {
	{ EVENT_IOPORT, "a port read", ":PIN", { "IO_INSTRUCTION", "io" } },
	{ EVENT_MSR, "an MSR access", "", { "MSR_READ", "MSR_WRITE", "msr" } },
};

static bool shows_such_key(const struct view *view, const struct partly_timed_event *partly_timed)
{
	for (const struct group *group = view->groups; group < view->groups + view->nr_groups;
	     group++)
		for (size_t i = 0; i < group->nr_lines; i++)
			if (strstr(group->lines[i].reason.name, partly_timed->key_suffix))
				return true;
	return false;
}

static bool is_exit_of(const struct partly_timed_event *partly_timed, const char *reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(partly_timed->reasons) && partly_timed->reasons[i]; i++)
		if (!strcmp(partly_timed->reasons[i], reason))
			return true;
	return false;
}

/* The time of the exits that the view's accesses made, or 0 if that was not measured. */
static unsigned __int128 whole_exits_ns(const struct view *view,
					const struct partly_timed_event *partly_timed)
{
	const struct selection *selection = &view->spec->selection;
	const struct interval *interval = view->interval;
	unsigned __int128 ns = 0;

	for (size_t event = 0; event < interval->nr_events && !selection->reasons.nr_names;
	     event++) {
		const struct snapshot *exits = &interval->snapshots[event];

		for (size_t i = 0; exits->event->kind == EVENT_VMEXIT && i < exits->nr_rows; i++) {
			const struct row *row = &exits->rows[i];

			if (selection_has(selection, row->vm, row->vcpu) &&
			    is_exit_of(partly_timed, reason_decode(exits->event, row->reason).name))
				ns += row->stats.total_ns;
		}
	}
	return ns;
}

static struct duration_text mean_of(unsigned __int128 total_ns, const struct view *view)
{
	return duration_format((uint64_t)((total_ns + view->samples / 2) / view->samples));
}

static void print_note(const struct output *output, const struct view *view,
		       const struct partly_timed_event *partly_timed)
{
	const unsigned __int128 whole_ns = whole_exits_ns(view, partly_timed);
	unsigned __int128 shown_ns = 0;

	for (size_t i = 0; i < view->nr_groups; i++)
		shown_ns += view->groups[i].total_ns;
	fprintf(output->stream, "As in perf, the time of %s starts when it has been served",
		partly_timed->accesses);
	if (2 * shown_ns < whole_ns)
		fprintf(output->stream, ": the mean shown is %s, of %s in all",
			mean_of(shown_ns, view).text, mean_of(whole_ns, view).text);
	fprintf(output->stream, ". For its whole cost, %s --whole-exit.\n\n",
		output->recorded ? "record with" : "add");
}

void timing_note_print(const struct output *output, const struct view *view)
{
	if (output->recorded ? output->recorded->times_whole_exits :
			       view->spec->selection.times_whole_exits)
		return;
	for (const struct partly_timed_event *partly_timed = partly_timed_events;
	     partly_timed < partly_timed_events + ARRAY_SIZE(partly_timed_events); partly_timed++)
		if (partly_timed->kind == view->snapshot->event->kind &&
		    shows_such_key(view, partly_timed))
			print_note(output, view, partly_timed);
}
