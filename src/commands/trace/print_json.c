// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* JSON Lines. Each object starts with its "type" and its "time". */
#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/commands/trace/printer.h"
#include "src/output/json.h"

static json_t *object_new(const char *type, uint64_t realtime_ns)
{
	const struct timestamp time = timestamp_utc(realtime_ns);

	return json_pack("{ss so}", "type", type, "time",
			 json_sprintf("%.*s.%06" PRIu64 "Z", (int)strcspn(time.text, "Z"),
				      time.text, realtime_ns % NSEC_PER_SEC / NSEC_PER_USEC));
}

static json_t *with_fields(json_t *object, struct fields fields)
{
	if (!json_object_update_new(object, fields_json(&fields)))
		return object;
	json_decref(object);
	return NULL;
}

static int print_line(const struct printer *printer, json_t *object)
{
	const int err = print_and_free(printer->output->stream, object, 0);

	fputc('\n', printer->output->stream);
	return err;
}

static json_t *number_or_null(bool is_known, uint64_t number)
{
	return is_known ? number_json(number) : json_null();
}

/* Most readers keep only 53 bits of a number. */
static json_t *hex_or_null(bool is_known, uint64_t number)
{
	return is_known ? json_sprintf("0x%" PRIx64, number) : json_null();
}

static json_t *text_or_null(const char *text)
{
	return text ? json_string(text) : json_null();
}

static json_t *frame_json(const struct frame *frame)
{
	const struct symbol symbol = frame->symbol ? *frame->symbol : (struct symbol){};

	return json_pack("{so ss? so ss?}", "address", hex_or_null(true, frame->address),
			 "function", symbol.name, "offset",
			 number_or_null(frame->symbol, frame->address - symbol.address), "module",
			 symbol.module);
}

static json_t *stack_json(struct frames frames)
{
	json_t *stack = frames.nr_items ? json_array() : json_null();

	for (size_t i = 0; i < frames.nr_items; i++)
		stack = with_item(stack, frame_json(&frames.items[i]));
	return stack;
}

static int json_exit(const struct printer *printer, const struct slow_exit *exit)
{
	const struct site *site = &exit->site;
	json_t *line = object_new("exit", exit->end_realtime_ns);

	line = with_member(line, "event", json_string(exit->event->name));
	line = with_fields(line, exit_fields(exit->vm, exit->vcpu, &exit->key));
	line = with_member(line, "reason", json_string(exit->reason.name));
	line = with_member(line, "cpu", number_or_null(site->is_known, site->cpu));
	line = with_member(line, "guest_ip", hex_or_null(site->is_known, site->ip));
	line = with_member(line, "qualification",
			   hex_or_null(site->is_known && exit->has_qualification,
				       site->qualification));
	line = with_member(line, "latency_ns", number_json(exit->ns));
	for (const struct part_name *each = part_names; each < part_names + NR_PARTS; each++)
		line = with_member(line, each->field,
				   number_or_null(printer->has_breakdown,
						  (uint64_t)exit->breakdown.ns[each->part]));
	if (printer->output->shows_names)
		line = with_member(line, "description", text_or_null(exit->key.description));
	if (printer->symbols)
		line = with_member(line, "stack",
				   stack_json(frames_of(exit->stack, printer->symbols)));
	return print_line(printer, line);
}

static json_t *particular_json(const struct particular *particular)
{
	if (particular->type == AS_NUMBER)
		return number_json(particular->number);
	if (particular->type == AS_FLAG)
		return json_boolean(particular->number);
	return text_or_null(*particular->text ? particular->text : NULL);
}

static int json_note(const struct printer *printer, const struct single_note *note,
		     const struct particulars *particulars)
{
	json_t *line = object_new("event", note->realtime_ns);

	line = with_member(line, "event", json_string(note->event->name));
	line = with_fields(line, exit_fields(note->vm, note->vcpu, &note->key));
	line = with_member(line, "cpu", number_json(note->raw->cpu));
	for (size_t i = 0; i < particulars->nr_items; i++)
		line = with_member(line, particulars->items[i].name,
				   particular_json(&particulars->items[i]));
	return print_line(printer, line);
}

static int json_left_out(const struct printer *printer, const struct snapshot *snapshot,
			 uint64_t count)
{
	json_t *line = object_new("left_out", snapshot->end_realtime_ns);

	return print_line(printer, with_member(line, "left_out", number_json(count)));
}

static int json_dropped(const struct printer *printer, const struct snapshot *snapshot)
{
	json_t *line = object_new("dropped", snapshot->end_realtime_ns);

	line = with_member(line, "event", json_string(snapshot->event->name));
	line = with_member(line, "dropped", number_json(snapshot_dropped(snapshot)));
	return print_line(printer, with_member(line, "dropped_by", drops_json(snapshot)));
}

static int json_stuck(const struct printer *printer, const struct snapshot *snapshot,
		      const struct standing *standing)
{
	json_t *line = object_new("stuck", snapshot->end_realtime_ns);

	return print_line(printer, with_fields(line, stuck_fields(standing)));
}

static int json_end(const struct printer *printer, const struct snapshot *last,
		    const struct trace_totals *totals)
{
	json_t *line = object_new("end", last->end_realtime_ns);

	line = with_member(line, "state", json_string(state_names[last->state]));
	line = with_member(line, "shown", number_json(totals->nr_shown));
	line = with_member(line, "left_out", number_json(totals->nr_left_out));
	return print_line(printer, with_member(line, "dropped", number_json(totals->nr_dropped)));
}

const struct trace_format trace_json = {
	.exit = json_exit,
	.single = json_note,
	.left_out = json_left_out,
	.dropped = json_dropped,
	.stuck = json_stuck,
	.end = json_end,
};
