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

void output_emphasize(const struct output *output, enum emphasis emphasis)
{
	if (output->is_terminal)
		fputs(terminal_emphasis(emphasis), output->stream);
}

struct view_spec output_source_view(const struct output *output, const struct view_spec *spec)
{
	struct view_spec source = *spec;

	if (output->is_terminal && source.grouping == BY_NOTHING)
		source.grouping = BY_VM;
	return source;
}

int output_report(const struct output *output, const struct interval *interval,
		  const struct view_spec *spec)
{
	int err = 0;

	for (size_t i = 0; i < interval->nr_events && !err; i++) {
		struct view view;

		err = view_build(&view, interval, i, spec);
		if (output->max_lines && !output->format->has_line_for_each_vm)
			view_keep_top(&view, output->max_lines);
		err = err ?: output->format->report(output, &view);
		view_free(&view);
	}
	return err ?: stream_flush(output->stream);
}
