// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/columns.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/output/columns.h"

enum {
	MIN_NAME_WIDTH = 12,
	/* A name can be wider than this only in the space that the columns leave free. */
	FAIR_NAME_WIDTH = 26,
	MAX_TEXT_WIDTH = 30,
	MAX_RANK = NR_COLUMNS,
};

#define cell_printf(cell, ...) snprintf((cell)->text, sizeof((cell)->text), __VA_ARGS__)

static void print_time(struct cell *cell, const struct table_entry *entry,
		       const struct column *column)
{
	const unsigned __int128 ns = column->value(&entry->stats, column->argument);

	if (!entry->stats.samples)
		cell_printf(cell, "-");
	else if (ns > UINT64_MAX)
		cell_printf(cell, "%.0fs", (double)ns / NSEC_PER_SEC);
	else
		cell_printf(cell, "%s", duration_format((uint64_t)ns).text);
}

static void print_share(struct cell *cell, unsigned __int128 part, unsigned __int128 whole)
{
	if (whole)
		cell_printf(cell, "%.1f", percent(part, whole));
	else
		cell_printf(cell, "-");
}

static void print_pid(struct cell *cell, const struct table *table, const struct table_entry *entry)
{
	const struct vm *vm = entry->focus.vm;

	if (vm && vm->has_ended)
		cell_printf(cell, "ended");
	else
		cell_printf(cell, "%.0d", vm ? vm->pid : 0);
}

static void print_exits(struct cell *cell, const struct table *table,
			const struct table_entry *entry)
{
	const uint64_t samples = entry->stats.samples;
	const double rate = (double)samples * NSEC_PER_SEC / (double)MAX(table->duration_ns, 1);

	if (table->is_cumulative || !samples)
		cell_printf(cell, "%" PRIu64, samples);
	else
		cell_printf(cell, rate < 9.95 ? "%.2g" : "%.0f", rate);
}

static void print_exit_share(struct cell *cell, const struct table *table,
			     const struct table_entry *entry)
{
	print_share(cell, entry->stats.samples, table->entries[0].stats.samples);
}

static void print_time_share(struct cell *cell, const struct table *table,
			     const struct table_entry *entry)
{
	print_share(cell, entry->stats.total_ns, table->entries[0].stats.total_ns);
}

static void print_commonest(struct cell *cell, const struct table *table,
			    const struct table_entry *entry)
{
	const struct focus focus = { .reason = entry->commonest_reason };

	if (entry->commonest_samples && entry != table->entries)
		focus_name(cell->text, &focus, LEVEL_REASONS, table->event);
}

static void print_guest(struct cell *cell, const struct table *table,
			const struct table_entry *entry)
{
	print_share(cell, entry->budget.ns[BUDGET_GUEST], entry->budget.watched_ns);
}

static void print_stall(struct cell *cell, const struct table *table,
			const struct table_entry *entry)
{
	cell_printf(cell, "%s", entry->stall ?: "");
}

static void print_description(struct cell *cell, const struct table *table,
			      const struct table_entry *entry)
{
	cell_printf(cell, "%s", entry->description ?: "");
}

enum {
	OF_VMS = 1 << LEVEL_VMS,
	OF_VMS_AND_VCPUS = OF_VMS | 1 << LEVEL_VCPUS,
	OF_REASONS = 1 << LEVEL_REASONS,
	OF_ALL = OF_VMS_AND_VCPUS | OF_REASONS,
};

#define COLUMN(name, width, place, printer, lists)                                    \
	.heading = (name), .min_width = (width), .rank = (place), .print = (printer), \
	.levels = (lists)
#define TIME(name, place, field) COLUMN(name, 7, place, NULL, OF_ALL), .time_field = (field)
#define PART(place, width) \
	.part = &part_names[place], .min_width = (width), .levels = OF_ALL, .is_breakdown = true

const struct screen_column table_columns[NR_COLUMNS] = {
	{ COLUMN("PID", 7, 4, print_pid, OF_VMS) },
	{ COLUMN("", 8, 1, print_exits, OF_ALL), .is_count = true, .sort_key = "sample" },
	{ COLUMN("%", 6, 7, print_exit_share, OF_ALL), .is_count = true },
	{ TIME("Total", 8, "total_ns"), .sort_key = "total" },
	{ COLUMN("Time%", 6, 5, print_time_share, OF_ALL) },
	{ TIME("Min", 10, "min_ns"), .sort_key = "min" },
	{ TIME("p50", 11, "p50_ns") },
	{ TIME("Mean", 2, "mean_ns"), .sort_key = "time" },
	{ TIME("p99", 3, "p99_ns"), .sort_key = "p99" },
	{ TIME("Max", 6, "max_ns"), .sort_key = "max" },
	{ COLUMN("Guest%", 6, 0, print_guest, OF_VMS_AND_VCPUS), .is_breakdown = true },
	{ PART(0, 5) },
	{ PART(1, 5) },
	{ PART(2, 8) },
	{ PART(3, 6) },
	{ PART(4, 7) },
	{ PART(5, 6) },
	{ COLUMN("State", 6, 0, print_stall, OF_VMS_AND_VCPUS), .is_sparse = true },
	{ COLUMN("Commonest", 21, 9, print_commonest, OF_VMS_AND_VCPUS), .is_text = true },
	{ COLUMN("Name", 7, 0, print_description, OF_REASONS), .is_text = true, .is_sparse = true },
};

struct cell column_heading(const struct screen_column *column, const struct table *table)
{
	const bool is_rate = column->print == print_exits && !table->is_cumulative;
	struct cell cell;

	if (column->is_count)
		cell_printf(&cell, "%s%s", table->event->kind == EVENT_VMEXIT ? "Exits" : "Count",
			    is_rate ? "/s" : column->heading);
	else
		cell_printf(&cell, "%s", column->part ? column->part->heading : column->heading);
	return cell;
}

struct cell column_cell(const struct screen_column *column, const struct table *table,
			const struct table_entry *entry)
{
	struct cell cell = {};

	if (column->part)
		print_share(&cell, stats_breakdown(&entry->stats).ns[column->part->part],
			    entry->stats.total_ns);
	else if (column->time_field)
		print_time(&cell, entry, column_find(column->time_field));
	else
		column->print(&cell, table, entry);
	return cell;
}

bool column_is_sorted_by(const struct screen_column *column, const struct sort_key *key)
{
	return key && column->sort_key && !strcmp(column->sort_key, key->name);
}

/*
 * Includes the gap, or is 0 if @table does not show @column. Only a sparse column looks at every
 * entry; the others take their width from entry 0, the total.
 */
static int wanted_width(const struct screen_column *column, const struct table *table)
{
	const size_t nr_entries = column->is_sparse ? table->nr_entries : 1;
	int widest = 0;

	if (!(column->levels & 1 << table->level) || (column->is_breakdown && !table->shows_parts))
		return 0;
	for (size_t i = 0; i < nr_entries; i++) {
		const struct cell cell = column_cell(column, table, &table->entries[i]);

		widest = MAX(widest, (int)strlen(cell.text));
	}
	if (column->is_sparse && !widest)
		return 0;
	if (column->is_text)
		widest = 1 + MIN(widest, MAX_TEXT_WIDTH); /* text has two spaces before it */
	return 1 + MAX(column->min_width, widest);
}

/* A text column may be truncated to fit; a number is shown whole or not at all. */
static int granted_width(const struct screen_column *column, const struct table *table, int room)
{
	const int width = wanted_width(column, table);

	if (width <= room)
		return width;
	return column->is_text && room > column->min_width ? room : 0;
}

struct column_layout layout_fit(const struct table *table, const struct sort_key *sort_key,
				int longest_name, int width)
{
	const int fair_width = MIN(CLAMP(longest_name, MIN_NAME_WIDTH, FAIR_NAME_WIDTH), width / 3);
	struct column_layout layout = {};
	int room = width;

	/*
	 * Give out the width by rank, starting with the sort column. Only that column and those of
	 * rank 0 may squeeze the names down to MIN_NAME_WIDTH.
	 */
	for (int rank = -1; rank <= MAX_RANK; rank++) {
		const int name_width = rank > 0 ? fair_width : MIN(fair_width, MIN_NAME_WIDTH);

		for (size_t i = 0; i < NR_COLUMNS; i++) {
			const struct screen_column *column = &table_columns[i];

			if (rank != (column_is_sorted_by(column, sort_key) ? -1 : column->rank))
				continue;
			layout.widths[i] = granted_width(column, table, room - name_width);
			room -= layout.widths[i];
		}
	}
	layout.name_width = MIN(room, MAX(longest_name, FAIR_NAME_WIDTH));
	return layout;
}

const struct sort_key *sort_key_beside(const struct sort_key *key, int step)
{
	int place = step > 0 ? -1 : NR_COLUMNS;

	for (int i = 0; i < NR_COLUMNS; i++)
		if (column_is_sorted_by(&table_columns[i], key))
			place = i;
	for (place += step; place >= 0 && place < NR_COLUMNS; place += step)
		for (const struct sort_key *next = sort_keys; next->name; next++)
			if (column_is_sorted_by(&table_columns[place], next))
				return next;
	return NULL;
}
