// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/output.h"

#include "src/base/log.h"

const struct format *const formats[] = { &format_text, &format_json, &format_csv, NULL };

int stream_flush(FILE *stream)
{
	if (!fflush(stream) && !ferror(stream))
		return 0;
	return errno == EPIPE ? -EPIPE : fail_errno("write the output");
}
