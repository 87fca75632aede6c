// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/entries.h"

#include <string.h>

#include "src/base/array.h"

/* A halt stays idle, even under a coarse name that it shares with other exits. */
static struct reason key_decode(const struct key *key)
{
	struct reason reason = reason_decode(key->event, key->raw);
	const bool is_idle = reason.is_idle;

	if (key->is_coarse)
		reason = reason_decode(key->event, reason_coarse(key->event, key->raw));
	reason.is_idle = is_idle;
	return reason;
}

bool key_is_named(const struct key *key)
{
	const struct event *event = key->event;
	const struct reason reason = key_decode(key);
	const struct reason_table *table = &event->reasons;

	if (reason.is_other)
		return false;
	if (event->has_styles)
		table = &event->styles[key->raw >> KEY_CODE_BITS].names;
	for (size_t i = 0; i < table->nr_names; i++)
		if (table->names[i].code == reason.code)
			return true;
	return false;
}

void entries_free(struct entries *entries)
{
	free(entries->items);
	*entries = (struct entries){};
}

static bool read_alike(const struct reason *a, const struct reason *b)
{
	return a->is_idle == b->is_idle && a->is_nested == b->is_nested &&
	       a->is_failed_entry == b->is_failed_entry && !strcmp(a->name, b->name);
}

static struct entry *find_alike(const struct entries *entries, struct reason reason)
{
	for (size_t i = 0; i < entries->nr_items; i++)
		if (read_alike(&entries->items[i].reason, &reason))
			return &entries->items[i];
	return NULL;
}

struct entry *entries_find(const struct entries *entries, const struct key *key)
{
	for (size_t i = 0; i < entries->nr_items; i++)
		if (entries->items[i].raw == key->raw && !entries->items[i].reason.is_other)
			return &entries->items[i];
	/* Codes that read alike share an entry, as no series may be there twice. */
	return find_alike(entries, key_decode(key));
}

struct entry *entries_admit(struct entries *entries, const struct key *key, bool has_room)
{
	struct reason reason = key_decode(key);
	struct entry *entry;

	if (!has_room)
		reason = (struct reason){ .name = REASON_OTHER,
					  .is_other = true,
					  .is_idle = reason.is_idle };
	entry = find_alike(entries, reason);
	if (entry)
		return entry;

	entry = array_push(entries->items, entries->nr_items);
	if (entry) {
		*entry = (struct entry){ .raw = key->raw, .reason = reason };
		entries->nr_own += !reason.is_other;
	}
	return entry;
}
