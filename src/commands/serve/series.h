/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A count and a time for each reason or key that has a series of its own, and for the rest. */
#pragma once

#include "src/model/reason.h"

/* What a row is booked under. */
struct series_key {
	const struct event *event;
	uint64_t raw;
	bool is_coarse;
};

struct series {
	uint64_t raw; /* the first that was booked here */
	struct reason reason;
	uint64_t samples;
	unsigned __int128 total_ns;
};

/* Zeroed, it is empty. No two read alike, and each keeps its place. */
struct series_list {
	struct series *items;
	size_t nr_items;
	size_t nr_own; /* all but the two that are called REASON_OTHER, idle and not */
};

/* Whether one of the event's tables has its name, so that no guest can have made it up. */
bool key_is_named(const struct series_key *key);

void series_free(struct series_list *series);

struct series *series_find(const struct series_list *series, const struct series_key *key);

/* For a key that was not found: a new entry, or the one for the rest. NULL if memory is out. */
struct series *series_add(struct series_list *series, const struct series_key *key, bool has_room);
