/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of the user interface. It makes no terminal calls. */
#pragma once

#include "src/base/log.h"
#include "src/cli/options.h"
#include "src/commands/top/table.h"

/* A key is one of these, or a byte. */
enum key_press {
	PRESS_NONE = 0,
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,
	PRESS_UP = 0x100,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_OTHER,
};

#define CONTROL(letter) ((letter) - '@')

/* A page of text that is shown in place of the figures. */
enum overlay {
	OVERLAY_NONE,
	OVERLAY_HELP,
	OVERLAY_WARNINGS,
	OVERLAY_FINDINGS,
	OVERLAY_EVENTS,
};

enum prompt {
	PROMPT_NONE,
	PROMPT_FILTER,
	PROMPT_TIME,
};

enum request_kind {
	REQUEST_NONE,
	/* Live, to measure more: */
	REQUEST_BREAKDOWN,
	REQUEST_EVENT,
	/* In a recording, to show another interval: */
	REQUEST_STEP,
	REQUEST_TIME,
};

/* What a key needs from the source. That may be slow, so the screen is drawn first. */
struct request {
	enum request_kind kind;
	const struct event *event;
	bool opens_reason; /* the event has the keys of the reason under the cursor */
	int nr_steps;
	struct timestamp time;
};

/* A reason whose keys, which are another event's, were opened. */
struct opened_reason {
	const struct event *event;
	uint64_t reason;
};

enum {
	FILTER_SIZE = 64,
	NOTICE_SIZE = 128,
	MAX_OPENED_REASONS = 2, /* a fault's page may be MMIO, which has addresses */
};

/* Must not be moved, as spec.filter points into filters[]. */
struct state {
	struct figures figures;
	struct table_spec spec;
	struct table table;
	struct opened_reason opened_reasons[MAX_OPENED_REASONS];
	size_t nr_opened_reasons;
	struct request request;
	uint32_t refused_events; /* the set of those that this host cannot measure */

	enum prompt prompt;
	char filters[NR_LEVELS][FILTER_SIZE];
	char typed_time[FILTER_SIZE];
	char notice[NOTICE_SIZE]; /* the answer to the last key, or empty */
	const struct log_buffer *log;
	size_t nr_warnings_read;

	enum overlay overlay;
	size_t event_cursor; /* in the list of the back end's events */
	size_t table_scroll; /* lines above the window */
	size_t text_scroll;
	size_t max_text_scroll;
	size_t page_height;

	bool is_paused;
	bool is_at_newest; /* of a recording's intervals */
	bool is_stale;	   /* the table must be built again */
	bool wants_repainting;
	bool wants_quitting;
};

/* These borrow @options, @browser and @log. The caller frees @state even if they fail. */
int state_init(struct state *state, const struct options *options, const struct measured *measured,
	       const struct log_buffer *log);
int state_init_recorded(struct state *state, const struct options *options, struct browser *browser,
			const struct log_buffer *log);
void state_free(struct state *state);

/* Leaves @interval empty. */
int state_add_interval(struct state *state, struct interval *interval, uint64_t end_step);

/* For when the browser has moved. */
int state_show_recorded(struct state *state);

/* If it leaves a request, the source ends that before the next key. */
int state_press(struct state *state, int key);

/* @measured is NULL if the host has refused the request. */
int state_end_measuring_request(struct state *state, const struct measured *measured);
int state_end_moving_request(struct state *state, bool has_moved);

void state_notify(struct state *state, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void state_show_overlay(struct state *state, enum overlay overlay);

/* The index of the table entry under the cursor. */
size_t state_cursor(const struct state *state);

/*
 * Given the @height available, these adjust the scroll position and return the first line to show.
 * The table's first entry does not scroll, and is not counted in @height.
 */
size_t state_scroll_table(struct state *state, size_t height);
size_t state_scroll_text(struct state *state, size_t nr_lines, size_t height);
