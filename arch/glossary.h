/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The names of keys that no table has, which a source learns as it goes. */
#pragma once

#include "arch/arch.h"

/* Returns NULL if memory is out. */
struct glossary *glossary_new(void);
void glossary_free(struct glossary *glossary);

/* Copies @reason, unless the key is known. Returns false if memory is out. */
bool glossary_add(struct glossary *glossary, uint64_t key, const struct reason *reason);

/* These take NULL for an empty glossary. */
bool glossary_merge(struct glossary *glossary, const struct glossary *more);
size_t glossary_size(const struct glossary *glossary);
const struct reason *glossary_find(const struct glossary *glossary, uint64_t key);
bool glossary_has_word(const struct glossary *glossary, const char *word);
