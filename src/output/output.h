/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prints intervals, in any format. An output does not know which source they come from. */
#pragma once

#include <stdio.h>

#include "src/model/filter_text.h"
#include "src/model/view.h"
#include "src/output/terminal.h"

struct output {
	const struct format *format;
	FILE *stream;
	const struct file_metadata *recorded; /* how a file was measured; NULL for this host */
	uint64_t max_lines;		      /* of each table; 0 for all */
	bool is_terminal; /* the format is for people, and the stream goes to a terminal */
	bool is_total;	  /* of the reports before it */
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
	bool has_line_for_each_vm; /* and not for each reason */
};

extern const struct format format_text;
extern const struct format format_json;
extern const struct format format_csv;
extern const struct format format_folded;  /* has no list(); needs a view grouped by VM or vCPU */
extern const struct format format_summary; /* has no list(); needs a view grouped by VM */

/* Those of --format. The first is the default. NULL ends the array. */
extern const struct format *const formats[];

/* Whether to leave out the times, as a file had none. perf's own table shows them as zeros. */
static inline bool output_lacks_times(const struct output *output)
{
	return output->recorded && output->recorded->lacks_times && !output->mimics_perf;
}

/* Prints what comes before the first report, such as CSV's header. */
void output_begin(const struct output *output);

/* Does nothing unless @output is a terminal's. */
void output_emphasize(const struct output *output, enum emphasis emphasis);

/* What a source must keep apart for reports by @spec: a terminal's heading names the VMs. */
struct view_spec output_source_view(const struct output *output, const struct view_spec *spec);

/* Builds a view of each of the interval's events, has the format report it, and flushes. */
int output_report(const struct output *output, const struct interval *interval,
		  const struct view_spec *spec);
