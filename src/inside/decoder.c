// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/inside/decoder.h"

#include <inttypes.h>
#include <string.h>

#include "arch/glossary.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/host/tracefs.h"
#include "src/inside/instruction.h"

/* Further names are "other". */
enum { MAX_NAMES = 1 << 18 };

/* A reason, and room for its description. */
struct term {
	struct reason reason;
	char description[REASON_NAME_SIZE];
};

static void describe(struct term *term, const char *description)
{
	snprintf(term->description, sizeof(term->description), "%s", description);
	term->reason.description = term->description;
}

static void name_code(struct decoder *decoder, struct term *term, const struct vm *vm,
		      const struct row_id *key)
{
	const struct reason exit = reason_decode(decoder->exits, key->detail);
	char suffix[REASON_NAME_SIZE / 2] = "";

	term->reason.is_nested = exit.is_nested;
	if (key->kind == EVENT_CODE) {
		term->reason = exit;
		describe(term, exit.name);
		snprintf(suffix, sizeof(suffix), ":%.*s", (int)sizeof(suffix) - 2, exit.name);
	}
	if (!key->key && key->kind == EVENT_CODE)
		snprintf(term->reason.name, REASON_NAME_SIZE, "[anywhere]%s", suffix);
	else if (exit.is_nested) /* The symbols are its parent's. */
		snprintf(term->reason.name, REASON_NAME_SIZE, "0x%" PRIx64 "%s", (uint64_t)key->key,
			 suffix);
	else
		guests_name(&decoder->guests, vm->pid, key->key, suffix, term->reason.name);
}

static void name_instruction(struct term *term, const struct row_id *key)
{
	const struct instruction instruction = instruction_of(key);

	snprintf(term->reason.name, REASON_NAME_SIZE, "%.64s%s",
		 instruction_mnemonic(&instruction).text, instruction.has_failed ? ":failed" : "");
	if (instruction.has_failed)
		describe(term, "failed");
}

static void name_nested(const struct decoder *decoder, struct term *term, const struct row_id *key)
{
	const bool is_injected = key->detail == HOOK_NESTED_INJECTION;
	char *name = term->reason.name;

	term->reason = reason_decode(decoder->exits, key->key);
	if (!is_injected)
		return;
	snprintf(name + strlen(name), REASON_NAME_SIZE - strlen(name), ":injected");
	describe(term, "injected");
}

static void name_page(const struct decoder *decoder, struct term *term, const struct row_id *key)
{
	static const char *const actions[MMU_GET_NEW + 1] = {
		[MMU_GET_NEW] = "new",	      [HOOK_MMU_GET] = "existing", [HOOK_MMU_SYNC] = "sync",
		[HOOK_MMU_UNSYNC] = "unsync", [HOOK_MMU_ZAP] = "zap",
	};

	describe(term, actions[key->detail]);
	term->reason.code = key->key;
	snprintf(term->reason.name, REASON_NAME_SIZE, "%.*s:%s",
		 (int)(REASON_NAME_SIZE - sizeof(":existing")),
		 role_describe(&decoder->roles, (uint32_t)key->key).text, actions[key->detail]);
}

/* FNV-1a. */
uint64_t key_of_name(const struct reason *reason)
{
	const struct reason_label label = reason_label(reason);
	uint64_t hash = 0xcbf29ce484222325;

	for (const char *next = label.text; *next; next++)
		hash = (hash ^ (uint8_t)*next) * 0x100000001b3;
	return (hash ^ hash >> KEY_CODE_BITS) & KEY_CODE_MASK;
}

static uint64_t name_key(struct key_namer *namer, const struct event *event, const struct vm *vm,
			 const struct row_id *key)
{
	struct decoder *decoder = (struct decoder *)namer;
	struct term term = {};
	uint64_t named;

	if (key->key == KEY_OTHER)
		return KEY_OTHER;
	if (key->kind == EVENT_EMULATE)
		name_instruction(&term, key);
	else if (key->kind == EVENT_NESTED)
		name_nested(decoder, &term, key);
	else if (key->kind == EVENT_MMU)
		name_page(decoder, &term, key);
	else
		name_code(decoder, &term, vm, key);

	named = key_of_name(&term.reason);
	if (glossary_size(event->glossary) < MAX_NAMES)
		glossary_add(event->glossary, named, &term.reason);
	return glossary_find(event->glossary, named) ? named : KEY_OTHER;
}

static void find_role_layout(struct decoder *decoder, const struct tracepoint *tracepoint)
{
	char format[MAX_FORMAT_SIZE];

	file_read(format, sizeof(format), "%s/%s/%s/format", tracefs_events() ?: "",
		  tracepoint->system, tracepoint->name);
	role_layout_find(&decoder->roles, format);
}

int decoder_init(struct decoder *decoder, const struct plan *plan, const struct guest_spec *spec)
{
	bool has_code = false;

	*decoder = (struct decoder){ .namer.name_key = name_key, .exits = plan->exits };
	for (const struct event *const *each = plan->events; each < plan->events + plan->nr_events;
	     each++) {
		has_code |= (*each)->kind == EVENT_CODE || (*each)->kind == EVENT_CYCLES;
		if ((*each)->kind == EVENT_MMU)
			find_role_layout(decoder, &(*each)->hooks[HOOK_MMU_GET]);
	}
	if (!has_code && guest_spec_is_given(spec))
		return fail_usage(
			"a guest's symbols name its code; use 'profile', or add --event code");
	return guests_init(&decoder->guests, spec);
}

void decoder_free(struct decoder *decoder)
{
	guests_free(&decoder->guests);
}
