/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns the number that a row is keyed by into a name, with an event's tables. */
#pragma once

#include "arch/arch.h"

/* A code with no name is called this, with its number in parentheses. */
#define REASON_UNKNOWN "UNKNOWN"

/* What KEY_OTHER is called. */
#define REASON_OTHER "other"

struct reason {
	uint64_t code;
	const char *description; /* of the device or register; NULL if there is none to give */
	bool is_other;		 /* so it has no code */
	bool is_failed_entry;
	bool is_nested; /* it came from the guest's own guest */
	bool is_idle;
	char name[REASON_NAME_SIZE];
};

/* Drops the flags that make no difference to a report. Equal results mean the same reason. */
uint64_t reason_canonical(const struct event *event, uint64_t raw);

/* The canonical reason that @raw is a refinement of, or else its own. */
uint64_t reason_coarse(const struct event *event, uint64_t raw);

struct reason reason_decode(const struct event *event, uint64_t raw);

/* These return NULL for what the table lacks. Names match in any case. */
const struct reason_name *reason_find(const struct event *event, const char *name);
const struct reason_name *reason_find_code(const struct event *event, uint64_t code);

/* Whether some key of @event may have @word as its name or its description, in any case. */
bool reason_may_be(const struct event *event, const char *word);

/* Its name with its marks, for people to read. */
struct reason_label {
	char text[REASON_NAME_SIZE + sizeof("(nested)(failed-entry)")];
};

struct reason_label reason_label(const struct reason *reason);

/* The names of keys that no table has, which a source learns as it goes. */

/* Returns NULL if memory is out. */
struct name_cache *name_cache_new(void);
void name_cache_free(struct name_cache *name_cache);

/* Copies @reason, unless the key is known. Returns false if memory is out. */
bool name_cache_add(struct name_cache *name_cache, uint64_t key, const struct reason *reason);

/* These take NULL for an empty glossary. */
bool name_cache_merge(struct name_cache *name_cache, const struct name_cache *more);
size_t name_cache_size(const struct name_cache *name_cache);
const struct reason *name_cache_find(const struct name_cache *name_cache, uint64_t key);
bool name_cache_has_word(const struct name_cache *name_cache, const char *word);
