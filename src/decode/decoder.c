// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/decoder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/index.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/decode/instruction.h"
#include "src/decode/task_names.h"
#include "src/host/host.h"
#include "src/host/tracefs.h"
#include "src/model/reason.h"

/* The limit of an event's name cache. Keys with further names are counted as "other". */
enum { MAX_NAMES = 1 << 18 };

/* A reason, and room for its description. */
struct decoded_key {
	struct reason reason;
	char description[REASON_NAME_SIZE];
};

static void describe(struct decoded_key *decoded, const char *description)
{
	snprintf(decoded->description, sizeof(decoded->description), "%s", description);
	decoded->reason.description = decoded->description;
}

/* Where Linux links a program that is not position-independent. Firmware runs below. */
#define LOWEST_PROGRAM_ADDRESS 0x400000

const char *guess_privilege(const struct arch *arch, uint64_t address, bool kernel_has_64_bits)
{
	if (address >> 63)
		return "kernel";
	if (arch->guest_layout.shares_addresses)
		return NULL;
	if (address > UINT32_MAX || (kernel_has_64_bits && address >= LOWEST_PROGRAM_ADDRESS))
		return "user";
	return NULL;
}

/* As code_name(), and then @suffix, which is never truncated. False for only the bare address. */
static bool name_place(char name[REASON_NAME_SIZE], struct code_place place, uint64_t address,
		       const char *privilege, const char *suffix)
{
	const size_t room = REASON_NAME_SIZE - strnlen(suffix, REASON_NAME_SIZE / 2);
	const char *where = place.module;
	char stem[MAX_SYMBOL_SIZE + sizeof(" []") + MAX_SYMBOL_SIZE];
	char number[24];

	if (!where && !place.function)
		where = privilege;
	snprintf(number, sizeof(number), "0x%" PRIx64, address);
	snprintf(stem, sizeof(stem), where ? "%s [%s]" : "%s", place.function ?: number, where);
	/* Rust's names can be long, and differ only at their ends. A hash keeps them apart. */
	snprintf(number, sizeof(number), "~%08" PRIx32, (uint32_t)hash_text(HASH_START, stem));
	printable_copy(name, strlen(stem) < room ? room : room - strlen(number), stem);
	snprintf(name + strlen(name), REASON_NAME_SIZE - strlen(name), "%s%.*s",
		 strlen(stem) < room ? "" : number, REASON_NAME_SIZE / 2, suffix);
	return place.function || where;
}

void code_name(char name[REASON_NAME_SIZE], struct code_place place, uint64_t address,
	       const char *privilege)
{
	name_place(name, place, address, privilege, "");
}

void host_code_name(char name[REASON_NAME_SIZE], const struct host_symbols *symbols,
		    uint64_t address, bool is_user)
{
	if (is_user || !address)
		snprintf(name, REASON_NAME_SIZE, is_user ? HOST_USER_SPACE : "[interrupts off]");
	else
		code_name(name, host_symbols_find(symbols, address), address, "kernel");
}

static bool name_address(struct guest_symbols *symbols, const struct arch *arch, struct vm *vm,
			 uint64_t address, const char *suffix, char name[REASON_NAME_SIZE])
{
	const struct code_place place = guest_symbols_find(symbols, arch, vm, address);

	return name_place(name, place, address,
			  guess_privilege(arch, address, place.kernel_has_64_bits), suffix);
}

bool guest_code_rename(struct guest_symbols *symbols, const struct arch *arch, struct vm *vm,
		       struct reason *reason)
{
	const char *digits = after_prefix(reason->name, "0x");
	char name[REASON_NAME_SIZE];

	if (!symbols || !digits || reason->is_nested ||
	    !name_address(symbols, arch, vm, strtoull(digits, NULL, 16), strchrnul(digits, ':'),
			  name))
		return false;
	memcpy(reason->name, name, sizeof(name));
	return true;
}

/* As exit_is_interrupt() in bpf/extended/exits.bpf.h. */
static bool is_interrupt(const struct decoder *decoder, uint32_t reason)
{
	const struct hook_args args = { .second = key_with(IRQ_LINE, 0),
					.reason = reason,
					.backend_id = decoder->exits->backend_id };

	return decoder->arch->hit(HOOK_ENTRY, &args).kind == EVENT_IRQ;
}

static void name_code(struct decoder *decoder, struct decoded_key *decoded, struct vm *vm,
		      const struct row_id *key)
{
	const struct reason exit = reason_decode(decoder->exits, key->detail);
	char suffix[REASON_NAME_SIZE / 2] = "";
	char *name = decoded->reason.name;

	decoded->reason.is_nested = exit.is_nested;
	if (key->kind == EVENT_CODE) {
		decoded->reason = exit;
		describe(decoded, exit.name);
		snprintf(suffix, sizeof(suffix), ":%.*s", (int)sizeof(suffix) - 2, exit.name);
	}
	if (!key->key && key->kind == EVENT_CODE && is_interrupt(decoder, (uint32_t)key->detail))
		snprintf(name, REASON_NAME_SIZE, "[anywhere]%s", suffix);
	else if (!key->key && decoder->hides_registers)
		snprintf(name, REASON_NAME_SIZE, "[hidden by the guest's encryption]%s", suffix);
	else if (exit.is_nested) /* An L2 address; the symbols are those of L1. */
		snprintf(name, REASON_NAME_SIZE, "0x%" PRIx64 "%s", (uint64_t)key->key, suffix);
	else
		name_address(decoder->symbols, decoder->arch, vm, key->key, suffix, name);
}

static void name_instruction(struct decoded_key *decoded, const struct row_id *key)
{
	const struct instruction instruction = instruction_of(key);

	snprintf(decoded->reason.name, REASON_NAME_SIZE, "%.64s%s",
		 instruction_mnemonic(&instruction).text, instruction.has_failed ? ":failed" : "");
	if (instruction.has_failed)
		describe(decoded, "failed");
}

static void name_nested(const struct decoder *decoder, struct decoded_key *decoded,
			const struct row_id *key)
{
	const bool is_injected = key->detail == HOOK_NESTED_INJECTION;
	char *name = decoded->reason.name;

	decoded->reason = reason_decode(decoder->exits, key->key);
	if (!is_injected)
		return;
	snprintf(name + strlen(name), REASON_NAME_SIZE - strlen(name), ":injected");
	describe(decoded, "injected");
}

static void name_page(const struct decoder *decoder, struct decoded_key *decoded,
		      const struct row_id *key)
{
	static const char *const actions[MMU_GET_NEW + 1] = {
		[MMU_GET_NEW] = "new",	      [HOOK_MMU_GET] = "existing", [HOOK_MMU_SYNC] = "sync",
		[HOOK_MMU_UNSYNC] = "unsync", [HOOK_MMU_ZAP] = "zap",
	};

	describe(decoded, actions[key->detail]);
	decoded->reason.code = key->key;
	snprintf(decoded->reason.name, REASON_NAME_SIZE, "%.*s:%s",
		 (int)(REASON_NAME_SIZE - sizeof(":existing")),
		 role_describe(&decoder->roles, (uint32_t)key->key).text, actions[key->detail]);
}

uint64_t key_of_name(const struct reason *reason)
{
	const uint64_t hash = hash_text(HASH_START, reason_label(reason).text);

	return (hash ^ hash >> KEY_CODE_BITS) & KEY_CODE_MASK;
}

static uint64_t add_name(const struct event *event, const struct reason *reason)
{
	const uint64_t named = key_of_name(reason);

	if (name_cache_size(event->name_cache) < MAX_NAMES)
		name_cache_add(event->name_cache, named, reason);
	return name_cache_find(event->name_cache, named) ? named : KEY_OTHER;
}

static uint64_t name_task(struct decoder *decoder, const struct event *event, const struct vm *vm,
			  const struct row_id *key)
{
	const struct row_id id = { key->key, key->detail, (uint32_t)vm->pid, key->kind };
	const union task_key_words words = { .words = { key->key, key->detail } };
	struct recent_task *recent = &decoder->recent_tasks[words.task.id % NR_RECENT_TASKS];

	if (memcmp(&recent->id, &id, sizeof(id)) != 0) {
		const struct reason reason = task_name(&words.task, vm->pid);

		*recent = (struct recent_task){ id, add_name(event, &reason) };
	}
	return recent->named;
}

static uint64_t name_key(struct key_namer *namer, const struct event *event, struct vm *vm,
			 const struct row_id *key)
{
	struct decoder *decoder = decoder_of(namer);
	struct decoded_key decoded = {};

	if (key->key == KEY_OTHER)
		return KEY_OTHER;
	if (key->kind == EVENT_PREEMPT || key->kind == EVENT_UNMAP)
		return name_task(decoder, event, vm, key);
	if (key->kind == EVENT_EMULATE)
		name_instruction(&decoded, key);
	else if (key->kind == EVENT_NESTED)
		name_nested(decoder, &decoded, key);
	else if (key->kind == EVENT_MMU)
		name_page(decoder, &decoded, key);
	else if (key->kind == EVENT_HOST)
		host_code_name(decoded.reason.name, decoder->host_symbols, key->key,
			       key->detail == HOST_IN_USER_SPACE);
	else
		name_code(decoder, &decoded, vm, key);
	return add_name(event, &decoded.reason);
}

static void find_role_layout(struct decoder *decoder, const struct tracepoint *tracepoint)
{
	char format[MAX_FORMAT_SIZE];

	file_read(format, sizeof(format), "%s/%s/%s/format", tracefs_events() ?: "",
		  tracepoint->system, tracepoint->name);
	role_layout_find(&decoder->roles, format);
}

static int start(struct key_namer *namer, const struct event *exits,
		 const struct event *const *events, size_t nr_events)
{
	struct decoder *decoder = decoder_of(namer);
	bool has_code = false;
	int err = 0;

	decoder->exits = exits;
	decoder->hides_registers = host_hides_guest_registers();
	for (size_t i = 0; i < nr_events; i++) {
		has_code |= event_has(events[i]->kind, NEEDS_EXIT_INFO);
		if (events[i]->kind == EVENT_MMU)
			find_role_layout(decoder, &events[i]->hooks[HOOK_MMU_GET]);
		if (events[i]->kind == EVENT_HOST && !decoder->host_symbols)
			err = host_symbols_new(NULL, &decoder->host_symbols);
	}
	if (!has_code && decoder->symbols)
		return fail_usage(
			"a guest's symbols name its code; use 'profile', or add --event code");
	return err;
}

int decoder_init(struct decoder *decoder, const struct guest_files *files)
{
	*decoder = (struct decoder){ .namer = { .start = start, .name_key = name_key },
				     .arch = arch_native() };
	return guest_symbols_new(files, &decoder->symbols);
}

void decoder_free(struct decoder *decoder)
{
	guest_symbols_free(decoder->symbols);
	host_symbols_free(decoder->host_symbols);
}
