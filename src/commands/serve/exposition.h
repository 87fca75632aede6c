/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes Prometheus' text exposition format. The caller checks the stream for write errors. */
#pragma once

#include <stdio.h>

#include "src/model/stats.h"

/* The number of "le" bounds in a histogram: the default, or 2, 4, 8 or 16 times as many. */
enum {
	DEFAULT_BOUNDS = 12,
	MAX_BOUNDS = 16 * DEFAULT_BOUNDS,
};

#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A sample's labels, as the text between the braces. Zeroed, there are none. */
struct labels {
	size_t length;
	char text[8192];
};

/* Omits a label whose @value is empty, which Prometheus treats as absent. @value must be UTF-8. */
void labels_add(struct labels *labels, const char *name, const char *value);
void labels_add_number(struct labels *labels, const char *name, uint32_t number);

struct bound {
	uint32_t first_bucket_above;
	char text[24];
};

struct exposition {
	FILE *stream;
	const char *family; /* the metric family that is being written */
	struct bound bounds[MAX_BOUNDS];
	uint32_t nr_bounds;
};

/* @nr_bounds must be a valid value of --buckets. */
void exposition_init(struct exposition *out, FILE *stream, uint32_t nr_bounds);

void expose_family(struct exposition *out, const char *name, const char *type, const char *help);
void expose_number(const struct exposition *out, const struct labels *labels, uint64_t number);
void expose_seconds(const struct exposition *out, const struct labels *labels,
		    unsigned __int128 ns);
void expose_histogram(const struct exposition *out, const struct labels *labels,
		      const struct stats *stats);
