/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prints intervals, in any format. An output does not know which source they come from. */
#pragma once

#include <stdio.h>

#include "src/model/filter_text.h"
#include "src/model/view.h"

struct output {
	const struct format *format;
	FILE *stream;
	const struct filter_text *filter_text; /* a file's recorded filters, or NULL */
	bool is_periodic; /* one report for each interval, headed by its time and exit rate */
	bool mimics_perf; /* the text is as in perf 6.12, with no lines added */
	bool shows_percentiles;
	bool shows_histograms;
	bool shows_breakdown;
	bool shows_names;
	bool shows_counters; /* KVM's own; only some commands have them */
};

struct format {
	const char *name;
	void (*begin)(const struct output *output); /* before the first report; optional */
	int (*report)(const struct output *output, const struct view *view);
	int (*list)(const struct output *output, const struct vm_list *list);
};

extern const struct format format_text;
extern const struct format format_json;
extern const struct format format_csv;
extern const struct format format_folded; /* has no list(); needs a view grouped by VM or vCPU */

/* The first is the default. NULL ends the array. */
extern const struct format *const formats[];

/* Prints what comes before the first report, such as CSV's header. */
void output_begin(const struct output *output);

/* Builds a view of each of the interval's events, has the format report it, and flushes. */
int output_report(const struct output *output, const struct interval *interval,
		  const struct view_spec *spec);
