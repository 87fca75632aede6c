// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The lists of VMs, vCPUs and reasons. */
#include <curses.h>

#include "src/base/number.h"
#include "src/commands/top/columns.h"
#include "src/commands/top/draw.h"

/* For the cursor's mark, as not every terminal has reverse video. */
enum { MARGIN = 1 };

static void write_cell(struct pen *line, const struct column *column, int width, const char *text)
{
	struct pen pen = pen_take(line, width);

	if (column->is_text) {
		pen_take(&pen, 2);
		pen_write(&pen, text);
	} else {
		pen_write_right(&pen, text);
	}
}

static const char *name_heading(const struct table *table)
{
	if (table->level == LEVEL_REASONS)
		return table->event->heading;
	return table->level == LEVEL_VMS ? "VM" : "vCPU";
}

static void draw_headings(const struct state *state, const struct layout *layout, int y)
{
	const struct table *table = &state->table;
	const struct sort_key *key = state->spec.sort_key;
	const char *mark = pen_symbol("▼", "*");
	struct pen line = pen_at(y);
	struct pen name;
	char text[sizeof(struct cell) + sizeof("▼")];

	line.style = STYLE_HEADING;
	pen_fill(&line);
	pen_take(&line, MARGIN);
	name = pen_take(&line, layout->name_width);
	name.style = key ? STYLE_HEADING : STYLE_SORTED;
	pen_write(&name, name_heading(table));
	pen_write(&name, key ? "" : pen_symbol("▲", "*"));

	for (size_t i = 0; i < NR_COLUMNS; i++) {
		const struct column *column = &table_columns[i];
		const bool is_sorted = column_is_sorted_by(column, key);

		snprintf(text, sizeof(text), "%s%s", is_sorted ? mark : "",
			 column_heading(column, table).text);
		line.style = is_sorted ? STYLE_SORTED : STYLE_HEADING;
		write_cell(&line, column, layout->widths[i], text);
	}
}

static void draw_entry(const struct state *state, const struct layout *layout, size_t place, int y)
{
	const struct entry *entry = &state->table.entries[place];
	const bool has_cursor = focus_equals(&entry->focus, &state->spec.focus);
	struct pen line = pen_at(y);
	struct pen name;

	if (has_cursor) {
		line.style = STYLE_CURSOR;
		pen_fill(&line);
	} else if (!place) {
		line.style = STYLE_STRONG;
	} else if (!entry->stats.samples && !entry->stall) {
		line.style = STYLE_FAINT;
	}
	pen_write(&line, has_cursor ? ">" : " ");
	name = pen_take(&line, layout->name_width);
	pen_write(&name, entry->name);
	for (size_t i = 0; i < NR_COLUMNS; i++)
		write_cell(&line, &table_columns[i], layout->widths[i],
			   column_cell(&table_columns[i], &state->table, entry).text);
}

static void explain_emptiness(struct pen *pen, const struct state *state)
{
	const enum source_state source = state->figures.latest.snapshots->state;

	if (!state->figures.latest_tick)
		pen_write(pen, " Counting the first interval.");
	else if (state->table.nr_hidden)
		pen_write(pen, " Nothing passes the filter.");
	else if (source == SOURCE_WAITING)
		pen_write(pen, " No KVM guest to measure has run yet.");
	else if (source == SOURCE_SILENT)
		pen_write(pen,
			  " Not measured: vCPUs are running, but KVM's tracepoints do not fire.");
	else
		pen_printf(pen, " No %s.", event_noun(state->table.event));
}

static int longest_name(const struct table *table)
{
	int longest = pen_width(name_heading(table)) + 1; /* with the mark of the order */

	for (size_t i = 0; i < table->nr_entries; i++)
		longest = MAX(longest, pen_width(table->entries[i].name));
	return longest;
}

void draw_table(struct state *state, struct area area)
{
	const struct table *table = &state->table;
	const struct layout layout = layout_fit(table, state->spec.sort_key, longest_name(table),
						COLS - MARGIN);
	const size_t height = (size_t)area.height - 2;
	const size_t first = state_scroll_table(state, height);
	const size_t nr_shown = MIN(height, table->nr_entries - first);
	struct pen pen = pen_at(area.top + 2);

	draw_headings(state, &layout, area.top);
	draw_entry(state, &layout, 0, area.top + 1);
	for (size_t i = 0; i < nr_shown; i++)
		draw_entry(state, &layout, first + i, pen.y + (int)i);
	if (!nr_shown)
		explain_emptiness(&pen, state);
	draw_position(area, first - 1, nr_shown, table->nr_entries - 1);
}
