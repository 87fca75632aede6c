// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/text_table.h"

#include <limits.h>
#include <stdarg.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/output/terminal.h"

enum {
	/* Columns are left out to give a name this much. Any more it gets only if there is room. */
	FAIR_NAME_WIDTH = 20,
	MIN_NAME_WIDTH = 8,
};

/* A column that is left out has a width of 0. */
struct layout {
	int widths[MAX_TEXT_COLUMNS];
	int gap;
};

void text_table_add_column(struct text_table *table, struct text_column column)
{
	if (table->nr_columns < MAX_TEXT_COLUMNS)
		table->columns[table->nr_columns++] = column;
	else
		table->has_failed = true;
}

void text_table_add_cell(struct text_table *table, const char *format, ...)
{
	char **cell = array_push(table->cells, table->nr_cells);
	va_list arguments;

	va_start(arguments, format);
	if (cell && vasprintf(cell, format, arguments) < 0)
		*cell = NULL;
	va_end(arguments);
	table->has_failed |= !cell || !*cell;
}

static int full_width(const struct text_table *table, size_t column)
{
	int width = text_width(table->columns[column].heading);

	if (table->columns[column].width)
		return MAX(width, table->columns[column].width);
	for (size_t i = column; i < table->nr_cells; i += table->nr_columns)
		width = MAX(width, text_width(table->cells[i]));
	return MAX(width, 1);
}

/* How many cells are left of @width. It is negative if the table is too wide. */
static int room_left(const struct text_table *table, const struct layout *layout, int width)
{
	width += layout->gap;
	for (size_t i = 0; i < table->nr_columns; i++)
		width -= layout->widths[i] ? layout->widths[i] + layout->gap : 0;
	return width;
}

static struct layout lay_out(const struct text_table *table, int width)
{
	struct layout layout = { .gap = 1 };

	for (size_t i = 0; i < table->nr_columns; i++)
		layout.widths[i] = MIN(full_width(table, i),
				       table->columns[i].is_name ? FAIR_NAME_WIDTH : INT_MAX);
	for (enum column_need need = NEED_LOW; need < NEED_ALWAYS; need++)
		for (size_t i = table->nr_columns; i-- && room_left(table, &layout, width) < 0;)
			if (table->columns[i].need == need)
				layout.widths[i] = 0;
	for (size_t i = 0; i < table->nr_columns; i++)
		if (layout.widths[i] && table->columns[i].is_name)
			layout.widths[i] =
				MIN(full_width(table, i),
				    MAX(layout.widths[i] + room_left(table, &layout, width),
					MIN_NAME_WIDTH));
	layout.gap = 2;
	layout.gap -= room_left(table, &layout, width) < 0;
	return layout;
}

/* Blanks are printed only before a cell, so that no line ends in them. */
static void print_row(FILE *stream, const struct text_table *table, const struct layout *layout,
		      const char *const *cells)
{
	int nr_blanks = 0;

	for (size_t i = 0; i < table->nr_columns; i++) {
		const int padding = MAX(layout->widths[i] - text_width(cells[i]), 0);

		if (!layout->widths[i])
			continue;
		nr_blanks += table->columns[i].is_name ? 0 : padding;
		if (*cells[i]) {
			fprintf(stream, "%*s%s", nr_blanks, "", cells[i]);
			nr_blanks = 0;
		}
		nr_blanks += layout->gap + (table->columns[i].is_name ? padding : 0);
	}
}

static void print_headings(FILE *stream, const struct text_table *table,
			   const struct layout *layout)
{
	const char *headings[MAX_TEXT_COLUMNS];

	for (size_t i = 0; i < table->nr_columns; i++)
		headings[i] = table->columns[i].heading;
	fputs(table->emphasizes_headings ? terminal_emphasis(EMPHASIS_HEADING) : "", stream);
	print_row(stream, table, layout, headings);
	fprintf(stream, "%s\n", table->emphasizes_headings ? terminal_emphasis(EMPHASIS_NONE) : "");
}

static void print_left_out(FILE *stream, const struct text_table *table,
			   const struct layout *layout)
{
	size_t count = 0;

	for (size_t i = 0; i < table->nr_columns; i++)
		if (!layout->widths[i] && table->columns[i].need >= NEED_ASKED_FOR)
			fprintf(stream, count++ ? ", %s" : "No room for %s",
				table->columns[i].heading);
	fputs(count ? "; widen the terminal, or pipe this to less -S.\n" : "", stream);
}

static void print_table(FILE *stream, struct text_table *table, int width)
{
	const struct layout layout = lay_out(table, width ?: INT_MAX / 2);

	for (size_t i = 0; width && i < table->nr_cells; i++)
		if (table->columns[i % table->nr_columns].is_name &&
		    layout.widths[i % table->nr_columns])
			text_shorten(table->cells[i], layout.widths[i % table->nr_columns]);
	if (!table->omits_headings)
		print_headings(stream, table, &layout);
	for (size_t i = 0; i + table->nr_columns <= table->nr_cells; i += table->nr_columns) {
		print_row(stream, table, &layout, (const char *const *)&table->cells[i]);
		fputc('\n', stream);
	}
	if (!table->omits_headings)
		print_left_out(stream, table, &layout);
}

int text_table_finish(struct text_table *table, FILE *stream, int width)
{
	if (!table->has_failed && table->nr_columns)
		print_table(stream, table, width);
	for (size_t i = 0; i < table->nr_cells; i++)
		free(table->cells[i]);
	free(table->cells);
	table->cells = NULL;
	table->nr_cells = 0;
	return table->has_failed ? fail_no_memory() : 0;
}
