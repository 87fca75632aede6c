// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/output.h"

#include "src/base/file.h"

const struct format *const formats[] = { &format_text, &format_json, &format_csv, &format_folded,
					 NULL };

int output_report(const struct output *output, const struct interval *interval,
		  const struct view_spec *spec, bool is_first)
{
	int err = 0;

	if (is_first && output->format->begin)
		output->format->begin(output);
	for (size_t i = 0; i < interval->nr_events && !err; i++) {
		struct view view;

		err = view_build(&view, interval, i, spec) ?: output->format->report(output, &view);
		view_free(&view);
	}
	return err ?: stream_flush(output->stream);
}
