/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A table that fits a width: it shortens long names, and leaves out the least useful columns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_TEXT_COLUMNS = 32 };

/* Columns are left out in this order, and from right to left. */
enum column_need {
	NEED_LOW,
	NEED_MEDIUM,
	NEED_HIGH,
	NEED_ASKED_FOR, /* from here on, a line under the table names those that had no room */
	NEED_SHOWS_CAUSE,
	NEED_ALWAYS,
};

struct text_column {
	const char *heading;
	enum column_need need;
	bool is_name; /* it is aligned to the left, and may be shortened */
	int width;    /* 0 for that of its widest cell */
};

/* Zeroed, it is empty. Add all the columns, and then the cells, row by row. */
struct text_table {
	struct text_column columns[MAX_TEXT_COLUMNS];
	size_t nr_columns;
	char **cells;
	size_t nr_cells;
	bool has_failed; /* memory was out */
	bool omits_headings;
	bool emphasizes_headings;
};

void text_table_add_column(struct text_table *table, struct text_column column);
void text_table_add_cell(struct text_table *table, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Prints @table within @width cells, or whole if that is 0, and frees its cells. */
int text_table_finish(struct text_table *table, FILE *stream, int width);
