// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/tables.h"

#include "src/files/playback.h"

static int print_sum(struct playback *playback)
{
	const struct options *options = playback->reading.options;
	struct output output = options->output;
	int err = 0;

	output.coverage = &playback->coverage;
	if (!playback->nr_shown && output.format->begin)
		output.format->begin(&output);
	for (size_t i = 0; i < playback->sum.nr_events && !err; i++)
		err = output_report(&output, &playback->sum.snapshots[i], &options->view);
	return err ?: stream_flush(output.stream);
}

int tables_print(const struct options *options)
{
	struct playback playback = playback_new(options);
	int err;

	playback.show = print_sum;
	err = playback_run(&playback, options->files, options->nr_files) ?:
		      playback_verdict(&playback);
	playback_free(&playback);
	return err;
}
