// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/json_fields.h"

#include "src/base/number.h"
#include "src/base/text.h"
#include "src/files/recording/format.h"

bool json_field_check(struct json_fields fields, const char *name, bool is_right)
{
	if (!is_right && !*fields.wrong)
		*fields.wrong = name;
	return is_right;
}

bool json_field_exists(struct json_fields fields, const char *name)
{
	return json_object_get(fields.object, name);
}

static bool wide_of_json(const json_t *value, unsigned __int128 *number)
{
	const double real = json_real_value(value);

	*number = (uint64_t)json_integer_value(value);
	if (json_is_string(value))
		return number_parse_wide(json_string_value(value), number);
	/* Some JSON tools write every number as floating point. */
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

unsigned __int128 json_field_wide(struct json_fields fields, const char *name)
{
	unsigned __int128 number;

	json_field_check(fields, name, wide_of_json(json_object_get(fields.object, name), &number));
	return number;
}

uint64_t json_field_number(struct json_fields fields, const char *name, uint64_t max)
{
	uint64_t number;

	json_field_check(fields, name,
			 number_of_json(json_object_get(fields.object, name), max, &number));
	return number;
}

uint64_t json_field_hex(struct json_fields fields, const char *name)
{
	uint64_t number = 0;

	json_field_check(fields, name, number_parse_c(json_field_string(fields, name), &number));
	return number;
}

const char *json_field_string(struct json_fields fields, const char *name)
{
	const char *text = json_string_value(json_object_get(fields.object, name));

	return json_field_check(fields, name, text) ? text : "";
}

static const json_t *optional(struct json_fields fields, const char *name, json_type type)
{
	const json_t *value = json_object_get(fields.object, name);

	return value && json_field_check(fields, name, json_typeof(value) == type) ? value : NULL;
}

bool json_field_flag(struct json_fields fields, const char *name)
{
	return !json_is_false(json_object_get(fields.object, name)) &&
	       optional(fields, name, JSON_TRUE);
}

void json_field_copy(struct json_fields fields, const char *name, char *text, size_t size)
{
	printable_copy(text, size, json_string_value(optional(fields, name, JSON_STRING)) ?: "");
}

struct json_fields json_field_object(struct json_fields fields, const char *name)
{
	return (struct json_fields){ optional(fields, name, JSON_OBJECT), fields.wrong };
}

const json_t *json_field_array(struct json_fields fields, const char *name)
{
	return optional(fields, name, JSON_ARRAY);
}
