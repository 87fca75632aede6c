// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/exposition.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/number.h"

/* The highest bound, 4.3 s. The default bounds go down from here by factors of 4, to 1 us. */
#define TOP_EDGE_NS (UINT64_C(1) << 32)

enum { MAX_VALUE_LENGTH = 512 };

void labels_add(struct labels *labels, const char *name, const char *value)
{
	size_t length = strnlen(value, MAX_VALUE_LENGTH);
	char *next = labels->text + labels->length;

	/* Truncate a long value at a UTF-8 character boundary. */
	while (length && (value[length] & 0xc0) == 0x80)
		length--;
	if (!length ||
	    labels->length + strlen(name) + 2 * length + sizeof(",=\"\"") > sizeof(labels->text))
		return;

	next = stpcpy(stpcpy(stpcpy(next, labels->length ? "," : ""), name), "=\"");
	for (const char *c = value; c < value + length; c++) {
		if (*c == '\\' || *c == '"' || *c == '\n')
			*next++ = '\\';
		*next++ = (char)(*c == '\n' ? 'n' : *c);
	}
	*next++ = '"';
	labels->length = (size_t)(next - labels->text);
}

void labels_add_number(struct labels *labels, const char *name, uint32_t number)
{
	char digits[16];

	snprintf(digits, sizeof(digits), "%" PRIu32, number);
	labels_add(labels, name, digits);
}

void exposition_init(struct exposition *out, FILE *stream, uint32_t nr_bounds)
{
	*out = (struct exposition){ .stream = stream, .nr_bounds = nr_bounds };
	for (uint32_t i = 0; i < nr_bounds; i++) {
		struct bound *bound = &out->bounds[i];

		bound->first_bucket_above = (uint32_t)bucket_of(TOP_EDGE_NS) -
					    (nr_bounds - 1 - i) * (MAX_BOUNDS / nr_bounds);
		/* "le" is inclusive, but a bucket's upper edge is exclusive, so subtract 1 ns. */
		snprintf(bound->text, sizeof(bound->text), "%.10g",
			 (double)(bucket_low_ns(bound->first_bucket_above) - 1) / NSEC_PER_SEC);
	}
}

void expose_family(struct exposition *out, const char *name, const char *type, const char *help)
{
	out->family = name;
	fprintf(out->stream, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Prints a sample's line up to its value. @le may be NULL. */
static void print_series(const struct exposition *out, const char *suffix,
			 const struct labels *labels, const char *le)
{
	const bool has_braces = labels->length || le;
	FILE *stream = out->stream;

	fputs_unlocked(out->family, stream);
	fputs_unlocked(suffix, stream);
	if (has_braces)
		putc_unlocked('{', stream);
	fwrite_unlocked(labels->text, 1, labels->length, stream);
	if (le) {
		fputs_unlocked(labels->length ? ",le=\"" : "le=\"", stream);
		fputs_unlocked(le, stream);
		putc_unlocked('"', stream);
	}
	fputs_unlocked(has_braces ? "} " : " ", stream);
}

static void print_number(const struct exposition *out, uint64_t number)
{
	number_print(out->stream, number);
	putc_unlocked('\n', out->stream);
}

static void print_seconds(const struct exposition *out, unsigned __int128 ns)
{
	number_print(out->stream, ns / NSEC_PER_SEC);
	fprintf(out->stream, ".%09" PRIu32 "\n", (uint32_t)(ns % NSEC_PER_SEC));
}

void expose_number(const struct exposition *out, const struct labels *labels, uint64_t number)
{
	print_series(out, "", labels, NULL);
	print_number(out, number);
}

void expose_seconds(const struct exposition *out, const struct labels *labels, unsigned __int128 ns)
{
	print_series(out, "", labels, NULL);
	print_seconds(out, ns);
}

void expose_histogram(const struct exposition *out, const struct labels *labels,
		      const struct stats *stats)
{
	const struct histogram *histogram = &stats->histogram;
	uint64_t below = 0;
	size_t bin = 0;

	for (const struct bound *bound = out->bounds; bound < out->bounds + out->nr_bounds;
	     bound++) {
		while (bin < histogram->nr_bins &&
		       histogram->bins[bin].bucket < bound->first_bucket_above)
			below += histogram->bins[bin++].samples;
		print_series(out, "_bucket", labels, bound->text);
		print_number(out, below);
	}
	print_series(out, "_bucket", labels, "+Inf");
	print_number(out, stats->samples);
	print_series(out, "_sum", labels, NULL);
	print_seconds(out, stats->total_ns);
	print_series(out, "_count", labels, NULL);
	print_number(out, stats->samples);
}
