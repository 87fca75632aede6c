/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tables of "perf report" and "perf diff", made of the events "cycles" and "host". */
#pragma once

#include <stdio.h>

#include "src/model/interval.h"

enum overhead_key { KEY_COMMAND, KEY_OBJECT, KEY_SYMBOL, NR_OVERHEAD_KEYS };

struct overhead_spec {
	enum overhead_key keys[NR_OVERHEAD_KEYS]; /* the columns, which lines are told apart by */
	size_t nr_keys;
	const char *separator; /* NULL for two blanks */
	double min_percent;
	uint64_t max_lines; /* 0 for all */
	bool shows_guest;
	bool shows_host;
	bool shows_samples;
	bool omits_comments;
};

/* Takes the value of --sort. The second does so only if that was not given. */
int overhead_parse_keys(struct overhead_spec *spec, const char *list);
void overhead_default_keys(struct overhead_spec *spec, const char *list);

enum { NR_OVERHEAD_SIDES = 2 };

/* Starts zeroed, except for the spec. Only a diff has the second side. */
struct overhead {
	struct overhead_spec spec;
	struct overhead_line *lines;
	size_t nr_lines;
	/* As in perf, these include the samples that --guest or --host hides. */
	struct overhead_total {
		uint64_t samples;
		uint64_t lost;
		unsigned __int128 period;
	} sides[NR_OVERHEAD_SIDES];
};

void overhead_free(struct overhead *table);

/* The rows of @interval must be for each VM. */
int overhead_add(struct overhead *table, size_t side, const struct interval *interval);

/* @event is the name of what was sampled, for the comments. */
void overhead_print_report(FILE *stream, struct overhead *table, const char *event);
void overhead_print_diff(FILE *stream, struct overhead *table, const char *event);
