// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Puts --reason in numbers for the BPF programs, so that keys which it rules out take no rows. The
 * ranges may select too much, as the view filters again. An event gets none if some word could name
 * keys that no table has.
 */
#include "src/collector/extended.h"

#include <stdio.h>
#include <string.h>

#include "src/base/number.h"

struct range_list {
	struct code_range ranges[MAX_WANTED_RANGES];
	size_t nr_ranges; /* more than there is room for, if they did not fit */
	enum event_kind kind;
};

static void add_range(struct range_list *list, uint64_t first, uint64_t count)
{
	if (list->nr_ranges < MAX_WANTED_RANGES)
		list->ranges[list->nr_ranges] = (struct code_range){ first, first + count - 1,
								     list->kind };
	list->nr_ranges++;
}

static void add_named(struct range_list *list, const struct reason_table *table, const char *stem)
{
	for (size_t i = 0; i < table->nr_names; i++)
		if (!strcasecmp(table->names[i].name, stem))
			add_range(list, table->names[i].code, 1);
}

/* Such as "0x3f8", "0x3f8:POUT", "0x200000+2M:W" or "IRQ(24)". */
static void add_number(struct range_list *list, const char *word)
{
	const char *start = strchr(word, '(') ? strchr(word, '(') + 1 : word;
	char digits[32];
	uint64_t code;

	snprintf(digits, sizeof(digits), "%.*s", (int)strcspn(start, ":+)"), start);
	if (number_parse_c(digits, &code))
		add_range(list, code, 1);
}

/* Returns false if @word may select codes that are not in @list. */
static bool add_word(struct range_list *list, const struct event *event, const char *word)
{
	const size_t nr_before = list->nr_ranges;
	char stem[REASON_NAME_SIZE];

	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(word, ":"), word);
	add_number(list, word);
	add_named(list, &event->reasons, word);
	for (size_t variant = 0; event->has_styles && variant < MAX_VARIANTS; variant++) {
		const struct key_style *style = &event->styles[variant];

		/* Reads and writes have the same tables. */
		if (variant && style->names.names == style[-1].names.names &&
		    style->ranges.ranges == style[-1].ranges.ranges)
			continue;
		add_named(list, &style->names, stem);
		for (size_t i = 0; i < style->ranges.nr_ranges; i++)
			if (!strcasecmp(style->ranges.ranges[i].name, word))
				add_range(list, style->ranges.ranges[i].first,
					  style->ranges.ranges[i].count);
	}
	return !name_cache_has_word(event->name_cache, word) &&
	       (list->nr_ranges > nr_before || !reason_may_be(event, word));
}

static bool add_event(struct range_list *list, const struct plan *plan, const struct event *event)
{
	const struct name_list *words = &plan->view->selection.reasons;
	bool is_complete = event->kind == EVENT_CODE || !event_has(event->kind, IS_DECODED);

	list->kind = event->kind;
	for (size_t i = 0; i < words->nr_names && is_complete; i++) {
		const char *word = words->names[i];
		const char *colon = strrchr(word, ':');

		/* The name of guest code ends on the exit's reason. */
		if (event->kind == EVENT_CODE)
			is_complete = strcasecmp(word, REASON_OTHER) != 0 &&
				      add_word(list, plan->exits, colon ? colon + 1 : word);
		else
			is_complete = add_word(list, event, word);
	}
	return is_complete && list->nr_ranges <= MAX_WANTED_RANGES;
}

void key_filter_compile(struct extended_config *config, const struct plan *plan)
{
	struct range_list all = {};

	for (size_t i = 0;
	     plan->view && plan->view->selection.reasons.nr_names && i < plan->nr_events; i++) {
		struct range_list more = all;

		if (plan->events[i]->kind == EVENT_VMEXIT ||
		    !add_event(&more, plan, plan->events[i]))
			continue;
		all = more;
		config->filtered_events |= EVENT_BIT(plan->events[i]->kind);
	}
	memcpy(config->wanted, all.ranges, sizeof(config->wanted));
}
