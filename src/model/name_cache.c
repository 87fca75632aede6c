// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The name cache of reason.h: a search tree by key, and a list through all its entries. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/macros.h"
#include "src/model/reason.h"

struct cached_name {
	uint64_t key;
	const struct cached_name *older;
	struct reason reason;
	char description[];
};

struct name_cache {
	void *tree;
	const struct cached_name *newest;
	size_t size;
};

/* The key is the first member of struct cached_name, so tfind() can take a bare key. */
static int compare_keys(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

struct name_cache *name_cache_new(void)
{
	return calloc(1, sizeof(struct name_cache));
}

void name_cache_free(struct name_cache *name_cache)
{
	if (name_cache)
		tdestroy(name_cache->tree, free);
	free(name_cache);
}

bool name_cache_add(struct name_cache *name_cache, uint64_t key, const struct reason *reason)
{
	const size_t size = reason->description ? strlen(reason->description) + 1 : 0;
	struct cached_name *cached;

	if (name_cache_find(name_cache, key))
		return true;
	cached = malloc(sizeof(*cached) + size);
	if (!cached)
		return false;
	*cached =
		(struct cached_name){ .key = key, .older = name_cache->newest, .reason = *reason };
	if (size)
		cached->reason.description = memcpy(cached->description, reason->description, size);
	if (!tsearch(cached, &name_cache->tree, compare_keys)) {
		free(cached);
		return false;
	}
	name_cache->newest = cached;
	name_cache->size++;
	return true;
}

bool name_cache_merge(struct name_cache *name_cache, const struct name_cache *more)
{
	for (const struct cached_name *cached = more ? more->newest : NULL; cached;
	     cached = cached->older)
		if (!name_cache_add(name_cache, cached->key, &cached->reason))
			return false;
	return true;
}

size_t name_cache_size(const struct name_cache *name_cache)
{
	return name_cache ? name_cache->size : 0;
}

const struct reason *name_cache_find(const struct name_cache *name_cache, uint64_t key)
{
	const struct cached_name *const *found =
		name_cache ? tfind(&key, &name_cache->tree, compare_keys) : NULL;

	return found ? &(*found)->reason : NULL;
}

bool name_cache_has_word(const struct name_cache *name_cache, const char *word)
{
	for (const struct cached_name *cached = name_cache ? name_cache->newest : NULL; cached;
	     cached = cached->older)
		if (!strcasecmp(cached->reason.name, word) ||
		    !strcasecmp(cached->reason.description ?: "", word))
			return true;
	return false;
}
