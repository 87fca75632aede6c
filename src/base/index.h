/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A hash index over an array that the caller owns. It maps a key to the array positions of the
 * candidate items, which the caller compares. To remove items, clear the index and rebuild it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/base/macros.h"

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
	size_t position; /* in the entries */
	size_t place;	 /* of the candidate in the caller's array */
};

void index_free(struct index *index);

/* Empties the index, but keeps its capacity. */
void index_clear(struct index *index);

/* Makes room for @nr_items in all, so that index_add() cannot fail. Does not log -ENOMEM. */
int index_reserve(struct index *index, size_t nr_items);

/* A key may repeat, though searches slow down if many do. */
void index_add(struct index *index, uint64_t key, size_t place);

struct index_search index_search(const struct index *index, uint64_t key);

/* Moves on to the next candidate, or returns false. */
bool index_next(struct index_search *search);

/* Sets the pointer @item to each of @items that may have @key. The caller compares. */
#define index_for_each(item, index, key, items)                      \
	for (struct index_search search_ = index_search(index, key); \
	     index_next(&search_) && ((item) = &(items)[search_.place], true);)

/* array_push() and index_add() in one. Returns the uninitialized item, or NULL if memory is out. */
#define index_push(index, key, items, count)                               \
	({                                                                 \
		typeof(items) added_ = index_reserve(index, (count) + 1) ? \
					       NULL :                      \
					       array_push(items, count);   \
		if (added_)                                                \
			index_add(index, key, (count)-1);                  \
		added_;                                                    \
	})

/* FNV-1a, to make one key of several values. @hash is HASH_START, or an earlier result. */
#define HASH_START 0xcbf29ce484222325
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_number(uint64_t hash, uint64_t number);
