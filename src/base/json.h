/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Builds JSON with Jansson. Each function takes over the values that it is given. If one of them is
 * NULL, or memory is out, it frees the others and returns NULL, so a chain needs only one check.
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

json_t *with_item(json_t *array, json_t *item);
json_t *with_member(json_t *object, const char *name, json_t *value);
json_t *number_json(unsigned __int128 number);

/* Prints @value compactly, with no newline, and frees it. @flags are those of json_dumps(). */
int print_and_free(FILE *stream, json_t *value, size_t flags);
