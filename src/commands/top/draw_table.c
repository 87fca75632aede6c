// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Draws the table of VMs, vCPUs or reasons. */
#include <curses.h>

#include "src/base/number.h"
#include "src/commands/top/columns.h"
#include "src/commands/top/draw.h"

/* Room for the cursor's ">", as not every terminal has reverse video. */
enum { MARGIN = 1 };

static void write_cell(struct text_cursor *line, const struct screen_column *column, int width,
		       const char *text)
{
	struct text_cursor cursor = text_cursor_take(line, width);

	if (column->is_text) {
		text_cursor_take(&cursor, 2);
		text_cursor_write(&cursor, text);
	} else {
		text_cursor_write_right(&cursor, text);
	}
}

static const char *name_heading(const struct table *table)
{
	if (table->level == LEVEL_REASONS)
		return table->event->heading;
	return table->level == LEVEL_VMS ? "VM" : "vCPU";
}

static void draw_headings(const struct state *state, const struct column_layout *layout, int y)
{
	const struct table *table = &state->table;
	const struct sort_key *key = state->spec.sort_key;
	const char *mark = text_cursor_symbol("▼", "*");
	struct text_cursor line = text_cursor_at(y);
	struct text_cursor name;
	char text[sizeof(struct cell) + sizeof("▼")];

	line.style = STYLE_HEADING;
	text_cursor_fill(&line);
	text_cursor_take(&line, MARGIN);
	name = text_cursor_take(&line, layout->name_width);
	name.style = key ? STYLE_HEADING : STYLE_SORTED;
	text_cursor_write(&name, name_heading(table));
	text_cursor_write(&name, key ? "" : text_cursor_symbol("▲", "*"));

	for (size_t i = 0; i < NR_COLUMNS; i++) {
		const struct screen_column *column = &table_columns[i];
		const bool is_sorted = column_is_sorted_by(column, key);

		snprintf(text, sizeof(text), "%s%s", is_sorted ? mark : "",
			 column_heading(column, table).text);
		line.style = is_sorted ? STYLE_SORTED : STYLE_HEADING;
		write_cell(&line, column, layout->widths[i], text);
	}
}

static void draw_entry(const struct state *state, const struct column_layout *layout, size_t place,
		       int y)
{
	const struct table_entry *entry = &state->table.entries[place];
	const bool has_cursor = focus_equals(&entry->focus, &state->spec.focus);
	struct text_cursor line = text_cursor_at(y);
	struct text_cursor name;

	if (has_cursor) {
		line.style = STYLE_CURSOR;
		text_cursor_fill(&line);
	} else if (!place) {
		line.style = STYLE_STRONG;
	} else if (!entry->stats.samples && !entry->stall) {
		line.style = STYLE_FAINT;
	}
	text_cursor_write(&line, has_cursor ? ">" : " ");
	name = text_cursor_take(&line, layout->name_width);
	text_cursor_write(&name, entry->name);
	for (size_t i = 0; i < NR_COLUMNS; i++)
		write_cell(&line, &table_columns[i], layout->widths[i],
			   column_cell(&table_columns[i], &state->table, entry).text);
}

static void explain_emptiness(struct text_cursor *cursor, const struct state *state)
{
	const enum source_state source = state->figures.latest.state;

	if (!state->table.duration_ns && !state->figures.browser)
		text_cursor_write(cursor, " Counting the first interval.");
	else if (state->table.nr_hidden)
		text_cursor_write(cursor, " Nothing passes the filter.");
	else if (source == SOURCE_WAITING)
		text_cursor_write(cursor, " No KVM guest to measure has run yet.");
	else if (source == SOURCE_SILENT)
		text_cursor_write(
			cursor,
			" Not measured: vCPUs are running, but KVM's tracepoints do not fire.");
	else
		text_cursor_printf(cursor, " No %s.", event_noun(state->table.event));
}

static int longest_name(const struct table *table)
{
	int longest = text_cursor_width(name_heading(table)) + 1; /* with the sort arrow */

	for (size_t i = 0; i < table->nr_entries; i++)
		longest = MAX(longest, text_cursor_width(table->entries[i].name));
	return longest;
}

void draw_table(struct state *state, struct area area)
{
	const struct table *table = &state->table;
	const struct column_layout layout = layout_fit(table, state->spec.sort_key,
						       longest_name(table), COLS - MARGIN);
	const size_t height = (size_t)area.height - 2;
	const size_t first = state_scroll_table(state, height);
	const size_t nr_shown = MIN(height, table->nr_entries - first);
	struct text_cursor cursor = text_cursor_at(area.top + 2);

	draw_headings(state, &layout, area.top);
	draw_entry(state, &layout, 0, area.top + 1);
	for (size_t i = 0; i < nr_shown; i++)
		draw_entry(state, &layout, first + i, cursor.y + (int)i);
	if (!nr_shown)
		explain_emptiness(&cursor, state);
	draw_position(area, first - 1, nr_shown, table->nr_entries - 1);
}
