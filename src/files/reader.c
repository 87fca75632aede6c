// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/reader.h"

#include <stdio.h>
#include <string.h>

#include "src/base/log.h"
#include "src/model/reason.h"

struct segment *segments_add(struct segments *segments, struct segment segment,
			     const char *hostname)
{
	struct segment *added = array_push(segments->items, segments->nr_items);

	if (added)
		*added = segment;
	if (!*segments->hostname)
		snprintf(segments->hostname, sizeof(segments->hostname), "%s", hostname);
	segments->has_many_hosts |= *hostname && strcmp(segments->hostname, hostname) != 0;
	return added;
}

void file_reader_free(struct file_reader *reader)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		name_cache_free(reader->events[kind].name_cache);
}

int file_reader_set_metadata(struct file_reader *reader, const struct file_metadata *metadata)
{
	const struct file_metadata *earlier = &reader->metadata;

	if (earlier->backend && earlier->backend != metadata->backend)
		return fail(
			-EINVAL,
			"%s is from %s, and what came before from %s, whose exits are others; report them apart",
			reader->file->name, metadata->backend->name, earlier->backend->name);
	reader->metadata = *metadata;
	return 0;
}

struct event *file_reader_event(struct file_reader *reader, const struct event *event)
{
	struct event *own = &reader->events[event->kind];

	if (!own->name_cache) {
		*own = *event;
		own->name_cache = name_cache_new();
	}
	return own->name_cache ? own : NULL;
}
