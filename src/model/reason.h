/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns the number that a row is keyed by into a name, with an event's tables. */
#pragma once

#include "arch/arch.h"

/* The name of a code that no table has. The code follows in parentheses. */
#define REASON_UNKNOWN "UNKNOWN"

/* What KEY_OTHER is called. */
#define REASON_OTHER "other"

struct reason {
	uint64_t code;
	const char *description; /* of the device or register; NULL if there is none to give */
	bool is_other;		 /* the row for KEY_OTHER, which has no code */
	bool is_failed_entry;
	bool is_nested; /* the exit came from a nested (L2) guest */
	bool is_idle;
	char name[REASON_NAME_SIZE];
};

/* Drops the flags that make no difference to a report. Equal results mean the same reason. */
uint64_t reason_canonical(const struct event *event, uint64_t raw);

/* Undoes a refinement, so that WFE gives TRAP on arm64. The result is canonical. */
uint64_t reason_coarse(const struct event *event, uint64_t raw);

struct reason reason_decode(const struct event *event, uint64_t raw);

/* These search event->reasons, and return NULL if nothing matches. Names ignore case. */
const struct reason_name *reason_find(const struct event *event, const char *name);
const struct reason_name *reason_find_code(const struct event *event, uint64_t code);

/* Whether some key of @event may have @word as its name or its description, ignoring case. */
bool reason_may_be(const struct event *event, const char *word);

/* A reason's name for display, followed by "(nested)" and "(failed-entry)" where they apply. */
struct reason_label {
	char text[REASON_NAME_SIZE + sizeof("(nested)(failed-entry)")];
};

struct reason_label reason_label(const struct reason *reason);

/* A name cache holds names found at run time: in the kernel, in a file, or by src/decode. */

/* Returns NULL if memory is out. */
struct name_cache *name_cache_new(void);
void name_cache_free(struct name_cache *name_cache);

/* Copies @reason, unless @key is already cached. Returns false if memory is out. */
bool name_cache_add(struct name_cache *name_cache, uint64_t key, const struct reason *reason);

/* A const cache may be NULL, which counts as empty. */
bool name_cache_merge(struct name_cache *name_cache, const struct name_cache *more);
size_t name_cache_size(const struct name_cache *name_cache);
const struct reason *name_cache_find(const struct name_cache *name_cache, uint64_t key);
bool name_cache_has_word(const struct name_cache *name_cache, const char *word);
