// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/output.h"

#include "src/base/log.h"

const struct format *const formats[] = { &format_text, &format_json, &format_csv, &format_folded,
					 NULL };

int output_report(const struct output *output, const struct snapshot *snapshot,
		  const struct view_spec *spec)
{
	struct view view = {};
	int err = view_build(&view, snapshot, spec);

	err = err ?: output->format->report(output, &view);
	view_free(&view);
	return err;
}

int stream_flush(FILE *stream)
{
	if (!fflush(stream) && !ferror(stream))
		return 0;
	return errno == EPIPE ? -EPIPE : fail_errno("write the output");
}
