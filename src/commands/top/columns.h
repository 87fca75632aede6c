/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The columns of a table, and which of them a window has room for. */
#pragma once

#include "src/commands/top/table.h"

struct cell {
	char text[VM_NAME_SIZE];
};

struct column {
	const char *heading;
	const char *rate_heading; /* if an interval's differs from the total's */
	const char *sort_key;	  /* the name of the one that it shows, or NULL */
	int min_width;
	int rank; /* in a narrow window, the highest goes first */
	bool is_text;
	enum level last_level;
	void (*print)(struct cell *cell, const struct table *table, const struct entry *entry);
};

/* From left to right, after the name. */
enum { NR_COLUMNS = 11 };
extern const struct column table_columns[NR_COLUMNS];

/* In cells of the terminal. A column's width includes the gap before it, and is 0 if left out. */
struct layout {
	int name_width;
	int widths[NR_COLUMNS];
};

struct layout layout_fit(const struct table *table, const struct sort_key *sort_key,
			 int longest_name, int width);

const char *column_heading(const struct column *column, const struct table *table);
bool column_is_sorted_by(const struct column *column, const struct sort_key *key);

/* The key of the next column to the right (@step 1) or left (-1). NULL stands for the name. */
const struct sort_key *sort_key_beside(const struct sort_key *key, int step);
