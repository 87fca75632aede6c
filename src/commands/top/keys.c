// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/keys.h"

#include "src/base/macros.h"
#include "src/commands/top/columns.h"
#include "src/commands/top/navigation.h"

enum {
	ALL_THE_WAY = INT32_MAX, /* more lines than any table has */
	LONG_STEP = 60,
};

static void move_by_pages(struct state *state, int step)
{
	move_by_lines(state, step * (int)state->page_height);
}

/* For a key that changes the figures, which a page of text would hide. */
static void show_figures(struct state *state)
{
	if (state->overlay)
		state_show_overlay(state, OVERLAY_NONE);
	state->is_stale = true;
}

static bool show_table(struct state *state, const char *otherwise)
{
	show_figures(state);
	if (!state_shows_table(state))
		state_notify(state, "Only a table %s; Esc goes back to one.", otherwise);
	return state_shows_table(state);
}

static void change_order(struct state *state, int step)
{
	if (show_table(state, "can be sorted"))
		state->spec.sort_key = sort_key_beside(state->spec.sort_key, step);
}

static void toggle_parts(struct state *state, int step)
{
	if (!show_table(state, "has the breakdown"))
		return;
	if (state->figures.measured.metadata.has_breakdown) {
		state->spec.shows_parts = !state->spec.shows_parts;
	} else if (state->figures.browser) {
		state_notify(state, "This was recorded without --breakdown.");
	} else {
		state->request = (struct request){ .kind = REQUEST_BREAKDOWN };
		state_notify(state, "Switching the breakdown on...");
	}
}

static void ask_for_filter(struct state *state, int step)
{
	if (show_table(state, "can be filtered"))
		state->prompt = PROMPT_FILTER;
}

static bool check_is_recorded(struct state *state)
{
	if (!state->figures.browser)
		state_notify(state, "Only a recording has other times: see 'top FILE'.");
	return state->figures.browser;
}

static void step_in_time(struct state *state, int step)
{
	if (check_is_recorded(state))
		state->request = (struct request){ REQUEST_STEP, .nr_steps = step };
}

static void ask_for_time(struct state *state, int step)
{
	*state->typed_time = '\0';
	if (check_is_recorded(state))
		state->prompt = PROMPT_TIME;
}

static void toggle_idle(struct state *state, int step)
{
	struct table_spec *spec = &state->spec;

	spec->omits_idle = !spec->omits_idle;
	show_figures(state);
	if (!state->figures.latest_step || spec->level > LEVEL_REASONS)
		state_notify(state, "Sums now %s halts.", spec->omits_idle ? "leave out" : "count");
}

static void toggle_cumulative(struct state *state, int step)
{
	state->spec.is_cumulative = !state->spec.is_cumulative;
	/* The findings are of what is shown. */
	if (state->overlay != OVERLAY_FINDINGS)
		show_figures(state);
	else
		state_notify(state, "These are now of the %s.",
			     state->spec.is_cumulative ? "total" : "last interval");
	state->is_stale = true;
}

static void reset(struct state *state, int step)
{
	figures_reset(&state->figures);
	state->is_stale = true;
	state_notify(state, "The total starts again%s.",
		     state->spec.is_cumulative ? "" : "; c shows it");
}

static void toggle_pause(struct state *state, int step)
{
	state->is_paused = !state->is_paused;
	state->is_stale = true;
}

static void toggle_overlay(struct state *state, int overlay)
{
	state_show_overlay(state, state->overlay == (enum overlay)overlay ? OVERLAY_NONE : overlay);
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
	{ "Enter Right", "open: a VM, a vCPU, a reason's keys, a histogram, a heat map",
	  { PRESS_ENTER, PRESS_RIGHT }, go_in, 0 },
	{ "d", "show the distribution of a line's times, as a histogram",
	  { 'd' }, go_to_histogram, 0 },
	{ "Esc Left", "clear the filter, or go back",
	  { PRESS_ESCAPE, PRESS_LEFT, PRESS_BACKSPACE }, go_back, 0 },
	{ "a", "list all events, to switch one on or show it",
	  { 'a' }, toggle_overlay, OVERLAY_EVENTS },
	{ "e Tab E", "show the next event that is on, or the one before",
	  { 'e', '\t' }, change_event, 1 },
	{ .keys = { 'E' }, change_event, -1 },
	{ "b", "show the breakdown, which this switches on, or hide it",
	  { 'b' }, toggle_parts, 0 },
	{ "s > <", "sort by the next column, or the one before",
	  { 's', 'o', '>' }, change_order, 1 },
	{ .keys = { '<' }, change_order, -1 },
	{ "/ f", "filter by a part of the name, a pid, a UUID, stuck or paused",
	  { '/', 'f' }, ask_for_filter, 0 },
	{ "i", "leave out halts, or count them again",
	  { 'i' }, toggle_idle, 0 },
	{ "c", "show the total so far, or the last interval",
	  { 'c' }, toggle_cumulative, 0 },
	{ "r", "start the total again",
	  { 'r' }, reset, 0 },
	{ "p Space", "pause the screen; counting goes on",
	  { 'p', ' ' }, toggle_pause, 0 },
	{ "[ ] { }", "in a recording: go back or on by one interval, or by 60",
	  { '[', ',' }, step_in_time, -1 },
	{ .keys = { ']', '.' }, step_in_time, 1 },
	{ .keys = { '{' }, step_in_time, -LONG_STEP },
	{ .keys = { '}' }, step_in_time, LONG_STEP },
	{ "t", "in a recording: go to a time, such as 23:10, -5m or now",
	  { 't' }, ask_for_time, 0 },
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

void binding_run(struct state *state, int key)
{
	for (const struct key_binding *binding = bindings; binding->act; binding++) {
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys); i++) {
			if (binding->keys[i] == key) {
				binding->act(state, binding->step);
				return;
			}
		}
	}
	state_notify(state, "That key does nothing; ? lists those that do.");
}
