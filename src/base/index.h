/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A hash index over an array that the caller keeps: from a key to the places of the items that may
 * have it. It stores only hashes, so the caller compares. To remove items, clear it and start over.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_entry {
	uint32_t hash; /* 0 if the entry is free */
	uint32_t place;
};

/* Zeroed, it is empty. */
struct index {
	struct index_entry *entries;
	size_t capacity; /* a power of two */
};

struct index_search {
	const struct index *index;
	uint32_t hash;
	size_t position;
};

void index_free(struct index *index);

/* Keeps the room that was reserved. */
void index_clear(struct index *index);

/* Makes room for @nr_items in all, so that adding them cannot fail. */
int index_reserve(struct index *index, size_t nr_items);

/* A key may repeat, though searches slow down if many do. */
void index_add(struct index *index, uint64_t key, size_t place);

/* Starts to load what a search for @key will read first. */
void index_prefetch(const struct index *index, uint64_t key);

struct index_search index_search(const struct index *index, uint64_t key);

/* Sets @place to the next candidate's, or returns false. */
bool index_next(struct index_search *search, size_t *place);
