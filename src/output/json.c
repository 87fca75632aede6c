// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * JSON Lines. A Jansson call that is handed a NULL fails and frees the rest, so errors chain.
 *
 * Rows are printed one at a time, as a tree of them all would take 3 kB for each.
 */
#include "src/output/json.h"

#include "src/base/log.h"

const char *const state_names[] = {
	[SOURCE_COUNTING] = "counting",
	[SOURCE_WAITING] = "waiting",
	[SOURCE_SILENT] = "silent",
};

json_t *with_item(json_t *array, json_t *item)
{
	if (!json_array_append_new(array, item))
		return array;
	json_decref(array);
	return NULL;
}

json_t *with_member(json_t *object, const char *name, json_t *value)
{
	if (!json_object_set_new(object, name, value))
		return object;
	json_decref(object);
	return NULL;
}

/* Jansson's integers are signed. A sum of halts can outgrow them. */
json_t *number_json(unsigned __int128 number)
{
	return number > INT64_MAX ? json_real((double)number) : json_integer((json_int_t)number);
}

json_t *drops_json(const struct snapshot *snapshot)
{
	json_t *drops = json_object();

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		drops = with_member(drops, drop_cause_names[cause],
				    number_json(snapshot->drops[cause]));
	return drops;
}

int print_and_free(FILE *stream, json_t *value, size_t flags)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | flags);

	json_decref(value);
	if (!text)
		return fail_no_memory();
	fputs(text, stream);
	free(text);
	return 0;
}

static json_t *field_json(const struct field *field)
{
	switch (field->type) {
	case FIELD_NUMBER:
		return number_json(field->number);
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

static json_t *standings_json(const struct view *view,
			      struct fields (*fields_of)(const struct standing *standing))
{
	json_t *array = json_array();

	for (size_t i = 0; i < view->nr_standings; i++) {
		const struct fields fields = fields_of(view->standings[i]);

		if (fields.nr_items)
			array = with_item(array, fields_json(&fields));
	}
	return array;
}

static json_t *line_json(const struct output *output, const struct group *group,
			 const struct line *line)
{
	const struct fields fields = line_fields(output, group, line);
	json_t *row = fields_json(&fields);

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
					     line_json(output, group, &group->lines[line]), 0);
		}
	}
	fputc(']', output->stream);
	return err;
}

static int print_standings(const struct output *output, const struct view *view)
{
	json_t *members = json_object();

	members = with_member(members, "stuck", standings_json(view, stuck_fields));
	members = with_member(members, "paused", standings_json(view, pause_fields));
	if (output->shows_breakdown)
		members = with_member(members, "vcpus", standings_json(view, guest_time_fields));
	fputc(',', output->stream);
	return print_and_free(output->stream, members, JSON_EMBED);
}

static int json_report(const struct output *output, const struct view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	const struct timestamp time = timestamp_utc(snapshot->end_realtime_ns);
	json_t *report = json_object();
	int err;

	report = with_member(report, "time", json_string(time.text));
	report = with_member(report, "duration_ns", number_json(snapshot->duration_ns));
	report = with_member(report, "event", json_string(snapshot->event->name));
	report = with_member(report, "state", json_string(state_names[snapshot->state]));
	report = with_member(report, "dropped", number_json(snapshot_dropped(snapshot)));
	report = with_member(report, "dropped_by", drops_json(snapshot));

	fputc('{', output->stream);
	err = print_and_free(output->stream, report, JSON_EMBED) ?: print_rows(output, view);
	err = err ?: print_standings(output, view);
	/* A report that was cut short must not pass for a whole one. */
	fputs(err ? "\n" : "}\n", output->stream);
	return err;
}

static json_t *process_json(const struct vm_process *process)
{
	json_t *object = json_pack("{si ss si si}", "pid", process->pid, "vm", process->names.name,
				   "vms", process->nr_vms, "vcpus", process->nr_vcpus);

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++) {
		const struct field field = label_field(&process->names, label);

		object = with_member(object, field.name, field_json(&field));
	}
	return object;
}

static int json_list(const struct output *output, const struct vm_list *list)
{
	int err = 0;

	for (size_t i = 0; i < list->nr_processes && !err; i++) {
		err = print_and_free(output->stream, process_json(&list->processes[i]), 0);
		fputc('\n', output->stream);
	}
	return err;
}

const struct format format_json = {
	.name = "json",
	.report = json_report,
	.list = json_list,
};
