// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "report -o": copies the selected intervals and rows of recordings to a new one. */
#include "src/commands/report/report.h"

#include <inttypes.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/playback/playback.h"
#include "src/record/frame_writer.h"

struct cut {
	struct playback playback;
	struct frame_writer writer;
	struct filter_text filter_text;
	uint64_t own_run; /* the number that a new recording would have had */
};

static int copy_interval(struct playback *playback)
{
	struct cut *cut = container_of(playback, struct cut, playback);
	struct frame_writer *writer = &cut->writer;
	struct file_metadata *metadata = &writer->metadata;

	*metadata = playback->reader.metadata;
	if (!metadata->interval_ns)
		return fail(
			-EINVAL,
			"%s is perf's, and -o cuts only recordings; leave -o out to print its report",
			playback->reader.file->name);
	metadata->has_counters &= playback->reader.wants_counters;
	filter_text_narrow(&metadata->filter_text, &cut->filter_text);
	/* The copy numbers its VMs anew, so it must not pass for the run that it was cut from. */
	writer->run = metadata->run ^ cut->own_run;
	writer->sequence = metadata->sequence - 1;
	return (playback->nr_shown ? 0 : part_file_open(&writer->part_file)) ?:
		       frame_writer_add(writer, &playback->sum);
}

int cut_write(const struct options *options, struct record_spec record)
{
	struct playback_spec spec = playback_spec_of(options);
	struct view_spec view = options->view;
	struct cut cut = { .filter_text = filter_text_of(&view.selection) };
	const struct part_file *file = &cut.writer.part_file;
	int err;

	if (spec.schedule.interval_ns || spec.schedule.is_cumulative)
		return fail_usage(
			"-o copies each interval as it was recorded; leave out -i and --cumulative");
	view.grouping = BY_VCPU;
	spec.view = &view;
	spec.wants_everything = !view.selection.nr_event_names;
	record.skips_sync = true;
	cut.playback = playback_new(spec);
	cut.playback.show = copy_interval;
	cut.playback.shows_each_interval = true;

	err = frame_writer_init(&cut.writer, &record, &view.selection);
	cut.own_run = cut.writer.run;
	err = err ?: playback_run(&cut.playback, options->files, options->nr_files);
	if (file->is_regular && err)
		unlink(file->path);
	else if (file->is_regular)
		fprintf(stderr, "Copied %" PRIu64 " interval(s) to %s.\n", cut.playback.nr_shown,
			file->path);
	err = err ?: playback_damage_error(&cut.playback);
	frame_writer_free(&cut.writer);
	playback_free(&cut.playback);
	return err;
}
