// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the trace as text, one line for each exit. Fields of unbounded length come last. */
#include <inttypes.h>
#include <string.h>

#include "src/base/number.h"
#include "src/base/timestamp.h"
#include "src/commands/trace/printer.h"
#include "src/output/text.h"
#include "src/output/text_table.h"

#define WHEN "%-15s %7s %4s %3s  "
#define WHOSE WHEN "%-18s %8s"
#define PART " %8s"
#define WHERE " %18s %13s  %s"

struct number_cell {
	char text[24];
};

static struct number_cell decimal_cell(bool is_known, uint32_t number)
{
	struct number_cell cell = { "-" };

	if (is_known)
		snprintf(cell.text, sizeof(cell.text), "%" PRIu32, number);
	return cell;
}

static struct number_cell hex_cell(bool is_known, uint64_t number)
{
	struct number_cell cell = { "-" };

	if (is_known)
		snprintf(cell.text, sizeof(cell.text), "0x%" PRIx64, number);
	return cell;
}

/* Whether the terminal lacks the room for every column and a short name. */
static bool is_narrow(const struct printer *printer)
{
	enum { PLAIN_WIDTH = 110, BREAKDOWN_WIDTH = 9 * NR_PARTS };

	return printer->output->is_terminal &&
	       terminal_width() < PLAIN_WIDTH + (printer->has_breakdown ? BREAKDOWN_WIDTH : 0);
}

/* The widths are fixed, as each exit is printed when it comes. */
static struct text_table narrow_table(const struct printer *printer)
{
	static const struct text_column columns[] = {
		{ "Time", NEED_ALWAYS, false, 12 },  { "PID", NEED_MEDIUM, false, 7 },
		{ "VCPU", NEED_ALWAYS, false, 4 },   { "CPU", NEED_LOW, false, 3 },
		{ "Reason", NEED_ALWAYS, true, 18 }, { "Latency", NEED_ALWAYS, false, 7 },
		{ "Mostly", NEED_ALWAYS, true, 13 }, { "Guest IP", NEED_HIGH, false, 18 },
		{ "VM", NEED_ALWAYS, true, 14 },
	};
	struct text_table table = { .emphasizes_headings = true };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (printer->has_breakdown || strcmp(columns[i].heading, "Mostly") != 0)
			text_table_add_column(&table, columns[i]);
	return table;
}

static int print_narrow(const struct printer *printer, const struct slow_exit *exit)
{
	const struct exit_info *exit_info = &exit->exit_info;
	const struct part_name *largest = part_names;
	struct text_table table = narrow_table(printer);

	for (const struct part_name *each = part_names; each < part_names + NR_PARTS; each++)
		if (exit->breakdown.ns[each->part] > exit->breakdown.ns[largest->part])
			largest = each;
	table.omits_headings = true;
	text_table_add_cell(&table, "%s",
			    timestamp_local(exit->end_realtime_ns, TIME_OF_DAY, 3).text);
	text_table_add_cell(&table, "%d", exit->vm->pid);
	text_table_add_cell(&table, "%" PRIu32, exit->vcpu);
	text_table_add_cell(&table, "%s", decimal_cell(exit_info->is_known, exit_info->cpu).text);
	text_table_add_cell(
		&table, "%s",
		reason_label(exit->event->kind == EVENT_VMEXIT ? &exit->reason : &exit->key).text);
	text_table_add_cell(&table, "%s", duration_format(exit->ns).text);
	if (printer->has_breakdown)
		text_table_add_cell(&table, "%s %.0f%%", largest->heading,
				    percent(exit->breakdown.ns[largest->part], exit->ns));
	text_table_add_cell(&table, "%s", hex_cell(exit_info->is_known, exit_info->ip).text);
	text_table_add_cell(&table, "%s", exit->vm->name);
	return text_table_finish(&table, printer->output->stream, terminal_width());
}

static void text_begin(const struct printer *printer)
{
	FILE *stream = printer->output->stream;

	if (printer->has_only_records) {
		fprintf(stream, WHEN "%s\n", "Time", "PID", "VCPU", "CPU",
			"Event, its fields, and the VM");
		return;
	}
	if (is_narrow(printer)) {
		struct text_table table = narrow_table(printer);

		text_table_finish(&table, stream, terminal_width());
		return;
	}
	fprintf(stream, WHOSE, "Time", "PID", "VCPU", "CPU", "Reason", "Latency");
	for (size_t i = 0; printer->has_breakdown && i < NR_PARTS; i++)
		fprintf(stream, PART, part_names[i].heading);
	fprintf(stream, WHERE "\n", "Guest IP", "Qualification", "VM");
}

static void print_stack(FILE *stream, struct frames frames)
{
	for (size_t place = 0; place < frames.nr_items; place++) {
		const struct frame *frame = &frames.items[place];
		const struct symbol *symbol = frame->symbol;

		if (symbol)
			fprintf(stream, "    %s+0x%" PRIx64, symbol->name,
				frame->address - symbol->address);
		else
			fprintf(stream, "    0x%" PRIx64, frame->address);
		if (symbol && symbol->module)
			fprintf(stream, " [%s]", symbol->module);
		fputc('\n', stream);
	}
}

static void print_wide(const struct printer *printer, const struct slow_exit *exit)
{
	const struct exit_info *exit_info = &exit->exit_info;
	FILE *stream = printer->output->stream;

	fprintf(stream, WHOSE, timestamp_local(exit->end_realtime_ns, TIME_OF_DAY, 6).text,
		decimal_cell(true, (uint32_t)exit->vm->pid).text,
		decimal_cell(true, exit->vcpu).text,
		decimal_cell(exit_info->is_known, exit_info->cpu).text,
		reason_label(&exit->reason).text, duration_format(exit->ns).text);
	for (size_t i = 0; printer->has_breakdown && i < NR_PARTS; i++) {
		const uint64_t ns = (uint64_t)exit->breakdown.ns[part_names[i].part];

		fprintf(stream, PART, ns ? duration_format(ns).text : ".");
	}
	fprintf(stream, WHERE, hex_cell(exit_info->is_known, exit_info->ip).text,
		hex_cell(exit_info->is_known && exit->has_qualification, exit_info->qualification)
			.text,
		exit->vm->name);
	if (exit->event->kind != EVENT_VMEXIT)
		fprintf(stream, "  %s %s", exit->event->name, reason_label(&exit->key).text);
}

static int text_exit(const struct printer *printer, const struct slow_exit *exit)
{
	const char *description = printer->output->shows_names ? exit->key.description : NULL;
	const bool ends_line = is_narrow(printer);
	FILE *stream = printer->output->stream;
	int err = 0;

	if (ends_line)
		err = print_narrow(printer, exit);
	else
		print_wide(printer, exit);
	if (description)
		fprintf(stream, " (%s)", description);
	if (exit->throttled_ns)
		fprintf(stream, "  throttled by its VMM for %s",
			duration_format(exit->throttled_ns).text);
	if (!ends_line || description || exit->throttled_ns)
		fputc('\n', stream);
	print_stack(stream, frames_of(exit->stack, printer->symbols));
	return err;
}

static void print_field(FILE *stream, const struct field *field)
{
	const char *text = field->text ?: "";

	if (field->type == FIELD_HEX)
		fprintf(stream, " %s=0x%" PRIx64, field->name, (uint64_t)field->number);
	else if (field->type == FIELD_NUMBER || field->type == FIELD_FLAG)
		fprintf(stream, " %s=%" PRIu64, field->name, (uint64_t)field->number);
	else
		fprintf(stream, strchr(text, ' ') ? " %s=\"%s\"" : " %s=%s", field->name, text);
}

static int text_event(const struct printer *printer, const struct traced_event *traced,
		      const struct record_fields *record_fields)
{
	FILE *stream = printer->output->stream;

	fprintf(stream, WHEN "%s %s ", timestamp_local(traced->realtime_ns, TIME_OF_DAY, 6).text,
		decimal_cell(true, (uint32_t)traced->vm->pid).text,
		decimal_cell(traced->vcpu != NO_VCPU, traced->vcpu).text,
		decimal_cell(true, traced->raw->cpu).text, traced->event->name,
		reason_label(&traced->key).text);
	for (size_t i = 0; i < record_fields->fields.nr_items; i++)
		print_field(stream, &record_fields->fields.items[i]);
	fprintf(stream, "  %s\n", traced->vm->name);
	return 0;
}

static int text_left_out(const struct printer *printer, const struct interval *interval,
			 uint64_t count)
{
	fprintf(printer->output->stream,
		"%s Left out: %" PRIu64 "; raise --slower-than or --rate\n",
		timestamp_local(interval->end_ns, TIME_OF_DAY, 6).text, count);
	return 0;
}

static int text_dropped(const struct printer *printer, const struct interval *interval,
			const struct snapshot *snapshot)
{
	fprintf(printer->output->stream, "%s Lost events: %" PRIu64 " of %s, slow or not\n",
		timestamp_local(interval->end_ns, TIME_OF_DAY, 6).text, snapshot_dropped(snapshot),
		snapshot->event->name);
	return 0;
}

static int text_stuck(const struct printer *printer, const struct interval *interval,
		      const struct vcpu_status *status)
{
	fprintf(printer->output->stream, "%s ",
		timestamp_local(interval->end_ns, TIME_OF_DAY, 6).text);
	stuck_print(printer->output->stream, status);
	return 0;
}

static int text_throttled(const struct printer *printer, const struct interval *interval,
			  const struct vcpu_status *status)
{
	fprintf(printer->output->stream, "%s ",
		timestamp_local(interval->end_ns, TIME_OF_DAY, 6).text);
	throttling_print(printer->output->stream, status, interval->duration_ns);
	return 0;
}

static int text_end(const struct printer *printer, const struct interval *last,
		    const struct trace_totals *totals)
{
	FILE *stream = printer->output->stream;

	if (last->state == SOURCE_SILENT)
		fputs("\nNot measured: vCPUs are running, but KVM's tracepoints do not fire.\n",
		      stream);
	else if (last->state == SOURCE_WAITING)
		fputs("\nNo exits: no KVM guest to measure has run yet.\n", stream);
	else
		fprintf(stream, "\nShown: %" PRIu64 ", left out: %" PRIu64 ", lost: %" PRIu64 ".\n",
			totals->nr_shown, totals->nr_left_out, totals->nr_dropped);
	return 0;
}

const struct trace_output trace_text = {
	.begin = text_begin,
	.exit = text_exit,
	.event = text_event,
	.left_out = text_left_out,
	.dropped = text_dropped,
	.stuck = text_stuck,
	.throttled = text_throttled,
	.end = text_end,
};
