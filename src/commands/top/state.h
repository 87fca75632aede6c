/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of the user interface, and what each key does to it. It makes no terminal calls. */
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
};

#define CONTROL(letter) ((letter) - '@')

/* A page of text that is shown in place of the figures. */
enum overlay {
	OVERLAY_NONE,
	OVERLAY_HELP,
	OVERLAY_WARNINGS,
	OVERLAY_FINDINGS,
};

enum { FILTER_SIZE = 64 };

/* Must not be moved, as spec.filter points into filters[]. */
struct state {
	struct figures figures;
	struct file_metadata metadata; /* for the findings; the caller sets it after state_init() */
	struct table_spec spec;
	struct table table;
	char filters[NR_LEVELS][FILTER_SIZE];
	const struct log_buffer *log;
	size_t nr_warnings_read;
	enum overlay overlay;
	size_t table_scroll; /* lines above the window */
	size_t text_scroll;
	size_t page_height;
	bool is_typing;
	bool is_paused;
	bool is_stale; /* the table must be built again */
	bool wants_repainting;
	bool wants_quitting;
};

struct key_binding {
	const char *label;
	const char *help; /* NULL if the previous binding's help covers this one too */
	int keys[4];
	void (*act)(struct state *state, int step);
	int step;
};

/* In the order of the help screen. An entry with a NULL act() ends the array. */
extern const struct key_binding bindings[];

/* Borrows @options, @plan and @log. The caller frees @state even if this fails. */
int state_init(struct state *state, const struct options *options, const struct plan *plan,
	       const struct log_buffer *log);
void state_free(struct state *state);

/* Leaves @interval empty. */
int state_add_interval(struct state *state, struct interval *interval, uint64_t end_step);
int state_press(struct state *state, int key);

/* The index of the table entry under the cursor. */
size_t state_cursor(const struct state *state);

/*
 * Given the @height available, these adjust the scroll position and return the first line to show.
 * The table's first entry does not scroll, and is not counted in @height.
 */
size_t state_scroll_table(struct state *state, size_t height);
size_t state_scroll_text(struct state *state, size_t nr_lines, size_t height);
