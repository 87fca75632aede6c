// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the trace as JSON Lines. Each object starts with its "type" and its "time". */
#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/timestamp.h"
#include "src/commands/trace/printer.h"
#include "src/output/fields.h"

static json_t *object_new(const char *type, uint64_t realtime_ns)
{
	return json_pack("{ss ss}", "type", type, "time", timestamp_utc(realtime_ns, 6).text);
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

static json_t *frame_json(const struct frame *frame)
{
	const struct symbol symbol = frame->symbol ? *frame->symbol : (struct symbol){};
	struct fields fields = {};

	fields_add(&fields, field_hex("address", frame->address));
	fields_add(&fields, field_text("function", symbol.name));
	fields_add(&fields, field_if(frame->symbol,
				     field_number("offset", frame->address - symbol.address)));
	fields_add(&fields, field_text("module", symbol.module));
	return fields_json(&fields);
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
	const struct exit_info *info = &exit->exit_info;
	struct fields fields = exit_fields(exit->vm, exit->vcpu, &exit->key);
	json_t *line = object_new("exit", exit->end_realtime_ns);

	fields_add(&fields, field_text("reason", exit->reason.name));
	fields_add(&fields, field_if(info->is_known, field_number("cpu", info->cpu)));
	fields_add(&fields, field_if(info->is_known, field_hex("guest_ip", info->ip)));
	fields_add(&fields, field_if(info->is_known && exit->has_qualification,
				     field_hex("qualification", info->qualification)));
	fields_add(&fields, field_number("latency_ns", exit->ns));
	for (const struct part_name *each = part_names; each < part_names + NR_PARTS; each++)
		fields_add(&fields,
			   field_if(printer->has_breakdown,
				    field_number(each->field, exit->breakdown.ns[each->part])));
	fields_add(&fields, field_number("throttled_ns", exit->throttled_ns));
	if (printer->output->shows_names)
		fields_add(&fields, field_text("description", exit->key.description));

	line = with_fields(with_member(line, "event", json_string(exit->event->name)), fields);
	if (printer->symbols)
		line = with_member(line, "stack",
				   stack_json(frames_of(exit->stack, printer->symbols)));
	return print_line(printer, line);
}

static int json_event(const struct printer *printer, const struct traced_event *traced,
		      const struct record_fields *record_fields)
{
	json_t *line = object_new("event", traced->realtime_ns);

	line = with_member(line, "event", json_string(traced->event->name));
	line = with_fields(line, exit_fields(traced->vm, traced->vcpu, &traced->key));
	line = with_member(line, "cpu", number_json(traced->raw->cpu));
	return print_line(printer, with_fields(line, record_fields->fields));
}

static int json_left_out(const struct printer *printer, const struct interval *interval,
			 uint64_t count)
{
	json_t *line = object_new("left_out", interval->end_ns);

	return print_line(printer, with_member(line, "left_out", number_json(count)));
}

static int json_dropped(const struct printer *printer, const struct interval *interval,
			const struct snapshot *snapshot)
{
	json_t *line = object_new("dropped", interval->end_ns);

	line = with_member(line, "event", json_string(snapshot->event->name));
	line = with_member(line, "dropped", number_json(snapshot_dropped(snapshot)));
	return print_line(printer, with_member(line, "dropped_by", snapshot_drops_json(snapshot)));
}

static int json_stuck(const struct printer *printer, const struct interval *interval,
		      const struct vcpu_status *status)
{
	json_t *line = object_new("stuck", interval->end_ns);

	return print_line(printer, with_fields(line, stuck_fields(status)));
}

static int json_throttled(const struct printer *printer, const struct interval *interval,
			  const struct vcpu_status *status)
{
	json_t *line = object_new("throttled", interval->end_ns);

	return print_line(printer, with_fields(line, throttling_fields(status)));
}

static int json_end(const struct printer *printer, const struct interval *last,
		    const struct trace_totals *totals)
{
	json_t *line = object_new("end", last->end_ns);

	line = with_member(line, "state", json_string(source_state_names[last->state]));
	line = with_member(line, "shown", number_json(totals->nr_shown));
	line = with_member(line, "left_out", number_json(totals->nr_left_out));
	return print_line(printer, with_member(line, "dropped", number_json(totals->nr_dropped)));
}

const struct trace_output trace_json = {
	.exit = json_exit,
	.event = json_event,
	.left_out = json_left_out,
	.dropped = json_dropped,
	.stuck = json_stuck,
	.throttled = json_throttled,
	.end = json_end,
};
