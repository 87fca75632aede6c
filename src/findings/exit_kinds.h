/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Says what kind of cost each exit reason and each key is, on every architecture. */
#pragma once

#include "src/findings/costs.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the table reads best in this order. */
struct exit_kind {
	enum event_kind event;
	const char *patterns; /* shell patterns for a name or a description, with "|" between them */
	enum cost_kind kind;
	enum event_kind detail; /* has a row for each key of these exits; EVENT_VMEXIT if none has */
	bool may_be_tick;	/* it is ordinary at the rate of a timer tick */
};

/* The first that matches counts. A NULL "patterns" ends them. */
extern const struct exit_kind exit_kinds[];

/* Returns NULL for an event that says nothing of exits. */
const struct exit_kind *exit_kind_of(enum event_kind event, const struct reason *reason);

/* Whether the first of @patterns, up to a "|", matches @text. */
bool exit_pattern_matches(const char *patterns, const char *text);
