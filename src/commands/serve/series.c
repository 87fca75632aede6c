// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/series.h"

#include <string.h>

#include "src/base/macros.h"

/* A halt stays idle, even under a coarse name that it shares with other exits. */
static struct reason key_decode(const struct series_key *key)
{
	struct reason reason = reason_decode(key->event, key->raw);
	const bool is_idle = reason.is_idle;

	if (key->is_coarse)
		reason = reason_decode(key->event, reason_coarse(key->event, key->raw));
	reason.is_idle = is_idle;
	return reason;
}

bool key_is_named(const struct series_key *key)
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

void series_free(struct series_list *series)
{
	free(series->items);
	*series = (struct series_list){};
}

static bool have_same_labels(const struct reason *a, const struct reason *b)
{
	return a->is_idle == b->is_idle && a->is_nested == b->is_nested &&
	       a->is_failed_entry == b->is_failed_entry && !strcmp(a->name, b->name);
}

static struct series *find_same_labels(const struct series_list *series, struct reason reason)
{
	for (size_t i = 0; i < series->nr_items; i++)
		if (have_same_labels(&series->items[i].reason, &reason))
			return &series->items[i];
	return NULL;
}

struct series *series_find(const struct series_list *series, const struct series_key *key)
{
	for (size_t i = 0; i < series->nr_items; i++)
		if (series->items[i].raw == key->raw && !series->items[i].reason.is_other)
			return &series->items[i];
	/* Codes with the same labels share an entry, as Prometheus rejects duplicate series. */
	return find_same_labels(series, key_decode(key));
}

struct series *series_add(struct series_list *series, const struct series_key *key, bool has_room)
{
	struct reason reason = key_decode(key);
	struct series *item;

	if (!has_room)
		reason = (struct reason){ .name = REASON_OTHER,
					  .is_other = true,
					  .is_idle = reason.is_idle };
	item = find_same_labels(series, reason);
	if (item)
		return item;

	item = array_push(series->items, series->nr_items);
	if (item) {
		*item = (struct series){ .raw = key->raw, .reason = reason };
		series->nr_own += !reason.is_other;
	}
	return item;
}

void series_remove(struct series_list *series, struct series *item)
{
	series->nr_own -= !item->reason.is_other;
	*item = series->items[--series->nr_items];
}
