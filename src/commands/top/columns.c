// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/columns.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/number.h"

enum {
	MIN_NAME_WIDTH = 14,
	/* A longer name gets only what the columns leave over. */
	FAIR_NAME_WIDTH = 26,
	MAX_RANK = NR_COLUMNS - 1,
};

#define cell_printf(cell, ...) snprintf((cell)->text, sizeof((cell)->text), __VA_ARGS__)

static void print_time(struct cell *cell, const struct entry *entry, unsigned __int128 ns)
{
	if (!entry->stats.samples)
		cell_printf(cell, "-");
	else if (ns > UINT64_MAX)
		cell_printf(cell, "%.0fs", (double)ns / NSEC_PER_SEC);
	else
		cell_printf(cell, "%s", duration_format((uint64_t)ns).text);
}

static void print_share(struct cell *cell, unsigned __int128 part, unsigned __int128 whole)
{
	cell_printf(cell, "%.1f", whole ? 100 * (double)part / (double)whole : 0);
}

static void print_pid(struct cell *cell, const struct table *table, const struct entry *entry)
{
	const struct vm *vm = entry->focus.vm;

	if (vm && vm->has_ended)
		cell_printf(cell, "ended");
	else
		cell_printf(cell, "%.0d", vm ? vm->pid : 0);
}

static void print_exits(struct cell *cell, const struct table *table, const struct entry *entry)
{
	const uint64_t samples = entry->stats.samples;
	const double rate = (double)samples * NSEC_PER_SEC / (double)MAX(table->duration_ns, 1);

	if (table->is_cumulative || !samples)
		cell_printf(cell, "%" PRIu64, samples);
	else
		cell_printf(cell, rate < 9.95 ? "%.2g" : "%.0f", rate);
}

static void print_exit_share(struct cell *cell, const struct table *table,
			     const struct entry *entry)
{
	print_share(cell, entry->stats.samples, table->entries[0].stats.samples);
}

static void print_total(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, entry->stats.total_ns);
}

static void print_time_share(struct cell *cell, const struct table *table,
			     const struct entry *entry)
{
	print_share(cell, entry->stats.total_ns, table->entries[0].stats.total_ns);
}

static void print_min(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, entry->stats.min_ns);
}

static void print_p50(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, stats_percentile_ns(&entry->stats, 500));
}

static void print_mean(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, (uint64_t)llround(stats_mean_ns(&entry->stats)));
}

static void print_p99(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, stats_percentile_ns(&entry->stats, 990));
}

static void print_max(struct cell *cell, const struct table *table, const struct entry *entry)
{
	print_time(cell, entry, entry->stats.max_ns);
}

static void print_commonest(struct cell *cell, const struct table *table, const struct entry *entry)
{
	const struct focus focus = { .reason = entry->commonest_reason };

	cell->text[0] = '\0';
	if (entry->commonest_samples && entry != table->entries)
		focus_name(cell->text, &focus, LEVEL_REASONS, table->event);
}

#define FIGURE(name, width, place, printer)                                           \
	.heading = (name), .min_width = (width), .rank = (place), .print = (printer), \
	.last_level = LEVEL_REASONS

const struct column table_columns[NR_COLUMNS] = {
	{ "PID", .min_width = 7, .rank = 3, .print = print_pid, .last_level = LEVEL_VMS },
	{ FIGURE("Exits", 8, 0, print_exits), .rate_heading = "Exits/s", .sort_key = "sample" },
	{ FIGURE("Exits%", 6, 6, print_exit_share) },
	{ FIGURE("Total", 7, 7, print_total), .sort_key = "total" },
	{ FIGURE("Time%", 6, 4, print_time_share) },
	{ FIGURE("Min", 7, 9, print_min), .sort_key = "min" },
	{ FIGURE("p50", 7, 10, print_p50) },
	{ FIGURE("Mean", 7, 1, print_mean), .sort_key = "time" },
	{ FIGURE("p99", 7, 2, print_p99), .sort_key = "p99" },
	{ FIGURE("Max", 7, 5, print_max), .sort_key = "max" },
	{ "Commonest", .min_width = 21, .rank = 8, .print = print_commonest, .is_text = true,
	  .last_level = LEVEL_VCPUS },
};

const char *column_heading(const struct column *column, const struct table *table)
{
	return column->rate_heading && !table->is_cumulative ? column->rate_heading :
							       column->heading;
}

bool column_is_sorted_by(const struct column *column, const struct sort_key *key)
{
	return key && column->sort_key && !strcmp(column->sort_key, key->name);
}

/* A figure is never cut. Only counts and sums outgrow a column, and the first entry's most. */
static int column_width(const struct column *column, const struct table *table)
{
	struct cell cell;

	column->print(&cell, table, &table->entries[0]);
	return 1 + MAX(column->min_width, (int)strlen(cell.text));
}

struct layout layout_fit(const struct table *table, const struct sort_key *sort_key,
			 int longest_name, int width)
{
	const int fair_width = MIN(CLAMP(longest_name, MIN_NAME_WIDTH, FAIR_NAME_WIDTH), width / 3);
	struct layout layout = {};
	int room = width - fair_width;

	/* The column that gives the order comes first, whatever its rank. */
	for (int rank = -1; rank <= MAX_RANK; rank++) {
		for (size_t i = 0; i < NR_COLUMNS; i++) {
			const struct column *column = &table_columns[i];

			if (rank != (column_is_sorted_by(column, sort_key) ? -1 : column->rank) ||
			    table->level > column->last_level || column_width(column, table) > room)
				continue;
			layout.widths[i] = column_width(column, table);
			room -= layout.widths[i];
		}
	}
	layout.name_width = MIN(fair_width + room, MAX(longest_name, FAIR_NAME_WIDTH));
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
