/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The table of a report's columns. Text, JSON, CSV and "top" all take their figures from it. */
#pragma once

#include "src/output/fields.h"

/* The option that adds a column. */
enum column_condition {
	COLUMN_ALWAYS,
	COLUMN_WITH_PERCENTILES, /* in text; JSON and CSV have the column even without the option */
	COLUMN_WITH_BREAKDOWN,
	COLUMN_WITH_NAMES,
	/*
	 * For a new column. It is shown as a percentile is, but comes at the very end of a CSV
	 * record, so that no released column moves.
	 */
	COLUMN_APPENDED,
};

/* How text shows a column's value. */
enum column_style {
	AS_COUNT,
	AS_MICROSECONDS,
	AS_SHARE_OF_SAMPLES,   /* a percentage of the table's samples */
	AS_SHARE_OF_TIME,      /* a percentage of the table's time */
	AS_SHARE_OF_LINE_TIME, /* a percentage of the line's own time */
	AS_MEAN_AND_ERROR,     /* perf's "Avg time" */
	AS_WORDS,	       /* has no width, so it must be the last */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table. */
struct column {
	const char *field;   /* its name in JSON and CSV, or NULL if they lack it */
	const char *heading; /* in text, or NULL if text lacks it */
	int width;	     /* in text */
	enum column_style style;
	enum column_condition condition;
	/* NULL for AS_WORDS, which shows the reason's description. */
	unsigned __int128 (*value)(const struct stats *stats, uint32_t argument);
	uint32_t argument;
};

/* From left to right, after the reason's name. Scripts rely on the order. */
extern const struct column columns[];
extern const size_t nr_columns;

/* Finds a column by its name in JSON. The column must exist. */
const struct column *column_find(const char *field);

bool column_is_in_text(const struct column *column, const struct output *output);

struct short_cell {
	char text[40];
	double value; /* to sort by */
};

/* A figure in few characters, such as "132ms" or "4.5%". @column must not be AS_WORDS. */
struct short_cell column_short_cell(const struct column *column, const struct group *group,
				    const struct line *line);

/* How many of the last of line_fields() are COLUMN_APPENDED. */
size_t nr_appended_fields(void);

/* A line of a report for JSON and CSV: its VM and vCPU, its reason, and then the columns. */
struct fields line_fields(const struct output *output, const struct group *group,
			  const struct line *line);
