/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A count and a time for each reason or key that has a series of its own, and for the rest. */
#pragma once

#include "src/model/reason.h"

/* What selects the series for a row. */
struct series_key {
	const struct event *event;
	uint64_t raw;
	bool is_coarse;
};

struct series {
	uint64_t raw; /* the first key that was counted in this series */
	struct reason reason;
	uint64_t changed_ns; /* by the clock of struct event_totals */
	uint64_t samples;
	unsigned __int128 total_ns;
};

/* Zeroed, it is empty. No two items have the same labels. */
struct series_list {
	struct series *items;
	size_t nr_items;
	size_t nr_own; /* items other than the two REASON_OTHER ones, idle and not */
};

/* Whether @key is in one of the event's name tables. A guest can make up any number of others. */
bool key_is_named(const struct series_key *key);

void series_free(struct series_list *series);

struct series *series_find(const struct series_list *series, const struct series_key *key);

/*
 * For a key that series_find() did not find. Returns a new series if @has_room, and otherwise the
 * REASON_OTHER series. Returns NULL if memory is out.
 */
struct series *series_add(struct series_list *series, const struct series_key *key, bool has_room);

/* Moves the last item to the place of @item. */
void series_remove(struct series_list *series, struct series *item);
