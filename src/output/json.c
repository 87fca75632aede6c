// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The JSON Lines format. Rows are printed one by one, as Jansson needs 3 kB to hold each. */
#include <inttypes.h>

#include "src/base/log.h"
#include "src/base/timestamp.h"
#include "src/output/columns.h"
#include "src/output/fields.h"
#include "src/output/text.h"

static json_t *field_json(const struct field *field)
{
	switch (field->type) {
	case FIELD_NUMBER:
		return number_json(field->number);
	case FIELD_HEX:
		return json_sprintf("0x%" PRIx64, (uint64_t)field->number);
	case FIELD_TEXT:
		return json_string(field->text);
	case FIELD_FLAG:
		return json_boolean(field->number);
	case FIELD_NULL:
		break;
	}
	return json_null();
}

static json_t *histogram_json(const struct histogram *histogram)
{
	json_t *bins = json_array();

	for (size_t i = 0; i < histogram->nr_bins; i++) {
		const struct bin bin = histogram->bins[i];
		const uint64_t high_ns = bucket_high_ns(bin.bucket);

		bins = with_item(bins, json_pack("{so so so}", "low_ns",
						 number_json(bucket_low_ns(bin.bucket)), "high_ns",
						 high_ns == UINT64_MAX ? json_null() :
									 number_json(high_ns),
						 "samples", number_json(bin.samples)));
	}
	return bins;
}

json_t *fields_json(const struct fields *fields)
{
	json_t *object = json_object();

	for (const struct field *each = fields->items; each < fields->items + fields->nr_items;
	     each++)
		object = with_member(object, each->name, field_json(each));
	return object;
}

static json_t *statuses_json(const struct view *view,
			     struct fields (*fields_of)(const struct vcpu_status *status))
{
	json_t *array = json_array();

	for (size_t i = 0; i < view->nr_statuses; i++) {
		const struct fields fields = fields_of(view->statuses[i]);

		if (fields.nr_items)
			array = with_item(array, fields_json(&fields));
	}
	return array;
}

static json_t *vm_budgets_json(const struct view *view)
{
	json_t *array = json_array();

	for (size_t i = 0; i < view->nr_statuses; i++) {
		const struct vm *vm = view->statuses[i]->vm;
		struct time_budget budget;
		struct fields fields;

		if (i && view->statuses[i - 1]->vm == vm)
			continue;
		budget = time_budget_of(view, vm, ALL_VCPUS);
		fields = vm_fields(vm);
		fields_add_budget(&fields, &budget);
		if (budget.watched_ns)
			array = with_item(array, fields_json(&fields));
	}
	return array;
}

static json_t *line_json(const struct output *output, const struct view *view,
			 const struct group *group, const struct line *line)
{
	const struct line_note note = line_note_of(view, group, line);
	const struct fields fields = line_fields(output, group, line);
	json_t *row = fields_json(&fields);

	if (group->vm && *group->vm->host)
		row = with_member(row, "host", json_string(group->vm->host));
	if (*note.text)
		row = with_member(row, "note", json_string(note.text));
	if (output->shows_histograms)
		row = with_member(row, "histogram", histogram_json(&line->stats->histogram));
	return row;
}

static int print_rows(const struct output *output, const struct view *view)
{
	int err = 0;

	fputs(",\"rows\":[", output->stream);
	for (size_t i = 0; i < view->nr_groups && !err; i++) {
		const struct group *group = &view->groups[i];

		for (size_t line = 0; line < group->nr_lines && !err; line++) {
			if (i || line)
				fputc(',', output->stream);
			err = print_and_free(output->stream,
					     line_json(output, view, group, &group->lines[line]),
					     0);
		}
	}
	fputc(']', output->stream);
	return err;
}

static int print_statuses(const struct output *output, const struct view *view)
{
	json_t *members = json_object();

	members = with_member(members, "stuck", statuses_json(view, stuck_fields));
	members = with_member(members, "paused", statuses_json(view, pause_fields));
	members = with_member(members, "throttled", statuses_json(view, throttling_fields));
	if (output->shows_breakdown) {
		members = with_member(members, "vcpus", statuses_json(view, vcpu_budget_fields));
		members = with_member(members, "vms", vm_budgets_json(view));
	}
	fputc(',', output->stream);
	return print_and_free(output->stream, members, JSON_EMBED);
}

static int json_report(const struct output *output, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	const struct interval *interval = view->interval;
	json_t *report = json_object();
	int err;

	report = with_member(report, "time", json_string(timestamp_utc(interval->end_ns, 0).text));
	report = with_member(report, "duration_ns", number_json(interval->duration_ns));
	report = with_member(report, "event", json_string(snapshot->event->name));
	report = with_member(report, "state", json_string(source_state_names[interval->state]));
	report = with_member(report, "dropped", number_json(snapshot_dropped(snapshot)));
	report = with_member(report, "dropped_by", snapshot_drops_json(snapshot));

	fputc('{', output->stream);
	err = print_and_free(output->stream, report, JSON_EMBED) ?: print_rows(output, view);
	err = err ?: print_statuses(output, view);
	/* After an error, leave the object unclosed, so that it cannot parse as a whole report. */
	fputs(err ? "\n" : "}\n", output->stream);
	return err;
}

static int json_list(const struct output *output, const struct vm_list *list)
{
	int err = 0;

	for (size_t i = 0; i < list->nr_processes && !err; i++) {
		const struct fields fields = process_fields(&list->processes[i]);

		err = print_and_free(output->stream, fields_json(&fields), 0);
		fputc('\n', output->stream);
	}
	return err;
}

const struct format format_json = {
	.name = "json",
	.report = json_report,
	.list = json_list,
};
