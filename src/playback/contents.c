// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/contents.h"

#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"

int contents_check_file(const struct playback_spec *spec, const struct file_reader *reader)
{
	const struct file_metadata *metadata = &reader->metadata;

	if (spec->needs_breakdown && !metadata->has_breakdown)
		return fail(
			-ENODATA,
			"%s has no breakdown; leave --breakdown out, or record with 'kvmstat-bpf record --breakdown'",
			reader->file->name);
	if (metadata->lacks_times && !spec->can_do_without_times)
		return fail(
			-ENODATA,
			"%s has exits but no entries, and so no times; plain 'kvmstat-bpf report' gives its counts",
			reader->file->name);
	if (spec->needs_counters && !metadata->has_counters)
		return fail(
			-ENODATA,
			"%s has no counters; leave --counters out, or record with 'kvmstat-bpf record --counters'",
			reader->file->name);
	if (spec->view->selection.times_whole_exits && !metadata->times_whole_exits)
		return fail(
			-ENODATA,
			"%s was recorded without --whole-exit; leave that out, or record with it",
			reader->file->name);
	if (metadata->counts_from_boot &&
	    (spec->window.from.kind > TIMESTAMP_OFFSET || spec->window.to.kind > TIMESTAMP_OFFSET))
		return fail_usage(
			"%s does not say when it was made; give --from and --to as times from its start, such as 90s",
			reader->file->name);
	return 0;
}

static int choose_events(struct contents *contents, const struct selection *selection,
			 const struct file_metadata *metadata, const struct interval *interval)
{
	const int err = selection_check_events(selection, metadata->backend, metadata->arch->name);

	contents->nr_kinds = selection->nr_event_names ?: interval->nr_events;
	for (size_t i = 0; i < contents->nr_kinds && !err; i++)
		contents->kinds[i] =
			selection->nr_event_names ?
				selection_event(selection, metadata->backend, i)->kind :
				interval->snapshots[i].event->kind;
	return err;
}

static void note_filter(struct contents *contents, const struct file_state *file, const char *lead,
			const char *filter)
{
	const uint64_t hash = hash_text(hash_text(HASH_START, lead), filter);

	if (!*filter || contents->nr_noted_filters == MAX_FILTER_NOTES)
		return;
	for (size_t i = 0; i < contents->nr_noted_filters; i++)
		if (contents->noted_filters[i] == hash)
			return;
	contents->noted_filters[contents->nr_noted_filters++] = hash;
	notice("%s holds only %s%s", file->name, lead, filter);
}

/* A table's title names a filter that all the files have. Any other filter gets a note. */
static void keep_if_common(struct contents *contents, const struct file_state *file,
			   const char *lead, char common[FILTER_TEXT_SIZE], const char *filter)
{
	if (!strcmp(common, filter))
		return;
	note_filter(contents, contents->first_file, lead, common);
	note_filter(contents, file, lead, filter);
	*common = '\0';
}

static int accept_first(struct contents *contents, const struct playback_spec *spec,
			const struct file_reader *reader, const struct interval *interval)
{
	const struct file_metadata *metadata = &reader->metadata;

	contents->first_file = reader->file;
	contents->common = *metadata;
	if (spec->schedule.interval_ns && spec->schedule.interval_ns < metadata->interval_ns)
		warning("%s has an interval every %s, and cannot be cut finer", reader->file->name,
			duration_format(metadata->interval_ns).text);
	return choose_events(contents, &spec->view->selection, metadata, interval);
}

static int accept_later(struct contents *contents, const struct file_reader *reader)
{
	const struct filter_text *filter_text = &reader->metadata.filter_text;
	struct file_metadata *common = &contents->common;

	common->has_breakdown &= reader->metadata.has_breakdown;
	common->has_counters &= reader->metadata.has_counters;
	common->host = reader->metadata.host;
	keep_if_common(contents, reader->file, "", common->filter_text.vms, filter_text->vms);
	keep_if_common(contents, reader->file, "vCPU(s) ", common->filter_text.vcpus,
		       filter_text->vcpus);
	if (reader->metadata.lacks_times != common->lacks_times)
		return fail(-EINVAL, "only some of the files have times; report %s apart",
			    reader->file->name);
	if (reader->metadata.times_whole_exits != common->times_whole_exits)
		return fail(
			-EINVAL,
			"only some of the files were recorded with --whole-exit, so their times do not add up; report %s apart",
			reader->file->name);
	return 0;
}

static int fail_missing_event(const struct contents *contents, const struct selection *selection,
			      const struct file_reader *reader, size_t place)
{
	const char *name = selection->nr_event_names ? selection->event_names[place] :
						       reader->events[contents->kinds[place]].name;

	return fail(
		-ENODATA,
		"%s lacks the event %s; choose with --event among those that were recorded, or record with '--event %s'",
		reader->file->name, name, name);
}

int contents_accept(struct contents *contents, const struct playback_spec *spec,
		    const struct file_reader *reader, struct interval *interval)
{
	const int err = contents->nr_intervals++ ? accept_later(contents, reader) :
						   accept_first(contents, spec, reader, interval);

	if (err)
		return err;
	note_filter(contents, reader->file,
		    "these reasons: ", reader->metadata.filter_text.reasons);
	if (!contents->nr_kinds)
		return fail(-ENOTSUP,
			    "%s has no event that this release knows; install a later kvmstat-bpf",
			    reader->file->name);
	if (reader->names_hosts)
		contents->common.host = (struct host_facts){};
	if (spec->wants_everything)
		return 0;
	for (size_t i = 0; i < contents->nr_kinds; i++) {
		struct snapshot *played = interval_find(interval, contents->kinds[i]);
		const struct snapshot displaced = interval->snapshots[i];

		if (!played)
			return fail_missing_event(contents, &spec->view->selection, reader, i);
		interval->snapshots[i] = *played;
		*played = displaced;
	}
	while (interval->nr_events > contents->nr_kinds)
		snapshot_free(&interval->snapshots[--interval->nr_events]);
	return 0;
}
