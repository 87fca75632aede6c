// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/output.h"

#include "src/base/file.h"

const struct format *const formats[] = { &format_text, &format_json, &format_csv, &format_folded,
					 NULL };

void output_begin(const struct output *output)
{
	if (output->format->begin)
		output->format->begin(output);
}

int output_report(const struct output *output, const struct interval *interval,
		  const struct view_spec *spec)
{
	int err = 0;

	for (size_t i = 0; i < interval->nr_events && !err; i++) {
		struct view view;

		err = view_build(&view, interval, i, spec) ?: output->format->report(output, &view);
		view_free(&view);
	}
	return err ?: stream_flush(output->stream);
}
