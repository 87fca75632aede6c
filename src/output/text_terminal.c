// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a text report has only on a terminal: a heading, and a table for when perf's is too wide. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/base/timestamp.h"
#include "src/output/columns.h"
#include "src/output/terminal.h"
#include "src/output/text.h"
#include "src/output/text_table.h"

enum { MAX_NAMED_VMS = 3 };

/* The first few VMs of a view, in the order in which they were first seen. */
struct named_vms {
	const struct vm *vms[MAX_NAMED_VMS + 1];
	size_t nr_vms;
};

static void name_vm(struct named_vms *named, const struct vm *vm)
{
	size_t place = 0;

	while (place < named->nr_vms && named->vms[place]->id < vm->id)
		place++;
	if (place > MAX_NAMED_VMS || (place < named->nr_vms && named->vms[place] == vm))
		return;
	named->nr_vms = MIN(named->nr_vms + 1, MAX_NAMED_VMS + 1);
	for (size_t i = named->nr_vms - 1; i > place; i--)
		named->vms[i] = named->vms[i - 1];
	named->vms[place] = vm;
}

static void print_vms(FILE *stream, const struct view *view)
{
	struct named_vms named = {};

	for (size_t i = 0; i < view->snapshot->nr_rows; i++) {
		const struct row *row = &view->snapshot->rows[i];

		if (row->vm && selection_has(&view->spec->selection, row->vm, row->vcpu))
			name_vm(&named, row->vm);
	}
	for (size_t i = 0; i < view->nr_statuses; i++)
		name_vm(&named, view->statuses[i]->vm);
	for (size_t i = 0; i < MIN(named.nr_vms, MAX_NAMED_VMS); i++)
		fprintf(stream, "%s%s", i ? ", " : "", named.vms[i]->name);
	if (!named.nr_vms)
		selected_vms_print(stream, &view->spec->selection);
	else if (named.nr_vms == 1)
		fprintf(stream, " (pid %d)", named.vms[0]->pid);
	else if (named.nr_vms > MAX_NAMED_VMS)
		fputs(" and more", stream);
}

void host_and_time_print(const struct output *output, const struct interval *interval)
{
	const struct file_metadata *recorded = output->recorded;
	const struct timestamp_text start = timestamp_local(interval->start_ns, DATE_AND_TIME, 0);
	const struct timestamp_text end = timestamp_local(interval->end_ns, DATE_AND_TIME, 0);
	const size_t date_length = strlen("2026-01-02 ");
	char host[FACT_SIZE] = "";

	if (recorded)
		memcpy(host, recorded->host.hostname, sizeof(host));
	else
		gethostname(host, sizeof(host) - 1);
	fprintf(output->stream, "%s%s, ", *host ? " on " : "", host);
	if (!recorded || !recorded->counts_from_boot)
		fprintf(output->stream, "%s to %s, ", start.text,
			end.text + (strncmp(start.text, end.text, date_length) ? 0 : date_length));
	fprintf(output->stream, "over %s", span_format(interval->duration_ns).text);
}

void heading_print(const struct output *output, const struct view *view)
{
	const double seconds = (double)MAX(view->interval->duration_ns, 1) / NSEC_PER_SEC;
	FILE *stream = output->stream;

	fprintf(stream, "%s%s", terminal_emphasis(EMPHASIS_HEADING),
		output->is_total ? "Total: " : "");
	print_vms(stream, view);
	host_and_time_print(output, view->interval);
	if (view->interval->state != SOURCE_SILENT)
		fprintf(stream, ": %.0f %s/s", (double)view->samples / seconds,
			view->snapshot->event->kind == EVENT_VMEXIT ? "exits" : "events");
	fprintf(stream, "%s\n", terminal_emphasis(EMPHASIS_NONE));
}

static bool is_blank(const struct column *column, const struct group *group)
{
	for (const struct line *line = group->lines; line < group->lines + group->nr_lines; line++)
		if (column->value ? column->value(line->stats, column->argument) != 0 :
				    line->reason.description != NULL)
			return false;
	return true;
}

static enum column_need need_of(const struct column *column, const struct group *group)
{
	if (column->style == AS_COUNT || column->style == AS_MEAN_AND_ERROR)
		return NEED_ALWAYS;
	if (column->condition == COLUMN_WITH_BREAKDOWN || column->condition == COLUMN_WITH_NAMES)
		return is_blank(column, group) ? NEED_LOW : NEED_SHOWS_CAUSE;
	if (column->condition != COLUMN_ALWAYS)
		return NEED_ASKED_FOR;
	if (column->style == AS_SHARE_OF_TIME)
		return NEED_ALWAYS;
	if (column == column_find("min_ns"))
		return NEED_LOW;
	return column->style == AS_SHARE_OF_SAMPLES ? NEED_MEDIUM : NEED_HIGH;
}

int narrow_table_print(const struct output *output, const struct view *view,
		       const struct group *group)
{
	const struct line *end = group->lines + group->nr_lines;
	struct text_table table = {};
	int err;

	text_table_add_column(&table, (struct text_column){ view->snapshot->event->heading,
							    NEED_ALWAYS, .is_name = true });
	for (const struct column *column = columns; column < columns + nr_columns; column++)
		if (column_is_in_text(column, output))
			text_table_add_column(&table,
					      (struct text_column){
						      column->heading, need_of(column, group),
						      .is_name = column->style == AS_WORDS });
	for (const struct line *line = group->lines; line < end; line++) {
		text_table_add_cell(&table, "%s", reason_label(&line->reason).text);
		for (const struct column *column = columns; column < columns + nr_columns; column++)
			if (column_is_in_text(column, output))
				text_table_add_cell(&table, "%s",
						    column->value ?
							    column_short_cell(column, group, line)
								    .text :
						    line->reason.description ?:
									       "");
	}
	err = text_table_finish(&table, output->stream, terminal_width());

	for (const struct line *line = group->lines; line < end; line++) {
		const struct line_note note = line_note_of(view, group, line);

		if (*note.text)
			fprintf(output->stream, "%s: %s.\n", reason_label(&line->reason).text,
				note.text);
	}
	return err;
}
