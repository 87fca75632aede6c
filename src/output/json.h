/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For commands with JSON of their own. Each takes over the values that it gets, even NULL. */
#pragma once

#include <jansson.h>

#include "src/output/fields.h"

/* By enum source_state. */
extern const char *const state_names[];

json_t *with_item(json_t *array, json_t *item);
json_t *with_member(json_t *object, const char *name, json_t *value);

json_t *number_json(unsigned __int128 number);
json_t *fields_json(const struct fields *fields);
json_t *drops_json(const struct snapshot *snapshot);

/* Compactly, and with no newline. @flags are Jansson's. */
int print_and_free(FILE *stream, json_t *value, size_t flags);
