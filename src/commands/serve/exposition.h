/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prometheus' text format. Write errors show in the stream. */
#pragma once

#include <stdio.h>

#include "src/model/stats.h"

/* The bounds of an exported histogram: the default, or twice, 4, 8 or 16 times as many. */
enum {
	DEFAULT_BOUNDS = 12,
	MAX_BOUNDS = 16 * DEFAULT_BOUNDS,
};

#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* As they stand between the braces. Zeroed, there are none. */
struct labels {
	size_t length;
	char text[8192];
};

/* Leaves out an empty value, which to Prometheus is the same. @value must be UTF-8. */
void labels_add(struct labels *labels, const char *name, const char *value);
void labels_add_number(struct labels *labels, const char *name, uint32_t number);

struct bound {
	uint32_t first_bucket_above;
	char text[24];
};

struct exposition {
	FILE *stream;
	const char *family; /* the one that samples now belong to */
	struct bound bounds[MAX_BOUNDS];
	uint32_t nr_bounds;
};

/* @nr_bounds is one that --buckets takes. */
void exposition_init(struct exposition *out, FILE *stream, uint32_t nr_bounds);

void expose_family(struct exposition *out, const char *name, const char *type, const char *help);
void expose_number(const struct exposition *out, const struct labels *labels, uint64_t number);
void expose_seconds(const struct exposition *out, const struct labels *labels,
		    unsigned __int128 ns);
void expose_histogram(const struct exposition *out, const struct labels *labels,
		      const struct stats *stats);
