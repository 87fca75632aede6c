// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/report/markup.h"

#include "src/base/number.h"
#include "src/model/filter_text.h"
#include "src/model/histogram.h"

void markup_print_text(FILE *stream, const char *text)
{
	for (; *text; text++) {
		/* XML has no way to write U+FFFE and U+FFFF. */
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			fputs("&#xfffd;", stream);
			text += 2;
		} else if (strchr("&<>'\"", *text)) {
			fprintf(stream, "&#%d;", *text);
		} else {
			fputc(*text, stream);
		}
	}
}

static void print_filter(FILE *stream, const char *lead, const char *filter)
{
	if (*filter)
		fprintf(stream, "; %s", lead);
	markup_print_text(stream, filter);
}

void markup_print_filters(FILE *stream, const struct file_metadata *metadata,
			  const struct selection *selection)
{
	const struct filter_text chosen = filter_text_of(selection);
	struct filter_text both = metadata->filter_text;

	filter_text_narrow(&both, &chosen);
	print_filter(stream, "only ", both.vms);
	print_filter(stream, "only vCPU(s) ", both.vcpus);
	print_filter(stream, "reasons: ", both.reasons);
}

double bucket_place(uint64_t ns)
{
	const uint32_t bucket = bucket_of(ns);
	const uint64_t low_ns = bucket_low_ns(bucket);

	return bucket +
	       MIN((double)(ns - low_ns) / (double)(bucket_low_ns(bucket + 1) - low_ns), 1);
}
