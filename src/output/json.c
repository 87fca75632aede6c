// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * JSON Lines. A Jansson call that is handed a NULL fails and frees the rest, so errors chain.
 *
 * Rows are printed as we go, as Jansson's tree would take 3 kB and 10 us for each. It still gets
 * every value that is not plain.
 */
#include <jansson.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/output/fields.h"
#include "src/output/output.h"

static const char *const state_names[] = {
	[SOURCE_COUNTING] = "counting",
	[SOURCE_WAITING] = "waiting",
	[SOURCE_SILENT] = "silent",
};

static json_t *with_member(json_t *object, const char *name, json_t *value)
{
	if (!json_object_set_new(object, name, value))
		return object;
	json_decref(object);
	return NULL;
}

/* Jansson's integers are signed. A sum of halts can outgrow them. */
static json_t *number_json(unsigned __int128 number)
{
	return number > INT64_MAX ? json_real((double)number) : json_integer((json_int_t)number);
}

static json_t *drops_json(const struct snapshot *snapshot)
{
	json_t *drops = json_object();

	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		drops = with_member(drops, drop_cause_names[cause],
				    number_json(snapshot->drops[cause]));
	return drops;
}

static int print_and_free(FILE *stream, json_t *value, size_t flags)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | flags);

	json_decref(value);
	if (!text)
		return fail_no_memory();
	fputs(text, stream);
	free(text);
	return 0;
}

static bool needs_no_escape(const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
		text++;
	return !*text;
}

static void print_quoted(FILE *stream, const char *text)
{
	putc_unlocked('"', stream);
	fputs_unlocked(text, stream);
	putc_unlocked('"', stream);
}

static int print_value(FILE *stream, const struct field *field)
{
	switch (field->type) {
	case FIELD_NUMBER:
		if (field->number > INT64_MAX)
			return print_and_free(stream, number_json(field->number), 0);
		number_print(stream, field->number);
		break;
	case FIELD_TEXT:
		if (!needs_no_escape(field->text))
			return print_and_free(stream, json_string(field->text), 0);
		print_quoted(stream, field->text);
		break;
	case FIELD_FLAG:
		fputs_unlocked(field->number ? "true" : "false", stream);
		break;
	case FIELD_NULL:
		fputs_unlocked("null", stream);
		break;
	}
	return 0;
}

static void print_histogram(FILE *stream, const struct histogram *histogram)
{
	fputs_unlocked(",\"histogram\":[", stream);
	for (size_t i = 0; i < histogram->nr_bins; i++) {
		const struct bin bin = histogram->bins[i];
		const uint64_t high_ns = bucket_high_ns(bin.bucket);

		fputs_unlocked(i ? ",{\"low_ns\":" : "{\"low_ns\":", stream);
		number_print(stream, bucket_low_ns(bin.bucket));
		fputs_unlocked(",\"high_ns\":", stream);
		if (high_ns == UINT64_MAX)
			fputs_unlocked("null", stream);
		else
			number_print(stream, high_ns);
		fputs_unlocked(",\"samples\":", stream);
		number_print(stream, bin.samples);
		putc_unlocked('}', stream);
	}
	putc_unlocked(']', stream);
}

static int print_row(const struct output *output, const struct group *group,
		     const struct line *line)
{
	const struct line_fields all = line_fields(group, line);
	FILE *stream = output->stream;
	int err = 0;

	for (size_t i = 0; i < NR_LINE_FIELDS && !err; i++) {
		putc_unlocked(i ? ',' : '{', stream);
		print_quoted(stream, all.fields[i].name);
		putc_unlocked(':', stream);
		err = print_value(stream, &all.fields[i]);
	}
	if (output->shows_histograms)
		print_histogram(stream, &line->stats->histogram);
	putc_unlocked('}', stream);
	return err;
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
			err = print_row(output, group, &group->lines[line]);
		}
	}
	return err;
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
	/* A report that was cut short must not pass for a whole one. */
	fputs(err ? "\n" : "]}\n", output->stream);
	return err;
}

static int json_list(const struct output *output, const struct vm_list *list)
{
	int err = 0;

	for (size_t i = 0; i < list->nr_processes && !err; i++) {
		const struct vm_process *process = &list->processes[i];
		json_t *object = json_pack("{si ss si si}", "pid", process->pid, "vm",
					   process->name, "vms", process->nr_vms, "vcpus",
					   process->nr_vcpus);

		err = print_and_free(output->stream, object, 0);
		fputc('\n', output->stream);
	}
	return err;
}

const struct format format_json = {
	.name = "json",
	.report = json_report,
	.list = json_list,
};
