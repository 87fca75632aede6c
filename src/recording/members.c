// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/recording/members.h"

#include "src/base/number.h"
#include "src/base/printable.h"
#include "src/recording/format.h"

bool member_check(struct members members, const char *name, bool is_right)
{
	if (!is_right && !*members.wrong)
		*members.wrong = name;
	return is_right;
}

bool member_exists(struct members members, const char *name)
{
	return json_object_get(members.object, name);
}

static bool wide_of_json(const json_t *value, unsigned __int128 *number)
{
	const double real = json_real_value(value);

	*number = (uint64_t)json_integer_value(value);
	if (json_is_string(value))
		return number_parse_wide(json_string_value(value), number);
	/* Some tools write every number like this. */
	if (json_is_real(value) && real >= 0 && real <= (double)MAX_PLAIN_NUMBER) {
		*number = (uint64_t)real;
		return (double)*number == real;
	}
	return json_is_integer(value) && json_integer_value(value) >= 0;
}

bool number_of_json(const json_t *value, uint64_t max, uint64_t *number)
{
	unsigned __int128 wide;
	const bool is_right = wide_of_json(value, &wide) && wide <= max;

	*number = is_right ? (uint64_t)wide : 0;
	return is_right;
}

unsigned __int128 member_wide(struct members members, const char *name)
{
	unsigned __int128 number;

	member_check(members, name, wide_of_json(json_object_get(members.object, name), &number));
	return number;
}

uint64_t member_number(struct members members, const char *name, uint64_t max)
{
	uint64_t number;

	member_check(members, name,
		     number_of_json(json_object_get(members.object, name), max, &number));
	return number;
}

uint64_t member_hex(struct members members, const char *name)
{
	uint64_t number = 0;

	member_check(members, name, number_parse_c(member_string(members, name), &number));
	return number;
}

const char *member_string(struct members members, const char *name)
{
	const char *text = json_string_value(json_object_get(members.object, name));

	return member_check(members, name, text) ? text : "";
}

static const json_t *optional(struct members members, const char *name, json_type type)
{
	const json_t *value = json_object_get(members.object, name);

	return value && member_check(members, name, json_typeof(value) == type) ? value : NULL;
}

bool member_flag(struct members members, const char *name)
{
	return !json_is_false(json_object_get(members.object, name)) &&
	       optional(members, name, JSON_TRUE);
}

void member_copy(struct members members, const char *name, char *text, size_t size)
{
	printable_copy(text, size, json_string_value(optional(members, name, JSON_STRING)) ?: "");
}

struct members member_object(struct members members, const char *name)
{
	return (struct members){ optional(members, name, JSON_OBJECT), members.wrong };
}

const json_t *member_array(struct members members, const char *name)
{
	return optional(members, name, JSON_ARRAY);
}
