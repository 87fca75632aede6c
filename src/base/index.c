// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/index.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_CAPACITY = 16 };

void index_free(struct index *index)
{
	free(index->entries);
	*index = (struct index){};
}

void index_clear(struct index *index)
{
	if (index->entries)
		memset(index->entries, 0, index->capacity * sizeof(*index->entries));
}

/* Multiplies twice: after one round, keys made of several small numbers still cluster. */
static uint32_t hash_of(uint64_t key)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	const uint64_t mixed = key * golden_ratio;

	return (uint32_t)((mixed ^ mixed >> 32) * golden_ratio >> 32) ?: 1;
}

static struct index_entry *entry_at(const struct index *index, size_t position)
{
	return &index->entries[position & (index->capacity - 1)];
}

static void insert(struct index *index, struct index_entry entry)
{
	size_t position = entry.hash;

	while (entry_at(index, position)->hash)
		position++;
	*entry_at(index, position) = entry;
}

int index_reserve(struct index *index, size_t nr_items)
{
	struct index grown = { .capacity = index->capacity ?: MIN_CAPACITY };

	/* A free entry ends each search, so keep a quarter of them free. */
	while (nr_items > grown.capacity / 4 * 3)
		grown.capacity *= 2;
	if (grown.capacity == index->capacity)
		return 0;

	grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
	if (!grown.entries)
		return -ENOMEM;
	for (size_t i = 0; i < index->capacity; i++)
		if (index->entries[i].hash)
			insert(&grown, index->entries[i]);
	free(index->entries);
	*index = grown;
	return 0;
}

void index_add(struct index *index, uint64_t key, size_t place)
{
	insert(index, (struct index_entry){ .hash = hash_of(key), .place = (uint32_t)place });
}

struct index_search index_search(const struct index *index, uint64_t key)
{
	const uint32_t hash = hash_of(key);

	return (struct index_search){ .index = index, .hash = hash, .position = hash };
}

bool index_next(struct index_search *search)
{
	const struct index_entry *entry;

	if (!search->index->entries)
		return false;
	do
		entry = entry_at(search->index, search->position++);
	while (entry->hash && entry->hash != search->hash);
	search->place = entry->place;
	return entry->hash;
}

static uint64_t hash_byte(uint64_t hash, uint8_t byte)
{
	return (hash ^ byte) * 0x100000001b3;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
	for (; *text; text++)
		hash = hash_byte(hash, (uint8_t)*text);
	return hash;
}

uint64_t hash_number(uint64_t hash, uint64_t number)
{
	for (int shift = 0; shift < 64; shift += 8)
		hash = hash_byte(hash, (uint8_t)(number >> shift));
	return hash;
}
