// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/window.h"

#include <sys/param.h>

#include "src/base/clock.h"
#include "src/base/log.h"

/* "--from 14:30" fits files that start at 14:30:02, and "--to 15:00" those that end at 14:59. */
#define SLACK_NS (3600 * NSEC_PER_SEC)

struct resolver {
	const struct playback_spec *spec;
	const struct segment *next; /* those before it end before the window that was last tried */
	const struct segment *end;
	uint64_t first_ns;
	uint64_t last_ns; /* NEVER if unknown */
};

static uint64_t next_occurrence(struct timestamp time_of_day, uint64_t after_ns)
{
	const uint64_t same_day_ns = timestamp_on_day(time_of_day.ns, after_ns, 0);

	return same_day_ns > after_ns ? same_day_ns : timestamp_on_day(time_of_day.ns, after_ns, 1);
}

static uint64_t resolve_fixed(const struct resolver *resolver, struct timestamp timestamp)
{
	return timestamp.ns + (timestamp.kind == TIMESTAMP_OFFSET ? resolver->first_ns : 0);
}

static uint64_t resolve_to_of_day(const struct resolver *resolver, uint64_t from_ns)
{
	const struct time_window *window = &resolver->spec->window;
	uint64_t next_ns;

	/* "--from 23:30 --to 23:10" ends on the next day. */
	if (window->from.kind == TIMESTAMP_TIME_OF_DAY ||
	    (window->from.kind == TIMESTAMP_DATE && from_ns >= resolver->first_ns))
		return next_occurrence(window->to, from_ns);
	next_ns = next_occurrence(window->to, MAX(from_ns, resolver->first_ns));
	if (next_ns <= resolver->last_ns || next_ns - resolver->last_ns <= SLACK_NS)
		return next_ns;
	/* That time is not in the files. On their last day, it is either before or after them. */
	return timestamp_on_day(window->to.ns, resolver->last_ns, 0);
}

static uint64_t resolve_to(const struct resolver *resolver, uint64_t from_ns)
{
	const struct time_window *window = &resolver->spec->window;
	const uint64_t duration_ns = resolver->spec->schedule.duration_ns;
	uint64_t to_ns = NEVER;

	if (window->to.kind == TIMESTAMP_TIME_OF_DAY)
		to_ns = resolve_to_of_day(resolver, from_ns);
	else if (window->to.kind)
		to_ns = resolve_fixed(resolver, window->to);
	if (duration_ns)
		to_ns = MIN(to_ns,
			    (window->from.kind ? from_ns : resolver->first_ns) + duration_ns);
	return to_ns;
}

/* Whether the window that starts at @from_ns has an interval. @from_ns must not decrease. */
static bool has_interval(struct resolver *resolver, uint64_t from_ns)
{
	const struct segment *next = resolver->next;

	while (next < resolver->end &&
	       (next->is_perf ? next->end_ns : segment_due_ns(next)) < from_ns)
		next++;
	resolver->next = next;
	return next < resolver->end &&
	       MAX(segment_due_ns(next), from_ns) < resolve_to(resolver, from_ns);
}

static void warn_of_other_days(const char *option, uint64_t taken_ns)
{
	warning("%s fits the files on more than one day, and is taken as %s; add the date, 'today' or 'yesterday' to choose",
		option, timestamp_local(taken_ns, DATE_AND_TIME, 0).text);
}

/* Takes the first day on which the window begins within the files, or else reaches into them. */
static uint64_t resolve_from_of_day(struct resolver *resolver)
{
	const struct playback_spec *spec = resolver->spec;
	const bool has_daily_end = spec->window.to.kind == TIMESTAMP_TIME_OF_DAY ||
				   spec->schedule.duration_ns;
	const bool knows_end = resolver->last_ns != NEVER;
	uint64_t chosen_ns = timestamp_on_day(spec->window.from.ns, resolver->first_ns, 0);
	uint64_t first_within_ns = 0;
	bool begins_within = false;
	size_t nr_fitting = 0;

	for (int day = -1; !begins_within || nr_fitting < 2; day++) {
		const uint64_t from_ns = timestamp_on_day(spec->window.from.ns, resolver->first_ns,
							  day);
		const bool is_early = from_ns + SLACK_NS < resolver->first_ns;

		if (knows_end ? from_ns >= resolver->last_ns : day > 1)
			break;
		if (!is_early && !first_within_ns)
			first_within_ns = from_ns;
		if ((is_early && !has_daily_end) || !has_interval(resolver, from_ns))
			continue;
		nr_fitting++;
		chosen_ns = begins_within ? chosen_ns : from_ns;
		begins_within |= !is_early;
		/* A pipe may end before the next day. */
		if (!knows_end)
			break;
	}
	if (nr_fitting > 1)
		warn_of_other_days("--from", chosen_ns);
	return nr_fitting || !first_within_ns ? chosen_ns : first_within_ns;
}

struct window window_over(const struct playback_spec *spec, const struct segment *segments,
			  size_t nr_segments)
{
	const struct time_window *given = &spec->window;
	struct resolver resolver = { spec, segments, segments + nr_segments, NEVER, 0 };
	struct window window = {};

	while (resolver.next < resolver.end && !resolver.next->end_ns)
		resolver.next++;
	if (resolver.next == resolver.end)
		return window;
	for (const struct segment *each = resolver.next; each < resolver.end; each++) {
		resolver.first_ns = MIN(resolver.first_ns, each->start_ns);
		resolver.last_ns = MAX(resolver.last_ns, each->end_ns);
	}
	window.first_ns = resolver.first_ns;
	window.last_ns = resolver.last_ns;
	window.from_ns = given->from.kind == TIMESTAMP_TIME_OF_DAY ?
				 resolve_from_of_day(&resolver) :
				 resolve_fixed(&resolver, given->from);
	window.to_ns = resolve_to(&resolver, window.from_ns);
	if (given->to.kind == TIMESTAMP_TIME_OF_DAY && given->from.kind <= TIMESTAMP_OFFSET &&
	    !spec->schedule.duration_ns && window.last_ns != NEVER &&
	    next_occurrence(given->to, MAX(window.to_ns, window.first_ns)) < window.last_ns)
		warn_of_other_days("--to", window.to_ns);
	return window;
}

struct window window_from(const struct playback_spec *spec, uint64_t start_ns)
{
	const struct segment endless = { .start_ns = start_ns, .end_ns = NEVER, .is_perf = true };
	struct window window = window_over(spec, &endless, 1);

	window.last_ns = start_ns;
	return window;
}
