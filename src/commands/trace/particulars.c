// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/trace/particulars.h"

#include <inttypes.h>
#include <string.h>

#include "src/host/tracefs.h"
#include "src/inside/instruction.h"

struct source {
	const char *field; /* the kernel's */
	const char *name;
	enum particular_type type;
};

/* Each list ends with an empty one. */
static const struct source of_emulation[] = {
	{ "rip", "guest_ip", AS_HEX },
	{ "csbase", "cs_base", AS_HEX },
	{ "failed", "failed", AS_FLAG },
	{},
};

static const struct source of_nested_exit[] = {
	{ "guest_rip", "guest_ip", AS_HEX },	{ "info1", "info1", AS_HEX },
	{ "info2", "info2", AS_HEX },		{ "intr_info", "intr_info", AS_HEX },
	{ "error_code", "error_code", AS_HEX }, {},
};

static const struct source of_injection[] = {
	{ "exit_info1", "info1", AS_HEX },
	{ "exit_info2", "info2", AS_HEX },
	{ "exit_int_info", "intr_info", AS_HEX },
	{ "exit_int_info_err", "error_code", AS_HEX },
	{},
};

static const struct source of_page[] = {
	{ "role", "role", AS_HEX },
	{ "gfn", "gfn", AS_HEX },
	{ "mmu_valid_gen", "generation", AS_NUMBER },
	{ "root_count", "root_count", AS_NUMBER },
	{ "unsync", "unsync", AS_FLAG },
	{},
};

static const struct source *sources_of(enum hook hook)
{
	if (hook == HOOK_EMULATE)
		return of_emulation;
	if (hook == HOOK_NESTED_EXIT)
		return of_nested_exit;
	return hook == HOOK_NESTED_INJECTION ? of_injection : of_page;
}

static void find_places(struct field_place *places, const struct source *sources,
			struct tep_event *event)
{
	for (size_t i = 0; sources[i].field; i++) {
		const struct tep_format_field *field = tep_find_field(event, sources[i].field);

		if (field && field->size <= 8 && field->offset + field->size <= NOTE_FIELDS_SIZE)
			places[i] = (struct field_place){ (uint16_t)field->offset,
							  (uint16_t)field->size };
	}
}

void record_places_find(struct record_places *places, const struct event *event)
{
	const char *events = tracefs_events();

	for (enum hook hook = HOOK_EMULATE; events && hook < NR_HOOKS; hook++) {
		struct trace_format format = {};

		if (event->hooks[hook].name &&
		    !trace_format_read(&format, events, &event->hooks[hook]))
			find_places(places->places[hook], sources_of(hook), format.event);
		trace_format_free(&format);
	}
}

static void add_number(struct particulars *all, const char *name, enum particular_type type,
		       uint64_t number)
{
	struct particular *one = &all->items[all->nr_items++];

	*one = (struct particular){ .name = name, .type = type, .number = number };
	snprintf(one->text, sizeof(one->text), type == AS_HEX ? "0x%" PRIx64 : "%" PRIu64, number);
}

static void add_text(struct particulars *all, const char *name, const char *text)
{
	struct particular *one = &all->items[all->nr_items++];

	*one = (struct particular){ .name = name, .type = AS_TEXT };
	snprintf(one->text, sizeof(one->text), "%s", text);
}

static void add_instruction(struct particulars *all, const struct row_id *key)
{
	const struct instruction instruction = instruction_of(key);

	add_text(all, "mode", x86_mode_name(instruction.mode));
	add_text(all, "bytes", instruction_bytes(&instruction).text);
	add_text(all, "disassembly",
		 instruction_disassemble(&instruction, all->items->number).text);
}

static void add_role(struct particulars *all, const struct role_layout *layout, uint32_t role)
{
	add_number(all, "level", AS_NUMBER, role_get(layout, role, "level"));
	add_number(all, "quadrant", AS_NUMBER, role_get(layout, role, "quadrant"));
	add_number(all, "access", AS_NUMBER, role_get(layout, role, "access"));
	add_number(all, "direct", AS_FLAG, role_get(layout, role, "direct"));
	add_number(all, "invalid", AS_FLAG, role_get(layout, role, "invalid"));
}

struct particulars particulars_of(const struct record_places *places,
				  const struct single_note *note)
{
	const enum hook hook = note->raw->hook;
	const struct source *sources = sources_of(hook);
	struct particulars all = {};

	for (size_t i = 0; sources[i].field; i++) {
		const struct field_place place = places->places[hook][i];
		uint64_t number = 0;

		/* Only x86 has these events, so the low bytes come first. */
		memcpy(&number, &note->raw->fields[place.offset], place.size);
		if (place.size)
			add_number(&all, sources[i].name, sources[i].type, number);
	}
	if (hook == HOOK_EMULATE)
		add_instruction(&all, &note->raw->row);
	else if (hook >= HOOK_MMU_GET && places->roles->nr_fields)
		add_role(&all, places->roles, (uint32_t)note->raw->row.key);
	return all;
}
