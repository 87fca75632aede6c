// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The line at the bottom where a filter or a time is typed. */
#include <string.h>

#include "src/base/clock.h"
#include "src/commands/top/keys.h"

/* The length of @text without its last character, which may be several bytes of UTF-8. */
static size_t shortened_length(const char *text)
{
	size_t length = strlen(text);

	while (length && (text[--length] & 0xc0) == 0x80)
		continue;
	return length;
}

static void submit_time(struct state *state)
{
	struct timestamp time;

	if (timestamp_parse_relative(state->typed_time, clock_ns(CLOCK_REALTIME), &time) ||
	    timestamp_parse(state->typed_time, &time)) {
		state->request = (struct request){ REQUEST_TIME, .time = time };
		state->prompt = PROMPT_NONE;
	} else {
		state_notify(
			state,
			"Give a time such as 14:30, yesterday 23:00, -10m, now, or 0 for the start.");
	}
}

void prompt_edit(struct state *state, int key)
{
	char *text = state->prompt == PROMPT_TIME ? state->typed_time :
						    state->filters[state->spec.level];
	const size_t length = strlen(text);

	state->is_stale |= state->prompt == PROMPT_FILTER;
	if (key == PRESS_ENTER && state->prompt == PROMPT_TIME) {
		submit_time(state);
	} else if (key == PRESS_ENTER) {
		state->prompt = PROMPT_NONE;
	} else if (key == PRESS_ESCAPE) {
		*text = '\0';
		state->prompt = PROMPT_NONE;
	} else if (length && (key == PRESS_BACKSPACE || key == CONTROL('U'))) {
		text[key == PRESS_BACKSPACE ? shortened_length(text) : 0] = '\0';
	} else if (key < ' ' || key > UINT8_MAX || key == PRESS_BACKSPACE) {
		state_notify(state, "Type some text, then Enter; Esc cancels.");
	} else if (length < FILTER_SIZE - 1) {
		text[length] = (char)key;
		text[length + 1] = '\0';
	} else {
		state_notify(state, "The text can be no longer.");
	}
}
