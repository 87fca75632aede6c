// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/state.h"

#include <string.h>

#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/commands/top/columns.h"

/* More lines than any table has. */
enum { ALL_THE_WAY = INT32_MAX };

size_t state_cursor(const struct state *state)
{
	return table_find(&state->table, &state->spec.focus);
}

static bool shows_table(const struct state *state)
{
	return !state->overlay && state->spec.level <= LEVEL_REASONS;
}

static void move_by_lines(struct state *state, int step)
{
	const int64_t last = (int64_t)state->table.nr_entries - 1;
	const int64_t cursor = (int64_t)state_cursor(state) + step;

	if (shows_table(state))
		state->spec.focus = state->table.entries[CLAMP(cursor, 0, last)].focus;
	else
		state->text_scroll = (size_t)MAX((int64_t)state->text_scroll + step, 0);
}

static void move_by_pages(struct state *state, int step)
{
	move_by_lines(state, step * (int)state->page_height);
}

/* Skips the vCPU level for "all VMs" and "earlier VMs", which have no vCPUs to list. */
static void change_level(struct state *state, int step)
{
	struct table_spec *spec = &state->spec;

	spec->level += step;
	if (spec->level == LEVEL_VCPUS &&
	    (!spec->focus.vm || spec->focus.vm == state->figures.ended_vms.others))
		spec->level += step;
	state->table_scroll = 0;
	state->text_scroll = 0;
	state->is_stale = true;
}

static void go_in(struct state *state, int step)
{
	if (state->overlay)
		state->overlay = OVERLAY_NONE;
	else if (state->spec.level < LEVEL_HEATMAP && state->figures.latest_step)
		change_level(state, 1);
}

static void clear_filter(struct state *state)
{
	state->filters[state->spec.level][0] = '\0';
	state->is_stale = true;
}

static void go_back(struct state *state, int step)
{
	struct table_spec *spec = &state->spec;

	if (state->overlay) {
		state->overlay = OVERLAY_NONE;
	} else if (*spec->filter) {
		clear_filter(state);
	} else if (spec->level > LEVEL_VMS) {
		change_level(state, -1);
		if (spec->level < LEVEL_REASONS)
			spec->focus.reason = ALL_REASONS;
		if (spec->level < LEVEL_VCPUS)
			spec->focus.vcpu = ALL_VCPUS;
	}
}

static void change_order(struct state *state, int step)
{
	state->spec.sort_key = sort_key_beside(state->spec.sort_key, step);
	state->is_stale = true;
}

/* Keeps the VM and vCPU in focus. Clears the reason and its filter, which belong to one event. */
static void change_event(struct state *state, int step)
{
	const int nr_events = (int)state->figures.plan->nr_events;
	struct table_spec *spec = &state->spec;

	if (nr_events == 1)
		return;
	spec->event = (size_t)(((int)spec->event + nr_events + step) % nr_events);
	if (spec->focus.reason != ALL_REASONS)
		spec->level = LEVEL_REASONS;
	spec->focus.reason = ALL_REASONS;
	state->filters[LEVEL_REASONS][0] = '\0';
	state->is_stale = true;
}

static void toggle_parts(struct state *state, int step)
{
	state->spec.shows_parts = !state->spec.shows_parts && state->figures.plan->needs_breakdown;
	state->is_stale = true;
}

static void start_typing(struct state *state, int step)
{
	state->is_typing = shows_table(state);
}

static void toggle_idle(struct state *state, int step)
{
	state->spec.omits_idle = !state->spec.omits_idle;
	state->is_stale = true;
}

static void toggle_cumulative(struct state *state, int step)
{
	state->spec.is_cumulative = !state->spec.is_cumulative;
	state->is_stale = true;
}

static void reset(struct state *state, int step)
{
	figures_reset(&state->figures);
	state->is_stale = true;
}

static void toggle_pause(struct state *state, int step)
{
	state->is_paused = !state->is_paused;
	state->is_stale = true;
}

static void toggle_overlay(struct state *state, int overlay)
{
	state->overlay = state->overlay == (enum overlay)overlay ? OVERLAY_NONE : overlay;
	state->text_scroll = 0;
}

static void repaint(struct state *state, int step)
{
	state->wants_repainting = true;
}

static void quit(struct state *state, int step)
{
	state->wants_quitting = true;
}

/* clang-format off */
const struct key_binding bindings[] = {
	{ "Up Down k j", "move the cursor, or scroll",
	  { PRESS_UP, 'k' }, move_by_lines, -1 },
	{ .keys = { PRESS_DOWN, 'j' }, move_by_lines, 1 },
	{ "PgUp PgDn", "by a page",
	  { PRESS_PAGE_UP }, move_by_pages, -1 },
	{ .keys = { PRESS_PAGE_DOWN }, move_by_pages, 1 },
	{ "Home End g G", "to the first line, or the last",
	  { PRESS_HOME, 'g' }, move_by_lines, -ALL_THE_WAY },
	{ .keys = { PRESS_END, 'G' }, move_by_lines, ALL_THE_WAY },
	{ "Enter Right", "open: a VM, a vCPU, a reason's histogram, its heat map",
	  { PRESS_ENTER, PRESS_RIGHT }, go_in, 0 },
	{ "Esc Left", "clear the filter, or go back",
	  { PRESS_ESCAPE, PRESS_LEFT, PRESS_BACKSPACE }, go_back, 0 },
	{ "e Tab E", "with several of --event: the next, or the one before",
	  { 'e', '\t' }, change_event, 1 },
	{ .keys = { 'E' }, change_event, -1 },
	{ "b", "with --breakdown: show the latencies, or the parts",
	  { 'b' }, toggle_parts, 0 },
	{ "s > <", "sort by the next column, or the one before",
	  { 's', 'o', '>' }, change_order, 1 },
	{ .keys = { '<' }, change_order, -1 },
	{ "/ f", "filter by a part of the name, a pid, a UUID, stuck or paused",
	  { '/', 'f' }, start_typing, 0 },
	{ "i", "leave out halts, or count them again",
	  { 'i' }, toggle_idle, 0 },
	{ "c", "show the total so far, or the last interval",
	  { 'c' }, toggle_cumulative, 0 },
	{ "r", "start the total again",
	  { 'r' }, reset, 0 },
	{ "p Space", "pause the screen; counting goes on",
	  { 'p', ' ' }, toggle_pause, 0 },
	{ "y", "say why the VM is slow, with the evidence and the cure",
	  { 'y' }, toggle_overlay, OVERLAY_FINDINGS },
	{ "w", "show the warnings",
	  { 'w' }, toggle_overlay, OVERLAY_WARNINGS },
	{ "? h", "show this help",
	  { '?', 'h' }, toggle_overlay, OVERLAY_HELP },
	{ "Ctrl-L", "draw the screen again",
	  { CONTROL('L') }, repaint, 0 },
	{ "q", "quit",
	  { 'q' }, quit, 0 },
	{},
};
/* clang-format on */

static void run_binding(struct state *state, int key)
{
	for (const struct key_binding *binding = bindings; binding->act; binding++)
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys); i++)
			if (binding->keys[i] == key)
				binding->act(state, binding->step);
}

/* The length of @text without its last character, which may be several bytes of UTF-8. */
static size_t shortened_length(const char *text)
{
	size_t length = strlen(text);

	while (length && (text[--length] & 0xc0) == 0x80)
		continue;
	return length;
}

static void edit_filter(struct state *state, int key)
{
	char *filter = state->filters[state->spec.level];
	const size_t length = strlen(filter);

	if (key == PRESS_ESCAPE || key == CONTROL('U')) {
		clear_filter(state);
	} else if (key == PRESS_BACKSPACE) {
		filter[shortened_length(filter)] = '\0';
	} else if (key >= ' ' && key <= UINT8_MAX && length < FILTER_SIZE - 1) {
		filter[length] = (char)key;
		filter[length + 1] = '\0';
	}
	state->is_typing = key != PRESS_ESCAPE && key != PRESS_ENTER;
	state->is_stale = true;
}

static int refresh_table(struct state *state)
{
	struct table_spec *spec = &state->spec;
	int err;

	if (!state->is_stale)
		return 0;
	state->is_stale = false;
	spec->filter = state->filters[spec->level];
	table_free(&state->table);
	err = state->is_paused ? 0 : figures_publish(&state->figures, &spec->focus);
	err = err ?: table_build(&state->table, &state->figures, spec);
	if (err)
		return err;

	/* While a filter is typed, move the cursor from the total to the first match. */
	if (state->is_typing && *spec->filter && !state_cursor(state))
		move_by_lines(state, 1);
	spec->focus = state->table.entries[state_cursor(state)].focus;
	return 0;
}

int state_init(struct state *state, const struct options *options, const struct plan *plan,
	       const struct log_buffer *log)
{
	const struct view_spec *view = &options->view;

	*state = (struct state){
		.spec.focus = WHOLE_HOST,
		.spec.sort_key = view->sort_key,
		.spec.omits_idle = view->selection.omits_idle,
		.spec.shows_descriptions = options->output.shows_names,
		.spec.shows_parts = plan->needs_breakdown,
		.log = log,
		.is_stale = true,
	};
	return figures_init(&state->figures, plan, &view->selection) ?: refresh_table(state);
}

void state_free(struct state *state)
{
	table_free(&state->table);
	figures_free(&state->figures);
}

int state_add_interval(struct state *state, struct interval *interval, uint64_t end_step)
{
	state->is_stale = !state->is_paused;
	return figures_add(&state->figures, interval, end_step, &state->spec.focus) ?:
		       refresh_table(state);
}

int state_press(struct state *state, int key)
{
	if (state->overlay == OVERLAY_WARNINGS)
		state->nr_warnings_read = state->log->nr_logged;
	if (state->is_typing)
		edit_filter(state, key);
	else
		run_binding(state, key);
	return refresh_table(state);
}

size_t state_scroll_table(struct state *state, size_t height)
{
	const size_t nr_lines = state->table.nr_entries - 1;
	const size_t line = MAX(state_cursor(state), 1) - 1;
	const size_t least = line + 1 - MIN(line + 1, height);
	const size_t most = MIN(line, nr_lines - MIN(nr_lines, height));

	state->page_height = height;
	state->table_scroll = CLAMP(state->table_scroll, least, most);
	return 1 + state->table_scroll;
}

size_t state_scroll_text(struct state *state, size_t nr_lines, size_t height)
{
	state->page_height = height;
	state->text_scroll = MIN(state->text_scroll, nr_lines - MIN(nr_lines, height));
	return state->text_scroll;
}
