/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prints views. An output knows nothing of where they come from. */
#pragma once

#include <stdio.h>

#include "src/model/origin.h"
#include "src/model/view.h"
#include "src/model/vm_list.h"

struct output {
	const struct format *format;
	FILE *stream;
	const struct coverage *coverage; /* what a file was recorded with, or NULL */
	bool is_periodic;		 /* each report is headed by its time and exit rate */
	bool mimics_perf;		 /* the text is as in perf 6.12, with no line of ours */
	bool shows_percentiles;
	bool shows_histograms;
	bool shows_breakdown;
	bool shows_names;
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
extern const struct format format_folded; /* has no list, and needs the VMs apart */

/* The first is the default, and NULL ends them. */
extern const struct format *const formats[];

/* Builds the view, and has the format report it. */
int output_report(const struct output *output, const struct snapshot *snapshot,
		  const struct view_spec *spec);

/* Reports a write error, except for -EPIPE: a reader that has had enough is no fault. */
int stream_flush(FILE *stream);
