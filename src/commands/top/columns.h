/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The columns of a table, and which of them a window has room for. */
#pragma once

#include "src/commands/top/table.h"

struct cell {
	char text[VM_NAME_SIZE];
};

struct screen_column {
	const char *heading;	      /* for a count, what follows "Exits" or "Count" */
	const char *sort_key;	      /* name of the sort key for this column, or NULL */
	const struct part_name *part; /* the breakdown part that it shows, or NULL */
	const char *time_field;	      /* the field in src/output/columns.c that it shows, or NULL */
	int min_width;
	int rank;	     /* a narrow window drops the highest rank first */
	unsigned int levels; /* a bit for each enum level that shows the column */
	bool is_count;
	bool is_breakdown;
	bool is_text;
	bool is_sparse; /* as wide as its widest cell, and hidden if all cells are empty */
	void (*print)(struct cell *cell, const struct table *table,
		      const struct table_entry *entry);
};

/* From left to right, after the name. */
enum { NR_COLUMNS = 14 + NR_PARTS };
extern const struct screen_column table_columns[NR_COLUMNS];

/* In cells of the terminal. A column's width includes the gap before it, and is 0 if left out. */
struct column_layout {
	int name_width;
	int widths[NR_COLUMNS];
};

struct column_layout layout_fit(const struct table *table, const struct sort_key *sort_key,
				int longest_name, int width);

struct cell column_heading(const struct screen_column *column, const struct table *table);
struct cell column_cell(const struct screen_column *column, const struct table *table,
			const struct table_entry *entry);
bool column_is_sorted_by(const struct screen_column *column, const struct sort_key *key);

/* The sort key of the next column to the right (@step 1) or left (-1). NULL sorts by name. */
const struct sort_key *sort_key_beside(const struct sort_key *key, int step);
