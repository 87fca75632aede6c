// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/cmdline.h"

#include "src/base/text.h"

static const char *next_word(const char *word)
{
	return word + strlen(word) + 1;
}

const char *cmdline_program(const struct cmdline *cmdline)
{
	const char *slash = strrchr(cmdline->start, '/');

	return slash ? slash + 1 : cmdline->start;
}

const char *cmdline_last(const struct cmdline *cmdline, const char *prefix)
{
	const char *last = "";

	for (const char *word = next_word(cmdline->start); word < cmdline->end;
	     word = next_word(word))
		if (*word)
			last = after_prefix(word, prefix) ?: last;
	return last;
}

bool cmdline_mentions(const struct cmdline *cmdline, const char *text)
{
	return memmem(cmdline->start, (size_t)(cmdline->end - cmdline->start), text, strlen(text));
}

/* Returns the value if the argument @word is @option or "@option=VALUE", and otherwise NULL. */
static const char *option_value(const char *word, const char *end, const char *option)
{
	const char *rest = after_prefix(word, option);

	if (!rest || (*rest && *rest != '=') || rest + 1 >= end)
		return NULL;
	return rest + 1;
}

const char *cmdline_value(const struct cmdline *cmdline, const char *option)
{
	const char *value = "";

	for (const char *word = cmdline->start; word < cmdline->end; word = next_word(word))
		value = option_value(word, cmdline->end, option) ?: value;
	return value;
}

/* Returns where the next item starts. */
static const char *copy_item(struct cmdline_item *item, const char *text)
{
	size_t length = 0;

	for (; *text; text++) {
		if (*text == ',' && *++text != ',')
			break;
		if (length < sizeof(item->text) - 1)
			item->text[length++] = *text;
	}
	item->text[length] = '\0';
	return text;
}

static void find_item(struct cmdline_item *found, const char *items,
		      const struct cmdline_item_spec *spec)
{
	for (bool is_first = true; *items; is_first = false) {
		const char *value = after_prefix(items, spec->key);
		const bool has_key = items[strcspn(items, "=,")] == '=';
		const bool is_wanted = value || (spec->is_implied && is_first && !has_key);
		struct cmdline_item other;

		items = copy_item(is_wanted ? found : &other, value ?: items);
	}
}

struct cmdline_item cmdline_item(const struct cmdline *cmdline,
				 const struct cmdline_item_spec *spec)
{
	struct cmdline_item found = {};

	for (const char *word = cmdline->start; word < cmdline->end; word = next_word(word)) {
		const char *option = after_prefix(word, "--") ? word + 1 : word;
		const char *items = option_value(option, cmdline->end, spec->option);

		if (items)
			find_item(&found, items, spec);
	}
	return found;
}
