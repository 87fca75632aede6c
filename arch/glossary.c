// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/glossary.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct term {
	uint64_t key;
	const struct term *older;
	struct reason reason;
	char description[];
};

struct glossary {
	void *tree;
	const struct term *newest;
	size_t size;
};

/* A term's key is its first member, so a bare key can stand for one. */
static int compare_keys(const void *left, const void *right)
{
	const uint64_t *a = left;
	const uint64_t *b = right;

	return (*a > *b) - (*a < *b);
}

struct glossary *glossary_new(void)
{
	return calloc(1, sizeof(struct glossary));
}

void glossary_free(struct glossary *glossary)
{
	if (glossary)
		tdestroy(glossary->tree, free);
	free(glossary);
}

bool glossary_add(struct glossary *glossary, uint64_t key, const struct reason *reason)
{
	const size_t size = reason->description ? strlen(reason->description) + 1 : 0;
	struct term *term;

	if (glossary_find(glossary, key))
		return true;
	term = malloc(sizeof(*term) + size);
	if (!term)
		return false;
	*term = (struct term){ .key = key, .older = glossary->newest, .reason = *reason };
	if (size)
		term->reason.description = memcpy(term->description, reason->description, size);
	if (!tsearch(term, &glossary->tree, compare_keys)) {
		free(term);
		return false;
	}
	glossary->newest = term;
	glossary->size++;
	return true;
}

bool glossary_merge(struct glossary *glossary, const struct glossary *more)
{
	for (const struct term *term = more ? more->newest : NULL; term; term = term->older)
		if (!glossary_add(glossary, term->key, &term->reason))
			return false;
	return true;
}

size_t glossary_size(const struct glossary *glossary)
{
	return glossary ? glossary->size : 0;
}

const struct reason *glossary_find(const struct glossary *glossary, uint64_t key)
{
	const struct term *const *found = glossary ? tfind(&key, &glossary->tree, compare_keys) :
						     NULL;

	return found ? &(*found)->reason : NULL;
}

bool glossary_has_word(const struct glossary *glossary, const char *word)
{
	for (const struct term *term = glossary ? glossary->newest : NULL; term; term = term->older)
		if (!strcasecmp(term->reason.name, word) ||
		    !strcasecmp(term->reason.description ?: "", word))
			return true;
	return false;
}
