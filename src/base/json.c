// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/json.h"

#include <stdint.h>
#include <stdlib.h>

#include "src/base/log.h"

json_t *with_item(json_t *array, json_t *item)
{
	if (!json_array_append_new(array, item))
		return array;
	json_decref(array);
	return NULL;
}

json_t *with_member(json_t *object, const char *name, json_t *value)
{
	if (!json_object_set_new(object, name, value))
		return object;
	json_decref(object);
	return NULL;
}

/* Jansson's integers are signed and have 64 bits. A sum of halt times can exceed that. */
json_t *number_json(unsigned __int128 number)
{
	return number > INT64_MAX ? json_real((double)number) : json_integer((json_int_t)number);
}

int print_and_free(FILE *stream, json_t *value, size_t flags)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | flags);

	json_decref(value);
	if (!text)
		return fail_no_memory();
	fputs(text, stream);
	free(text);
	return 0;
}
