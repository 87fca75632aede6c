/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Moves the screen between its levels and its events. */
#pragma once

#include "src/commands/top/state.h"

static inline bool state_shows_table(const struct state *state)
{
	return !state->overlay && state->spec.level <= LEVEL_REASONS;
}

/* The event that has the keys of the reason under the cursor, if there is any to show; or NULL. */
const struct event *state_detail_event(const struct state *state);

/* These take a @step, as the actions of struct key_binding do. */
void move_by_lines(struct state *state, int step);
void go_in(struct state *state, int step);
void go_to_histogram(struct state *state, int step);
void go_back(struct state *state, int step);
void change_event(struct state *state, int step);

/* Shows an event that is measured. With @opens_reason, go_back() returns to the cursor's reason. */
void show_event(struct state *state, size_t event, bool opens_reason);
