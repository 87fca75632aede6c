// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/prototypes.h"

#include <stdio.h>
#include <string.h>

#include "src/base/text.h"

/* Skips typedefs and qualifiers. */
static const struct btf_type *resolve(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = btf__type_by_id(btf, type->type);
	return type;
}

/* Each tracepoint has "typedef void (*btf_trace_NAME)(void *data, ARGUMENTS...)". */
static const struct btf_type *find_function(const struct btf *btf, const char *tracepoint)
{
	const struct btf *base = btf__base_btf(btf);

	for (uint32_t id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name = btf_is_typedef(type) ? btf__name_by_offset(btf, type->name_off) :
							  NULL;

		name = name ? after_prefix(name, "btf_trace_") : NULL;
		if (!name || strcmp(name, tracepoint) != 0)
			continue;
		type = resolve(btf, id);
		type = type && btf_is_ptr(type) ? resolve(btf, type->type) : NULL;
		return type && btf_is_func_proto(type) ? type : NULL;
	}
	return NULL;
}

static const char *word_for(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = resolve(btf, id);

	if (type && (btf_is_int(type) || btf_is_any_enum(type)))
		return "int";
	type = type && btf_is_ptr(type) ? resolve(btf, type->type) : NULL;
	if (type && (btf_is_composite(type) || btf_is_fwd(type)))
		return btf__name_by_offset(btf, type->name_off);
	return type && btf_is_void(type) ? "void" : "other";
}

static bool fits(const char *found, const char *expected)
{
	const size_t length = expected ? strcspn(expected, ".") : 0;

	/* Each word in @found is followed by a blank. */
	return expected && !strncmp(found, expected, length) &&
	       (expected[length] || !strcmp(found + length, " "));
}

enum prototype_match prototype_match(const struct btf *btf, const struct prototype *prototype,
				     struct arguments_text *found)
{
	const struct btf_type *function = find_function(btf, prototype->tracepoint);
	char *text = found->text;

	*text = '\0';
	if (!function)
		return PROTOTYPE_ABSENT;
	for (uint16_t i = 1; i < btf_vlen(function); i++)
		snprintf(text + strlen(text), sizeof(found->text) - strlen(text), "%s ",
			 word_for(btf, btf_params(function)[i].type));
	if (fits(text, prototype->arguments))
		return PROTOTYPE_CURRENT;
	return fits(text, prototype->older_arguments) ? PROTOTYPE_OLDER : PROTOTYPE_UNKNOWN;
}
