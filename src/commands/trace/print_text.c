// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One line for each exit, in columns. What has no bound on its length comes last. */
#include <inttypes.h>
#include <string.h>

#include "src/base/moment.h"
#include "src/base/number.h"
#include "src/commands/trace/printer.h"
#include "src/output/text_standings.h"

#define WHEN "%-15s %7s %4s %3s  "
#define WHOSE WHEN "%-18s %8s"
#define PART " %8s"
#define WHERE " %18s %13s  %s"

struct cell {
	char text[24];
};

static struct cell decimal_cell(bool is_known, uint32_t number)
{
	struct cell cell = { "-" };

	if (is_known)
		snprintf(cell.text, sizeof(cell.text), "%" PRIu32, number);
	return cell;
}

static struct cell hex_cell(bool is_known, uint64_t number)
{
	struct cell cell = { "-" };

	if (is_known)
		snprintf(cell.text, sizeof(cell.text), "0x%" PRIx64, number);
	return cell;
}

static void text_begin(const struct printer *printer)
{
	FILE *stream = printer->output->stream;

	if (printer->has_only_notes) {
		fprintf(stream, WHEN "%s\n", "Time", "PID", "VCPU", "CPU",
			"Event, its fields, and the VM");
		return;
	}
	fprintf(stream, WHOSE, "Time", "PID", "VCPU", "CPU", "Reason", "Latency");
	for (size_t i = 0; printer->has_breakdown && i < NR_PARTS; i++)
		fprintf(stream, PART, part_names[i].heading);
	fprintf(stream, WHERE "\n", "Guest IP", "Qualification", "VM");
}

static void print_stack(FILE *stream, struct frames frames)
{
	for (const struct frame *frame = frames.items; frame < frames.items + frames.nr_items;
	     frame++) {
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

static int text_exit(const struct printer *printer, const struct slow_exit *exit)
{
	const struct site *site = &exit->site;
	FILE *stream = printer->output->stream;

	fprintf(stream, WHOSE, moment_format_clock(exit->end_realtime_ns).text,
		decimal_cell(true, (uint32_t)exit->vm->pid).text,
		decimal_cell(true, exit->vcpu).text, decimal_cell(site->is_known, site->cpu).text,
		reason_label(&exit->reason).text, duration_format(exit->ns).text);
	for (size_t i = 0; printer->has_breakdown && i < NR_PARTS; i++) {
		const uint64_t ns = (uint64_t)exit->breakdown.ns[part_names[i].part];

		fprintf(stream, PART, ns ? duration_format(ns).text : ".");
	}
	fprintf(stream, WHERE, hex_cell(site->is_known, site->ip).text,
		hex_cell(site->is_known && exit->has_qualification, site->qualification).text,
		exit->vm->name);
	if (exit->event->kind != EVENT_VMEXIT)
		fprintf(stream, "  %s %s", exit->event->name, reason_label(&exit->key).text);
	if (printer->output->shows_names && exit->key.description)
		fprintf(stream, " (%s)", exit->key.description);
	fputc('\n', stream);
	print_stack(stream, frames_of(exit->stack, printer->symbols));
	return 0;
}

static int text_note(const struct printer *printer, const struct single_note *note,
		     const struct particulars *particulars)
{
	FILE *stream = printer->output->stream;

	fprintf(stream, WHEN "%s %s ", moment_format_clock(note->realtime_ns).text,
		decimal_cell(true, (uint32_t)note->vm->pid).text,
		decimal_cell(note->vcpu != NO_VCPU, note->vcpu).text,
		decimal_cell(true, note->raw->cpu).text, note->event->name,
		reason_label(&note->key).text);
	for (const struct particular *each = particulars->items;
	     each < particulars->items + particulars->nr_items; each++)
		fprintf(stream, strchr(each->text, ' ') ? " %s=\"%s\"" : " %s=%s", each->name,
			each->text);
	fprintf(stream, "  %s\n", note->vm->name);
	return 0;
}

static int text_left_out(const struct printer *printer, const struct snapshot *snapshot,
			 uint64_t count)
{
	fprintf(printer->output->stream,
		"%s Left out: %" PRIu64 "; raise --slower-than or --rate\n",
		moment_format_clock(snapshot->end_realtime_ns).text, count);
	return 0;
}

static int text_dropped(const struct printer *printer, const struct snapshot *snapshot)
{
	fprintf(printer->output->stream, "%s Lost events: %" PRIu64 " of %s, slow or not\n",
		moment_format_clock(snapshot->end_realtime_ns).text, snapshot_dropped(snapshot),
		snapshot->event->name);
	return 0;
}

static int text_stuck(const struct printer *printer, const struct snapshot *snapshot,
		      const struct standing *standing)
{
	fprintf(printer->output->stream, "%s ",
		moment_format_clock(snapshot->end_realtime_ns).text);
	stuck_print(printer->output->stream, standing);
	return 0;
}

static int text_end(const struct printer *printer, const struct snapshot *last,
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

const struct trace_format trace_text = {
	.begin = text_begin,
	.exit = text_exit,
	.single = text_note,
	.left_out = text_left_out,
	.dropped = text_dropped,
	.stuck = text_stuck,
	.end = text_end,
};
