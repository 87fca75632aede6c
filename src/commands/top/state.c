// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/state.h"

#include <stdarg.h>

#include "src/base/number.h"
#include "src/commands/top/keys.h"
#include "src/commands/top/navigation.h"

size_t state_cursor(const struct state *state)
{
	return table_find(&state->table, &state->spec.focus);
}

void state_notify(struct state *state, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(state->notice, sizeof(state->notice), format, args);
	va_end(args);
}

void state_show_overlay(struct state *state, enum overlay overlay)
{
	state->overlay = overlay;
	state->text_scroll = 0;
	/* Keys may come before it is drawn. */
	state->max_text_scroll = INT32_MAX;
}

/* Recordings of several runs may have other events from one interval to the next. */
static int take_recorded(struct state *state)
{
	const struct measured *measured = &state->figures.measured;
	const enum event_kind kind = measured->events[state->spec.event]->kind;
	const int err = figures_take_recorded(&state->figures, state->spec.is_cumulative);

	state->spec.shows_parts &= measured->metadata.has_breakdown;
	state->spec.event = figures_find_event(&state->figures, kind);
	if (state->spec.event == measured->nr_events)
		show_event(state, 0, false);
	for (size_t i = 0; i < state->nr_opened_reasons; i++)
		if (figures_find_event(&state->figures, state->opened_reasons[i].event->kind) ==
		    measured->nr_events)
			state->nr_opened_reasons = 0;
	return err;
}

static int refresh_table(struct state *state)
{
	struct table_spec *spec = &state->spec;
	int err = 0;

	if (!state->is_stale)
		return 0;
	table_free(&state->table);
	if (state->figures.browser)
		err = take_recorded(state);
	else if (!state->is_paused)
		err = figures_publish(&state->figures, &spec->focus);
	state->is_stale = false;
	spec->filter = state->filters[spec->level];
	err = err ?: table_build(&state->table, &state->figures, spec);
	if (err)
		return err;

	/* While a filter is typed, move the cursor from the total to the first match. */
	if (state->prompt == PROMPT_FILTER && *spec->filter && !state_cursor(state) &&
	    state->table.nr_entries > 1)
		move_by_lines(state, 1);
	spec->focus = state->table.entries[state_cursor(state)].focus;
	return 0;
}

static int set_up(struct state *state, const struct options *options,
		  const struct measured *measured, const struct log_buffer *log)
{
	const struct view_spec *view = &options->view;

	*state = (struct state){
		.spec.focus = WHOLE_HOST,
		.spec.sort_key = view->sort_key,
		.spec.omits_idle = view->selection.omits_idle,
		.spec.shows_descriptions = options->output.shows_names,
		.spec.shows_parts = options->output.shows_breakdown,
		.log = log,
		.is_stale = true,
	};
	return figures_init(&state->figures, measured, &view->selection);
}

int state_init(struct state *state, const struct options *options, const struct measured *measured,
	       const struct log_buffer *log)
{
	return set_up(state, options, measured, log) ?: refresh_table(state);
}

int state_init_recorded(struct state *state, const struct options *options, struct browser *browser,
			const struct log_buffer *log)
{
	const struct measured first = { .events = { browser_shown(browser)->snapshots->event },
					.nr_events = 1 };
	const int err = set_up(state, options, &first, log);

	state->figures.browser = browser;
	return err ?: refresh_table(state);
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

int state_show_recorded(struct state *state)
{
	state->is_stale = true;
	return refresh_table(state);
}

int state_press(struct state *state, int key)
{
	*state->notice = '\0';
	if (state->overlay == OVERLAY_WARNINGS)
		state->nr_warnings_read = state->log->nr_logged;
	if (state->prompt)
		prompt_edit(state, key);
	else
		binding_run(state, key);
	return refresh_table(state);
}

int state_end_measuring_request(struct state *state, const struct measured *measured)
{
	const struct request request = state->request;
	int err;

	state->request = (struct request){};
	*state->notice = '\0';
	if (!measured) {
		state->refused_events |= request.event ? EVENT_BIT(request.event->kind) : 0;
		state_notify(state, "This host cannot measure %s; w says why.",
			     request.event ? request.event->name : "the breakdown");
		return 0;
	}
	if (request.event)
		show_event(state, measured->nr_events - 1, request.opens_reason);
	state->spec.shows_parts |= request.kind == REQUEST_BREAKDOWN;
	state->is_paused = false;
	state->is_stale = true;
	err = figures_extend(&state->figures, measured, &state->spec.focus);
	return err ?: refresh_table(state);
}

int state_end_moving_request(struct state *state, bool has_moved)
{
	const struct request request = state->request;

	state->request = (struct request){};
	if (!has_moved && request.kind == REQUEST_TIME)
		state_notify(state, "This is the nearest interval.");
	else if (!has_moved && request.nr_steps)
		state_notify(state, "This is the %s interval.",
			     request.nr_steps < 0 ? "oldest" : "newest");
	return state_show_recorded(state);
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
	const size_t cursor = state->event_cursor;

	state->page_height = height;
	state->max_text_scroll = nr_lines - MIN(nr_lines, height);
	state->text_scroll = MIN(state->text_scroll, state->max_text_scroll);
	if (state->overlay == OVERLAY_EVENTS)
		state->text_scroll = CLAMP(state->text_scroll, cursor + 1 - MIN(cursor + 1, height),
					   cursor);
	return state->text_scroll;
}
