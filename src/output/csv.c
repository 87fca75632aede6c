// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The CSV format: one header, then one record for each line of each report. */
#include <inttypes.h>
#include <string.h>

#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/base/timestamp.h"
#include "src/output/columns.h"
#include "src/output/fields.h"
#include "src/output/text.h"

/* Whether a spreadsheet may see a formula. Some skip blanks, and some accept full-width signs. */
static bool starts_formula(const char *text)
{
	static const char *const signs[] = { "=",      "+",	 "-",	   "@",
					     "\uff1d", "\uff0b", "\uff0d", "\uff20" };

	text += strspn(text, " \"");
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (after_prefix(text, signs[i]))
			return true;
	return false;
}

/*
 * Quoting does not stop a spreadsheet from running a formula, so an apostrophe goes before one. In
 * much of Europe, spreadsheets start a new cell at a semicolon, so check after each of those too.
 */
void csv_print_text(FILE *stream, const char *text)
{
	fputc('"', stream);
	for (const char *next = text; *next; next++) {
		if ((next == text || next[-1] == ';') && starts_formula(next))
			fputc('\'', stream);
		if (*next == '"')
			fputc('"', stream);
		fputc(*next, stream);
	}
	fputc('"', stream);
}

static void print_field(FILE *stream, const struct field *field)
{
	if (field->type == FIELD_TEXT)
		csv_print_text(stream, field->text);
	else if (field->type != FIELD_NULL)
		number_print(stream, field->number);
}

/* Prints the values of the fields from @first up to @end, or with @is_header their names. */
static void print_fields(FILE *stream, const struct fields *fields, size_t first, size_t end,
			 bool is_header)
{
	for (size_t i = first; i < end; i++) {
		if (i)
			fputc(',', stream);
		if (is_header)
			fputs(fields->items[i].name, stream);
		else
			print_field(stream, &fields->items[i]);
	}
}

void csv_print_record(FILE *stream, const struct fields *fields, bool is_header)
{
	print_fields(stream, fields, 0, fields->nr_items, is_header);
	fputc('\n', stream);
}

static void print_histogram(FILE *stream, const struct histogram *histogram)
{
	fputc(',', stream);
	for (size_t i = 0; i < histogram->nr_bins; i++)
		fprintf(stream, "%s%" PRIu64 "=%" PRIu64, i ? " " : "",
			(uint64_t)bucket_low_ns(histogram->bins[i].bucket),
			(uint64_t)histogram->bins[i].samples);
}

static struct time_budget budget_of(const struct view *view, const struct group *group)
{
	return time_budget_of(view, group->vm, group->has_vcpu ? group->vcpu : ALL_VCPUS);
}

/* The parts' columns have a prefix, as some of a row's own parts have the same names. */
static void print_budget(FILE *stream, const struct time_budget *budget, bool is_header)
{
	struct fields fields = {};

	fields_add_budget(&fields, budget);
	for (size_t part = BUDGET_GUEST + 1; part < NR_BUDGET_PARTS; part++)
		fields.items[part + 1].name = budget_names[part].csv_field;
	fputc(',', stream);
	print_fields(stream, &fields, 0, fields.nr_items, is_header);
}

static void print_record(const struct output *output, const struct view *view,
			 const struct fields *fields, const struct histogram *histogram,
			 const struct time_budget *budget)
{
	const size_t first_appended = fields->nr_items - nr_appended_fields();

	fprintf(output->stream, "%s,%" PRIu64 ",%s,%" PRIu64 ",",
		timestamp_utc(view->interval->end_ns, 0).text, view->interval->duration_ns,
		view->snapshot->event->name, snapshot_dropped(view->snapshot));
	print_fields(output->stream, fields, 0, first_appended, false);
	if (output->shows_histograms)
		print_histogram(output->stream, histogram);
	if (output->shows_breakdown)
		print_budget(output->stream, budget, false);
	print_fields(output->stream, fields, first_appended, fields->nr_items, false);
	fputc('\n', output->stream);
}

static struct fields blank_fields(const struct output *output)
{
	const struct line empty = { .stats = &(struct stats){} };
	struct fields fields = line_fields(output, &(struct group){}, &empty);

	for (size_t i = 0; i < fields.nr_items; i++)
		fields.items[i] = field_if(false, fields.items[i]);
	return fields;
}

/* A report with no exits still has a record, which carries its time and what was dropped. */
static void print_no_exits(const struct output *output, const struct view *view)
{
	const struct time_budget budget = budget_of(view, &(struct group){});
	struct fields fields = blank_fields(output);

	for (size_t i = 0; i < fields.nr_items; i++)
		if (!strcmp(fields.items[i].name, "samples") &&
		    view->interval->state != SOURCE_SILENT)
			fields.items[i].type = FIELD_NUMBER;
	print_record(output, view, &fields, &(struct histogram){}, &budget);
}

static void csv_begin(const struct output *output)
{
	const struct fields fields = blank_fields(output);
	const size_t first_appended = fields.nr_items - nr_appended_fields();

	fputs("time,duration_ns,event,dropped,", output->stream);
	print_fields(output->stream, &fields, 0, first_appended, true);
	fputs(output->shows_histograms ? ",histogram" : "", output->stream);
	if (output->shows_breakdown)
		print_budget(output->stream, &(struct time_budget){}, true);
	print_fields(output->stream, &fields, first_appended, fields.nr_items, true);
	fputc('\n', output->stream);
}

static void print_group(const struct output *output, const struct view *view,
			const struct group *group)
{
	const struct time_budget budget = budget_of(view, group);

	for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
	     line++) {
		const struct fields fields = line_fields(output, group, line);

		print_record(output, view, &fields, &line->stats->histogram, &budget);
	}
}

static int csv_report(const struct output *output, const struct view *view)
{
	if (!view->nr_groups)
		print_no_exits(output, view);
	for (size_t i = 0; i < view->nr_groups; i++)
		print_group(output, view, &view->groups[i]);
	/* CSV has no place for stuck vCPUs, nor for paused and throttled VMs. */
	stalls_print(stderr, view);
	return 0;
}

static void print_process(FILE *stream, const struct vm_process *process, bool is_header)
{
	const struct fields fields = process_fields(process);

	csv_print_record(stream, &fields, is_header);
}

static int csv_list(const struct output *output, const struct vm_list *list)
{
	print_process(output->stream, &(struct vm_process){}, true);
	for (size_t i = 0; i < list->nr_processes; i++)
		print_process(output->stream, &list->processes[i], false);
	return 0;
}

const struct format format_csv = {
	.name = "csv",
	.begin = csv_begin,
	.report = csv_report,
	.list = csv_list,
};
