/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Typed access to the members of one line's JSON object. A missing or invalid member gives a
 * harmless value and sets *wrong, so that the caller can read them all and then check once.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct json_fields {
	const json_t *object;
	const char **wrong; /* set to the name of the first bad member */
};

/* Marks @name as bad unless @is_right, which it returns. */
bool json_field_check(struct json_fields fields, const char *name, bool is_right);

bool json_field_exists(struct json_fields fields, const char *name);

/* These three accept a non-negative JSON integer, or a string of decimal digits. */
unsigned __int128 json_field_wide(struct json_fields fields, const char *name);
uint64_t json_field_number(struct json_fields fields, const char *name, uint64_t max);
bool number_of_json(const json_t *value, uint64_t max, uint64_t *number);

/* A string such as "0x1f". */
uint64_t json_field_hex(struct json_fields fields, const char *name);

/* The string as it is in the file, so not safe to print. */
const char *json_field_string(struct json_fields fields, const char *name);

/* These read optional members. json_field_copy() makes the text printable. */
bool json_field_flag(struct json_fields fields, const char *name);
void json_field_copy(struct json_fields fields, const char *name, char *text, size_t size);
struct json_fields json_field_object(struct json_fields fields, const char *name);
const json_t *json_field_array(struct json_fields fields, const char *name);
