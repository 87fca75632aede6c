// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "src/model/reason.h"

/* Codes from here up are negative numbers, such as SVM's -1, so the nested flag does not apply. */
#define FIRST_NEGATIVE_CODE 0xf0000000U

static uint64_t flags_of(const struct event *event, uint64_t raw)
{
	return raw &
	       (event->failed_entry_flag | (raw < FIRST_NEGATIVE_CODE ? event->nested_flag : 0));
}

static uint64_t code_of(const struct event *event, uint64_t raw)
{
	return event->code_mask ? raw & event->code_mask & ~flags_of(event, raw) : raw;
}

uint64_t reason_canonical(const struct event *event, uint64_t raw)
{
	return code_of(event, raw) | flags_of(event, raw);
}

uint64_t reason_coarse(const struct event *event, uint64_t raw)
{
	const uint64_t code = code_of(event, raw);

	if (raw == KEY_OTHER)
		return raw;
	return (event->coarsen ? event->coarsen((uint32_t)code) : code) | flags_of(event, raw);
}

static const struct reason_name *find_code(const struct reason_table *table, uint64_t code)
{
	for (size_t i = 0; i < table->nr_names; i++)
		if (table->names[i].code == code)
			return &table->names[i];
	return NULL;
}

static const struct reason_name *find_name(const struct reason_table *table, const char *name)
{
	for (size_t i = 0; i < table->nr_names; i++)
		if (!strcasecmp(table->names[i].name, name))
			return &table->names[i];
	return NULL;
}

const struct reason_name *reason_find(const struct event *event, const char *name)
{
	return find_name(&event->reasons, name);
}

const struct reason_name *reason_find_code(const struct event *event, uint64_t code)
{
	return find_code(&event->reasons, code);
}

static const char *named_range_at(const struct named_range_table *table, uint64_t code)
{
	for (size_t i = 0; i < table->nr_ranges; i++)
		if (code - table->ranges[i].first < table->ranges[i].count)
			return table->ranges[i].name;
	return NULL;
}

static void name_by_style(struct reason *reason, const struct key_style *style)
{
	const struct reason_name *known = find_code(&style->names, reason->code);
	char *name = reason->name;

	if (known) {
		reason->is_idle = known->is_idle;
		reason->is_failed_entry |= known->is_failed_entry;
		snprintf(name, REASON_NAME_SIZE, "%s", known->name);
	} else if (style->unnamed) {
		snprintf(name, REASON_NAME_SIZE, "%s(%" PRIu64 ")", style->unnamed, reason->code);
	} else if (style->format) {
		style->format(name, reason->code);
	} else {
		snprintf(name, REASON_NAME_SIZE, "%#" PRIx64, reason->code);
	}
	if (style->suffix)
		snprintf(name + strlen(name), REASON_NAME_SIZE - strlen(name), "%s", style->suffix);
	reason->description = named_range_at(&style->ranges, reason->code);
}

struct reason reason_decode(const struct event *event, uint64_t raw)
{
	const struct key_style plain = { .names = event->reasons, .unnamed = REASON_UNKNOWN };
	const struct reason *cached = name_cache_find(event->name_cache, raw);
	const uint64_t variant = raw >> KEY_CODE_BITS;
	struct reason reason = {
		.code = code_of(event, raw) & KEY_CODE_MASK,
		.is_failed_entry = flags_of(event, raw) & event->failed_entry_flag,
		.is_nested = flags_of(event, raw) & event->nested_flag,
	};

	if (cached)
		return *cached;
	if (variant >= MAX_VARIANTS)
		return (struct reason){ .name = REASON_OTHER, .is_other = true };
	name_by_style(&reason, event->has_styles ? &event->styles[variant] : &plain);
	return reason;
}

static bool style_may_give(const struct key_style *style, const char *word)
{
	const size_t stem_length = strcspn(word, ":");
	char stem[REASON_NAME_SIZE];

	for (size_t i = 0; i < style->ranges.nr_ranges; i++)
		if (!strcasecmp(style->ranges.ranges[i].name, word))
			return true;
	if (strcasecmp(word + stem_length, style->suffix ?: "") != 0)
		return false;
	snprintf(stem, sizeof(stem), "%.*s", (int)stem_length, word);
	if (find_name(&style->names, stem))
		return true;
	if (style->unnamed)
		return strchr(stem, '(') &&
		       !strncasecmp(stem, style->unnamed, strlen(style->unnamed));
	/* Any other name is made from the code, and so has digits. */
	return style->format ? strpbrk(stem, "0123456789") != NULL : *stem == '0';
}

bool reason_may_be(const struct event *event, const char *word)
{
	/* The names of decoded keys are only known at run time. */
	if (event_has(event->kind, IS_DECODED))
		return true;
	for (size_t i = 0; event->has_styles && i < MAX_VARIANTS; i++)
		if (style_may_give(&event->styles[i], word))
			return true;
	return reason_find(event, word) || name_cache_has_word(event->name_cache, word) ||
	       (event->kind != EVENT_VMEXIT && !strcasecmp(word, REASON_OTHER));
}

struct reason_label reason_label(const struct reason *reason)
{
	struct reason_label label;

	snprintf(label.text, sizeof(label.text), "%s%s%s", reason->name,
		 reason->is_nested ? "(nested)" : "",
		 reason->is_failed_entry ? "(failed-entry)" : "");
	return label;
}
