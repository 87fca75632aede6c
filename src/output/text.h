/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The parts of the text format that text.c calls, each in a file of its own. */
#pragma once

#include <stdio.h>

#include "src/output/output.h"

/* The table of "list". */
int text_list(const struct output *output, const struct vm_list *list);

/* Fewer samples than this say nothing of a distribution. */
enum { MIN_CHARTED_SAMPLES = 10 };

/* A histogram as a bar chart, under its percentiles. */
void chart_print(FILE *stream, const char *title, const struct stats *stats);

/* On a terminal, these take the place of the time and rate, perf's table, and chart_print(). */
void heading_print(const struct output *output, const struct view *view);
int narrow_table_print(const struct output *output, const struct view *view,
		       const struct group *group);
void distributions_print(FILE *stream, const struct group *group);

/* " on HOST, 2026-01-02 03:04:05 to 03:04:10, over 5.00s" */
void host_and_time_print(const struct output *output, const struct interval *interval);

/* Why a report is empty, as a sentence. */
extern const char *const no_exits_explanations[NR_SOURCE_STATES];

/* The vCPUs' statuses. With several events, only the last event's view prints them. */
void budgets_print(FILE *stream, const struct view *view);
void stuck_print(FILE *stream, const struct vcpu_status *status);
void throttling_print(FILE *stream, const struct vcpu_status *status, uint64_t duration_ns);

/* A line for each vCPU that is stuck, and each VM that was paused or throttled. Returns how many. */
size_t stalls_print(FILE *stream, const struct view *view);
size_t stall_print(FILE *stream, const struct vcpu_status *status, uint64_t duration_ns);

/* Says so if the view's times, which are taken as in perf, leave out most of some key's cost. */
void timing_note_print(const struct output *output, const struct view *view);

struct line_note {
	char text[64]; /* empty if there is none */
};

/* What a line of a table needs beside its figures, so that it does not mislead. */
struct line_note line_note_of(const struct view *view, const struct group *group,
			      const struct line *line);
