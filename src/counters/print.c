// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/counters/print.h"

#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/base/timestamp.h"
#include "src/output/fields.h"
#include "src/output/text.h"

enum { NAME_WIDTH = 40 };

/* The counters of a report, in the order in which they are printed. */
struct sorted_counters {
	const struct output *output;
	const struct interval *interval;
	const struct view_spec *spec;
	struct counter *items; /* shallow copies */
	size_t nr_items;
};

static bool is_cumulative(const struct counter *counter)
{
	return counter->type == COUNTER_CUMULATIVE;
}

static int compare_owners(const struct counter *a, const struct counter *b)
{
	if (a->vm != b->vm)
		return COMPARE(a->vm->pid, b->vm->pid) ?: COMPARE(a->vm->id, b->vm->id);
	return COMPARE(a->vcpu, b->vcpu);
}

/* For each owner, the highest counts first, and then the levels by name. */
static int compare_counters(const void *left, const void *right)
{
	const struct counter *a = left;
	const struct counter *b = right;
	const int order = compare_owners(a, b) ?: COMPARE(is_cumulative(b), is_cumulative(a));

	if (order || (is_cumulative(a) && a->value != b->value))
		return order ?: COMPARE(b->value, a->value);
	return strcmp(a->name, b->name);
}

/* --top is for the ranked table. An owner's levels are all kept. */
static void keep_top(struct sorted_counters *report, size_t max_lines)
{
	size_t nr_kept = 0;

	for (size_t i = 0, rank = 0; i < report->nr_items; i++) {
		const struct counter counter = report->items[i];

		rank = nr_kept && !compare_owners(&report->items[nr_kept - 1], &counter) ?
			       rank + 1 :
			       0;
		if (rank < max_lines || !is_cumulative(&counter))
			report->items[nr_kept++] = counter;
	}
	report->nr_items = nr_kept;
}

static void print_title(const struct sorted_counters *report, const struct counter *first)
{
	const struct id_list *vcpus = &report->spec->selection.vcpus;
	FILE *stream = report->output->stream;

	fputs("\nKVM's counters for ", stream);
	if (first->vm)
		fprintf(stream, "pid(s) %d (%s%s%s)", first->vm->pid, first->vm->name,
			*first->vm->host ? " on " : "", first->vm->host);
	else
		selected_vms_print(stream, &report->spec->selection);
	if (first->vcpu == NO_VCPU) {
		fputs(", no VCPU", stream);
	} else if (first->vcpu != ALL_VCPUS) {
		fprintf(stream, ", VCPU %" PRIu32, first->vcpu);
	} else if (vcpus->nr_ranges) {
		fputs(", VCPU ", stream);
		id_list_print(stream, vcpus);
	}
	fputs(":\n", stream);
}

static void print_text_line(const struct sorted_counters *report, const struct counter *counter,
			    const struct counter *before)
{
	const double seconds = (double)MAX(report->interval->duration_ns, 1) / NSEC_PER_SEC;
	const bool is_new_owner = !before || compare_owners(before, counter);
	FILE *stream = report->output->stream;

	if (is_new_owner)
		print_title(report, counter);
	if (is_new_owner && is_cumulative(counter))
		fprintf(stream, "\n%*s %14s %14s\n\n", NAME_WIDTH, "Counter", "Count", "Rate");
	else if (!is_cumulative(counter) && (is_new_owner || is_cumulative(before)))
		fprintf(stream, "\n%*s %14s\n\n", NAME_WIDTH, "Level", "Now");
	text_print_right(stream, NAME_WIDTH, counter->name);
	fprintf(stream, " %14" PRIu64, counter->value);
	if (is_cumulative(counter))
		fprintf(stream, " %12.1f/s", (double)counter->value / seconds);
	fputc('\n', stream);
}

/* Most counters stand still, so the text leaves those out. */
static void print_text(const struct sorted_counters *report)
{
	const struct interval *interval = report->interval;
	const struct counter *before = NULL;
	FILE *stream = report->output->stream;

	if (report->output->is_terminal) {
		fputs("Counted", stream);
		host_and_time_print(report->output, interval);
		fputc('\n', stream);
	} else {
		fprintf(stream, "%s  over %s\n",
			timestamp_local(interval->end_ns, DATE_AND_TIME, 3).text,
			duration_format(interval->duration_ns).text);
	}
	for (size_t i = 0; i < report->nr_items; i++) {
		if (is_cumulative(&report->items[i]) && !report->items[i].value)
			continue;
		print_text_line(report, &report->items[i], before);
		before = &report->items[i];
	}
	if (!before)
		fputs("\nNo counter of a selected VM rose in this interval.\n", stream);
	if (interval->counters.nr_dropped)
		fprintf(stream, "\nLost events: %" PRIu64 "\n", interval->counters.nr_dropped);
	fputc('\n', stream);
}

static struct fields name_fields(const struct counter *counter)
{
	struct fields fields = vm_fields(counter->vm);

	fields_add(&fields, field_if(counter->vcpu < NO_VCPU, field_number("vcpu", counter->vcpu)));
	fields_add(&fields, field_text("name", counter->name));
	return fields;
}

static int print_json_array(const struct sorted_counters *report, const char *name,
			    bool wants_cumulative)
{
	FILE *stream = report->output->stream;
	const char *separator = "";
	int err = 0;

	fprintf(stream, ",\"%s\":[", name);
	for (size_t i = 0; i < report->nr_items && !err; i++) {
		const struct counter *counter = &report->items[i];
		struct fields fields;

		if (is_cumulative(counter) != wants_cumulative)
			continue;
		fields = name_fields(counter);
		fields_add(&fields,
			   field_number(wants_cumulative ? "count" : "value", counter->value));
		if (counter->vm && *counter->vm->host)
			fields_add(&fields, field_text("host", counter->vm->host));
		fputs(separator, stream);
		separator = ",";
		err = print_and_free(stream, fields_json(&fields), 0);
	}
	fputc(']', stream);
	return err;
}

static int print_json(const struct sorted_counters *report)
{
	const struct interval *interval = report->interval;
	FILE *stream = report->output->stream;
	int err;

	fputc('{', stream);
	err = print_and_free(stream,
			     json_pack("{ss so so}", "time",
				       timestamp_utc(interval->end_ns, 0).text, "duration_ns",
				       number_json(interval->duration_ns), "dropped",
				       number_json(interval->counters.nr_dropped)),
			     JSON_EMBED);
	err = err ?: print_json_array(report, "rows", true);
	err = err ?: print_json_array(report, "levels", false);
	fputs(err ? "\n" : "}\n", stream);
	return err;
}

/* Prints the header if @interval is NULL. */
static void print_csv_record(FILE *stream, const struct interval *interval,
			     const struct counter *counter)
{
	struct fields fields = name_fields(counter);

	fields_add(&fields,
		   field_if(is_cumulative(counter), field_number("count", counter->value)));
	fields_add(&fields,
		   field_if(!is_cumulative(counter), field_number("value", counter->value)));
	if (interval)
		fprintf(stream, "%s,%" PRIu64 ",%" PRIu64 ",",
			timestamp_utc(interval->end_ns, 0).text, interval->duration_ns,
			interval->counters.nr_dropped);
	else
		fputs("time,duration_ns,dropped,", stream);
	csv_print_record(stream, &fields, !interval);
}

int counters_check_format(const struct output *output)
{
	if (output->format == &format_folded)
		return fail_usage(
			"--format: counters have no format 'folded'; use text, json or csv");
	if (output->format == &format_summary)
		return fail_usage("--summary is of exits; leave it out, or --counters");
	return 0;
}

void counters_begin(const struct output *output)
{
	if (output->format == &format_csv)
		print_csv_record(output->stream, NULL, &(struct counter){});
}

int counters_report(const struct output *output, const struct interval *interval,
		    const struct view_spec *spec)
{
	const struct counters *all = &interval->counters;
	struct sorted_counters report = { output, interval, spec,
					  calloc(all->nr_items + 1, sizeof(*all->items)),
					  all->nr_items };
	int err = 0;

	if (!report.items)
		return fail_no_memory();
	for (size_t i = 0; i < all->nr_items; i++)
		report.items[i] = all->items[i];
	array_sort(report.items, report.nr_items, compare_counters);
	keep_top(&report, output->max_lines ?: SIZE_MAX);
	if (output->format == &format_text)
		print_text(&report);
	else if (output->format == &format_json)
		err = print_json(&report);
	for (size_t i = 0; output->format == &format_csv && i < report.nr_items; i++)
		print_csv_record(output->stream, interval, &report.items[i]);
	free(report.items);
	return err ?: stream_flush(output->stream);
}
