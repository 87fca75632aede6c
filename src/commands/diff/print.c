// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints a comparison as text, JSON or CSV. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/commands/diff/changes.h"
#include "src/output/fields.h"
#include "src/output/text_table.h"

enum { MIN_NAME_WIDTH = 20 };

static const char *const side_names[NR_SIDES] = { "a", "b" };

static const struct {
	const char *heading;
	const char *fields[NR_SIDES];
	const char *change_field;
} measure_columns[NR_MEASURES] = {
	{ "Rate", { "a_per_second", "b_per_second" }, "rate_change_percent" },
	{ "Mean", { "a_mean_ns", "b_mean_ns" }, "mean_change_percent" },
	{ "p99", { "a_p99_ns", "b_p99_ns" }, "p99_change_percent" },
};

static struct duration_text rounded(double ns)
{
	return duration_format((uint64_t)MIN(ns + 0.5, (double)INT64_MAX));
}

struct cell {
	char text[40];
};

static struct cell value_cell(const struct side_figures *side, enum measure measure)
{
	const double value = side->values[measure];
	struct cell cell = { "-" };

	if (side->samples && measure == MEASURE_RATE)
		snprintf(cell.text, sizeof(cell.text), "%.*f/s", (value < 99.95) + (value < 9.995),
			 value);
	else if (side->samples)
		snprintf(cell.text, sizeof(cell.text), "%s", rounded(value).text);
	return cell;
}

static struct cell change_cell(const struct change *change, enum measure measure)
{
	const double percentage = change_percent(change, measure);
	struct cell cell = { "-" };

	if (!isnan(percentage))
		snprintf(cell.text, sizeof(cell.text), "%+.*f%%", percentage < 999.95, percentage);
	else if (measure == MEASURE_RATE &&
		 change->sides[BEFORE].samples + change->sides[AFTER].samples)
		snprintf(cell.text, sizeof(cell.text), "%s", change_status(change));
	return cell;
}

static struct cell effect_cell(const struct change *change)
{
	const double effect_ns = change_effect_ns(change);
	struct cell cell = { "idle" };

	if (!change->reason.is_idle)
		snprintf(cell.text, sizeof(cell.text), "%c%s/s", effect_ns < 0 ? '-' : '+',
			 rounded(fabs(effect_ns)).text);
	return cell;
}

static void print_change(const struct output *output, int name_width, const struct change *change)
{
	text_print_right(output->stream, name_width, reason_label(&change->reason).text);
	for (enum measure measure = 0; measure < NR_MEASURES; measure++)
		fprintf(output->stream, " %9s %9s %8s",
			value_cell(&change->sides[BEFORE], measure).text,
			value_cell(&change->sides[AFTER], measure).text,
			change_cell(change, measure).text);
	fprintf(output->stream, " %10s", effect_cell(change).text);
	if (output->shows_names && change->reason.description)
		fprintf(output->stream, "  %s", change->reason.description);
	fputc('\n', output->stream);
}

static void print_stopped(FILE *stream, const struct comparison *comparison, size_t side,
			  const char *lead, unsigned __int128 ns)
{
	if (ns)
		fprintf(stream, "%s in %c: for %s of %s\n", lead, "AB"[side],
			rounded((double)ns).text,
			duration_format(comparison->sides[side].interval->duration_ns).text);
}

/* No row has this time, so a VM that was stopped would only seem to make fewer, shorter exits. */
static void print_times(FILE *stream, const struct comparison *comparison)
{
	for (size_t side = 0; side < NR_SIDES; side++) {
		const struct side_time *time = &comparison->times[side];

		print_stopped(stream, comparison, side, "Throttled", time->throttled_ns);
		if (!time->throttled_ns || time->paused_ns >= time->throttled_ns + MIN_PAUSE_NS)
			print_stopped(stream, comparison, side, "Paused", time->paused_ns);
		if (time_budget_is_known(&time->budget))
			fprintf(stream, "Time budget in %c: %s\n", "AB"[side],
				time_budget_format(&time->budget).text);
	}
}

static void print_sides(FILE *stream, const struct comparison *comparison)
{
	struct difference differences[MAX_DIFFERENCES];
	const size_t count = comparison_differences(comparison, differences);

	for (size_t side = 0; side < NR_SIDES; side++)
		fprintf(stream, "%c: %s, over %s\n", "AB"[side], comparison -> sides[side].name,
			duration_format(comparison->sides[side].interval->duration_ns).text);
	for (size_t i = 0; i < count; i++)
		fprintf(stream, "%s is %s in A, and %s in B\n", differences[i].name,
			differences[i].values[BEFORE], differences[i].values[AFTER]);
	print_times(stream, comparison);
}

static void print_table(const struct output *output, const struct comparison *comparison)
{
	FILE *stream = output->stream;
	int name_width = MIN_NAME_WIDTH;

	for (size_t i = 0; i < comparison->nr_changes; i++)
		name_width = MAX(name_width,
				 text_width(reason_label(&comparison->changes[i].reason).text));
	fprintf(stream, "\n%*s", name_width, comparison->sides[BEFORE].snapshot->event->heading);
	for (enum measure measure = 0; measure < NR_MEASURES; measure++)
		fprintf(stream, " %7s A %7s B %8s", measure_columns[measure].heading,
			measure_columns[measure].heading, "Change");
	fprintf(stream, " %10s%s\n\n", "Effect", output->shows_names ? "  Name" : "");
	for (size_t i = 0; i < comparison->nr_changes; i++)
		print_change(output, name_width, &comparison->changes[i]);
	fputc('\n', stream);
	print_change(output, name_width, &comparison->total);
}

static void add_change(struct text_table *table, const struct output *output,
		       const struct change *change)
{
	text_table_add_cell(table, "%s", reason_label(&change->reason).text);
	for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
		for (size_t side = 0; side < NR_SIDES; side++)
			text_table_add_cell(table, "%s",
					    value_cell(&change->sides[side], measure).text);
		text_table_add_cell(table, "%s", change_cell(change, measure).text);
	}
	text_table_add_cell(table, "%s", effect_cell(change).text);
	if (output->shows_names)
		text_table_add_cell(table, "%s", change->reason.description ?: "");
}

/* A narrow terminal drops A's figures first, as they follow from B's and the change. */
static int print_for_terminal(const struct output *output, const struct comparison *comparison)
{
	static const struct text_column figures[] = {
		{ "Rate A", NEED_MEDIUM, false, 0 }, { "Rate B", NEED_ALWAYS, false, 0 },
		{ "Change", NEED_ALWAYS, false, 0 }, { "Mean A", NEED_LOW, false, 0 },
		{ "Mean B", NEED_ALWAYS, false, 0 }, { "Change", NEED_ALWAYS, false, 0 },
		{ "p99 A", NEED_LOW, false, 0 },     { "p99 B", NEED_HIGH, false, 0 },
		{ "Change", NEED_HIGH, false, 0 },   { "Effect", NEED_ALWAYS, false, 0 },
	};
	const char *heading = comparison->sides[BEFORE].snapshot->event->heading;
	struct text_table table = { .emphasizes_headings = true };

	text_table_add_column(&table, (struct text_column){ heading, NEED_ALWAYS, true, 0 });
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		text_table_add_column(&table, figures[i]);
	if (output->shows_names)
		text_table_add_column(&table,
				      (struct text_column){ "Name", NEED_ASKED_FOR, true, 0 });
	for (size_t i = 0; i < comparison->nr_changes; i++)
		add_change(&table, output, &comparison->changes[i]);
	add_change(&table, output, &comparison->total);
	fputc('\n', output->stream);
	return text_table_finish(&table, output->stream, terminal_width());
}

static int print_text(const struct output *output, const struct comparison *comparison)
{
	FILE *stream = output->stream;
	int err = 0;

	if (comparison->nr_changes && output->is_terminal)
		err = print_for_terminal(output, comparison);
	else if (comparison->nr_changes)
		print_table(output, comparison);
	else
		fprintf(stream, "\nNo %s events in either.\n",
			comparison->sides[BEFORE].snapshot->event->name);
	for (size_t side = 0; side < NR_SIDES; side++)
		if (snapshot_dropped(comparison->sides[side].snapshot))
			fprintf(stream, "Lost events in %c: %" PRIu64 "\n", "AB"[side],
				snapshot_dropped(comparison->sides[side].snapshot));
	return err;
}

static json_t *real_json(double value)
{
	return isfinite(value) ? json_real(round(value * 1000) / 1000) : json_null();
}

/* CSV has the same fields, in the same order. */
static json_t *change_json(const struct change *change)
{
	const struct reason *reason = &change->reason;
	json_t *row = json_pack("{ss ss? sb sb sb ss so so}", "name", reason->name, "description",
				reason->description, "idle", reason->is_idle, "nested",
				reason->is_nested, "failed_entry", reason->is_failed_entry,
				"status", change_status(change), "a_samples",
				number_json(change->sides[BEFORE].samples), "b_samples",
				number_json(change->sides[AFTER].samples));

	for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
		for (size_t side = 0; side < NR_SIDES; side++)
			row = with_member(row, measure_columns[measure].fields[side],
					  change->sides[side].samples || measure == MEASURE_RATE ?
						  real_json(change->sides[side].values[measure]) :
						  json_null());
		row = with_member(row, measure_columns[measure].change_field,
				  real_json(change_percent(change, measure)));
	}
	return with_member(row, "effect_ns_per_second", real_json(change_effect_ns(change)));
}

static json_t *side_json(const struct side *side, const struct side_time *time)
{
	struct fields budget = {};

	fields_add_budget(&budget, &time->budget);
	return json_pack("{ss so so so so so}", "source", side->name, "duration_ns",
			 number_json(side->interval->duration_ns), "dropped",
			 number_json(snapshot_dropped(side->snapshot)), "paused_ns",
			 number_json(time->paused_ns), "throttled_ns",
			 number_json(time->throttled_ns), "budget",
			 time->budget.watched_ns ? fields_json(&budget) : json_null());
}

static int print_json(FILE *stream, const struct comparison *comparison)
{
	struct difference differences[MAX_DIFFERENCES];
	const size_t count = comparison_differences(comparison, differences);
	json_t *object = json_pack("{ss}", "event",
				   comparison->sides[BEFORE].snapshot->event->name);
	json_t *facts = json_array();
	json_t *rows = json_array();
	int err;

	for (size_t side = 0; side < NR_SIDES; side++)
		object = with_member(object, side_names[side],
				     side_json(&comparison->sides[side], &comparison->times[side]));
	for (size_t i = 0; i < count; i++)
		facts = with_item(facts, json_pack("{ss ss ss}", "name", differences[i].name, "a",
						   differences[i].values[BEFORE], "b",
						   differences[i].values[AFTER]));
	for (size_t i = 0; i < comparison->nr_changes; i++)
		rows = with_item(rows, change_json(&comparison->changes[i]));
	object = with_member(with_member(object, "differences", facts), "rows", rows);
	err = print_and_free(stream, object, JSON_REAL_PRECISION(15));
	fputc('\n', stream);
	return err;
}

/* Prints a line of CSV, or the header if @comparison is NULL. */
static int print_record(FILE *stream, const struct comparison *comparison,
			const struct change *change)
{
	json_t *row = change_json(change);
	const char *name;
	json_t *value;

	if (!row)
		return fail_no_memory();
	if (comparison)
		fprintf(stream, "%s,%" PRIu64 ",%" PRIu64,
			comparison->sides[BEFORE].snapshot->event->name,
			snapshot_dropped(comparison->sides[BEFORE].snapshot),
			snapshot_dropped(comparison->sides[AFTER].snapshot));
	else
		fputs("event,a_dropped,b_dropped", stream);
	json_object_foreach(row, name, value) {
		fputc(',', stream);
		if (!comparison)
			fputs(name, stream);
		else if (json_is_string(value))
			csv_print_text(stream, json_string_value(value));
		else if (!json_is_null(value))
			fprintf(stream, "%.15g",
				json_is_true(value) ? 1 : json_number_value(value));
	}
	fputc('\n', stream);
	json_decref(row);
	return 0;
}

static int print_csv(FILE *stream, const struct comparison *comparison, bool is_first)
{
	int err = is_first ? print_record(stream, NULL, &comparison->total) : 0;

	if (is_first)
		print_times(stderr, comparison);
	for (size_t i = 0; i < comparison->nr_changes && !err; i++)
		err = print_record(stream, comparison, &comparison->changes[i]);
	return err;
}

int comparison_print(const struct output *output, const struct comparison *comparison,
		     bool is_first)
{
	struct comparison shown = *comparison;

	shown.nr_changes = MIN(shown.nr_changes, output->max_lines ?: SIZE_MAX);
	if (output->format == &format_json)
		return print_json(output->stream, &shown);
	if (output->format == &format_csv)
		return print_csv(output->stream, &shown, is_first);
	if (is_first)
		print_sides(output->stream, &shown);
	return print_text(output, &shown);
}
