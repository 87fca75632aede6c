// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/reading.h"

#include "arch/glossary.h"
#include "src/base/log.h"

void reading_free(struct reading *reading)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		glossary_free(reading->events[kind].glossary);
	guests_free(&reading->guests);
}

int reading_set_origin(struct reading *reading, const struct input *input,
		       const struct origin *origin)
{
	const struct origin *earlier = &reading->origin;

	if (earlier->backend && earlier->backend != origin->backend)
		return fail(
			-EINVAL,
			"%s is from %s, and what came before from %s, whose exits are others; report them apart",
			input->name, origin->backend->name, earlier->backend->name);
	reading->origin = *origin;
	return 0;
}

struct event *reading_event(struct reading *reading, const struct event *event)
{
	struct event *own = &reading->events[event->kind];

	if (!own->glossary) {
		*own = *event;
		own->glossary = glossary_new();
	}
	return own->glossary ? own : NULL;
}

size_t reading_max_rows(const struct reading *reading)
{
	return reading->options->max_rows ?: DEFAULT_FILE_ROWS;
}

void interval_free(struct interval *interval)
{
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		snapshot_free(&interval->snapshots[i]);
	interval->nr_events = 0;
}

struct snapshot *interval_find(struct interval *interval, enum event_kind kind)
{
	for (size_t i = 0; i < interval->nr_events; i++)
		if (interval->snapshots[i].event && interval->snapshots[i].event->kind == kind)
			return &interval->snapshots[i];
	return NULL;
}
