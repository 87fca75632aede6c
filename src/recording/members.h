/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Typed access to the members of one line. A member that is missing or wrong gives a harmless
 * value and is remembered, so that the caller can read them all and then check once.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct members {
	const json_t *object;
	const char **wrong; /* set to the name of the first bad member */
};

/* Marks @name as bad unless @is_right, which it returns. */
bool member_check(struct members members, const char *name, bool is_right);

bool member_exists(struct members members, const char *name);

/* A whole JSON number, or a string of decimal digits. */
unsigned __int128 member_wide(struct members members, const char *name);
uint64_t member_number(struct members members, const char *name, uint64_t max);
bool number_of_json(const json_t *value, uint64_t max, uint64_t *number);

/* A string such as "0x1f". */
uint64_t member_hex(struct members members, const char *name);

/* As it is in the file, so not yet fit to print. */
const char *member_string(struct members members, const char *name);

/* These may be missing. */
bool member_flag(struct members members, const char *name);
void member_copy(struct members members, const char *name, char *text, size_t size);
struct members member_object(struct members members, const char *name);
const json_t *member_array(struct members members, const char *name);
