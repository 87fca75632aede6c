// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/trace/record_fields.h"

#include <inttypes.h>
#include <string.h>

#include "src/decode/instruction.h"
#include "src/host/tracefs.h"

struct field_source {
	const char *field; /* in the tracepoint's format file */
	const char *name;
	enum field_type type;
};

/* Each list ends with an empty entry. */
static const struct field_source of_emulation[] = {
	{ "rip", "guest_ip", FIELD_HEX },
	{ "csbase", "cs_base", FIELD_HEX },
	{ "failed", "failed", FIELD_FLAG },
	{},
};

static const struct field_source of_nested_exit[] = {
	{ "guest_rip", "guest_ip", FIELD_HEX },	   { "info1", "info1", FIELD_HEX },
	{ "info2", "info2", FIELD_HEX },	   { "intr_info", "intr_info", FIELD_HEX },
	{ "error_code", "error_code", FIELD_HEX }, {},
};

static const struct field_source of_injection[] = {
	{ "exit_info1", "info1", FIELD_HEX },
	{ "exit_info2", "info2", FIELD_HEX },
	{ "exit_int_info", "intr_info", FIELD_HEX },
	{ "exit_int_info_err", "error_code", FIELD_HEX },
	{},
};

static const struct field_source of_page[] = {
	{ "role", "role", FIELD_HEX },
	{ "gfn", "gfn", FIELD_HEX },
	{ "mmu_valid_gen", "generation", FIELD_NUMBER },
	{ "root_count", "root_count", FIELD_NUMBER },
	{ "unsync", "unsync", FIELD_FLAG },
	{},
};

static const struct field_source *sources_of(enum hook hook)
{
	if (hook == HOOK_EMULATE)
		return of_emulation;
	if (hook == HOOK_NESTED_EXIT)
		return of_nested_exit;
	return hook == HOOK_NESTED_INJECTION ? of_injection : of_page;
}

void record_places_find(struct record_places *places, const struct event *event)
{
	const char *events = tracefs_events();

	for (enum hook hook = 0; events && hook < NR_HOOKS; hook++) {
		const struct field_source *sources = sources_of(hook);
		struct trace_format format = {};

		if (hook_infos[hook].role != ROLE_EVENT_RECORD || !event->hooks[hook].name)
			continue;
		if (!trace_format_read(&format, events, &event->hooks[hook]))
			for (size_t i = 0; sources[i].field; i++)
				places->places[hook][i] = trace_format_place(&format,
									     sources[i].field);
		trace_format_free(&format);
	}
}

/* The first field of @result must already be the instruction pointer. */
static void add_instruction(struct record_fields *result, const struct row_id *id)
{
	const struct instruction instruction = instruction_of(id);
	const char *bytes = result->bytes.text;
	const char *disassembly = result->disassembly.text;
	struct fields *fields = &result->fields;

	result->bytes = instruction_bytes(&instruction);
	result->disassembly = instruction_disassemble(&instruction,
						      (uint64_t)fields->items->number);
	fields_add(fields, field_text("mode", x86_mode_name(instruction.mode)));
	fields_add(fields, field_text("bytes", *bytes ? bytes : NULL));
	fields_add(fields, field_text("disassembly", *disassembly ? disassembly : NULL));
}

static void add_role(struct fields *fields, const struct role_layout *layout, uint32_t role)
{
	fields_add(fields, field_number("level", role_get(layout, role, "level")));
	fields_add(fields, field_number("quadrant", role_get(layout, role, "quadrant")));
	fields_add(fields, field_number("access", role_get(layout, role, "access")));
	fields_add(fields, field_flag("direct", role_get(layout, role, "direct")));
	fields_add(fields, field_flag("invalid", role_get(layout, role, "invalid")));
}

void record_fields_read(struct record_fields *result, const struct record_places *places,
			const struct event_record *record)
{
	const struct field_source *sources = sources_of(record->hook);

	*result = (struct record_fields){};
	for (size_t i = 0; sources[i].field; i++) {
		const struct field_place place = places->places[record->hook][i];
		uint64_t number = 0;

		if (!place.size || place.offset + place.size > RECORD_FIELDS_SIZE)
			continue;
		/* Only x86 has these events, so the record is little-endian. */
		memcpy(&number, &record->fields[place.offset], place.size);
		fields_add(&result->fields, (struct field){ .name = sources[i].name,
							    .type = sources[i].type,
							    .number = number });
	}
	if (record->row.kind == EVENT_EMULATE)
		add_instruction(result, &record->row);
	else if (record->row.kind == EVENT_MMU && places->roles->nr_fields)
		add_role(&result->fields, places->roles, (uint32_t)record->row.key);
}
