// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/navigation.h"

#include "src/base/number.h"
#include "src/findings/exit_kinds.h"

static const struct event *const *backend_events(const struct state *state)
{
	return state->figures.measured.metadata.backend->events;
}

static size_t nr_backend_events(const struct state *state)
{
	size_t count = 0;

	while (backend_events(state)[count])
		count++;
	return count;
}

/* Returns @place moved by @step, but no further than 0 or @last. */
static size_t moved(struct state *state, size_t place, int step, size_t last)
{
	const size_t next = (size_t)CLAMP((int64_t)place + step, 0, (int64_t)last);

	if (next == place)
		state_notify(state, "This is the %s line.", step < 0 ? "first" : "last");
	return next;
}

void move_by_lines(struct state *state, int step)
{
	const struct table *table = &state->table;

	if (state_shows_table(state))
		state->spec.focus = table->entries[moved(state, state_cursor(state), step,
							 table->nr_entries - 1)]
					    .focus;
	else if (state->overlay == OVERLAY_EVENTS)
		state->event_cursor = moved(state, state->event_cursor, step,
					    nr_backend_events(state) - 1);
	else if (!state->overlay && state->spec.level == LEVEL_HEATMAP)
		state_notify(state, "A heat map does not scroll.");
	else
		state->text_scroll = moved(state, state->text_scroll, step, state->max_text_scroll);
}

static void set_level(struct state *state, enum level level)
{
	state->spec.level = level;
	state->table_scroll = 0;
	state_show_overlay(state, OVERLAY_NONE);
	state->is_stale = true;
}

/* Skips the vCPU level for "all VMs" and "earlier VMs", which have no vCPUs to list. */
static void change_level(struct state *state, int step)
{
	const struct vm *vm = state->spec.focus.vm;
	const enum level level = state->spec.level + step;
	const bool has_vcpus = vm && vm != state->figures.ended_vms.others;

	set_level(state, level == LEVEL_VCPUS && !has_vcpus ? level + step : level);
}

/* Keeps the VM and vCPU in focus. Clears the reason and its filter, which belong to one event. */
void show_event(struct state *state, size_t event, bool opens_reason)
{
	struct table_spec *spec = &state->spec;

	if (opens_reason && state->nr_opened_reasons < MAX_OPENED_REASONS)
		state->opened_reasons[state->nr_opened_reasons++] =
			(struct opened_reason){ state->table.event, spec->focus.reason };
	else
		state->nr_opened_reasons = 0;
	spec->event = event;
	if (spec->focus.reason != ALL_REASONS)
		set_level(state, LEVEL_REASONS);
	spec->focus.reason = ALL_REASONS;
	state->filters[LEVEL_REASONS][0] = '\0';
	state_show_overlay(state, OVERLAY_NONE);
	state->is_stale = true;
}

void change_event(struct state *state, int step)
{
	const int nr_events = (int)state->figures.measured.nr_events;

	if (nr_events > 1)
		show_event(state, (size_t)(((int)state->spec.event + nr_events + step) % nr_events),
			   false);
	else if (state->figures.browser || state->overlay == OVERLAY_EVENTS)
		state_notify(state, "There is no other event here.");
	else
		state_show_overlay(state, OVERLAY_EVENTS);
}

static const struct event *event_with_keys_of_cursor(const struct state *state)
{
	const struct event *shown = state->table.event;
	const struct exit_kind *kind;
	struct reason reason;

	if (state->spec.level != LEVEL_REASONS || state->spec.focus.reason == ALL_REASONS)
		return NULL;
	reason = reason_decode(shown, state->spec.focus.reason);
	kind = exit_kind_of(shown->kind, &reason);
	for (size_t i = 1; kind && backend_events(state)[i]; i++)
		if (backend_events(state)[i]->kind == kind->detail)
			return backend_events(state)[i];
	return NULL;
}

static bool has_event(const struct state *state, const struct event *event)
{
	return figures_find_event(&state->figures, event->kind) < state->figures.measured.nr_events;
}

const struct event *state_detail_event(const struct state *state)
{
	const struct event *event = event_with_keys_of_cursor(state);

	if (!event || has_event(state, event))
		return event;
	return state->figures.browser || state->refused_events & EVENT_BIT(event->kind) ? NULL :
											  event;
}

static void open_event(struct state *state, const struct event *event, bool opens_reason)
{
	if (has_event(state, event)) {
		show_event(state, figures_find_event(&state->figures, event->kind), opens_reason);
	} else if (state->figures.browser) {
		state_notify(state, "This was recorded without '--event %s'.", event->name);
	} else {
		state->request = (struct request){ REQUEST_EVENT, .event = event,
						   .opens_reason = opens_reason };
		state_notify(state, "Switching %s on...", event->name);
	}
}

static bool check_has_interval(struct state *state)
{
	if (!state->figures.latest_step)
		state_notify(state, "There is nothing to open before the first interval ends.");
	return state->figures.latest_step;
}

void go_in(struct state *state, int step)
{
	const struct event *listed = backend_events(state)[state->event_cursor];
	const struct event *detail = event_with_keys_of_cursor(state);

	if (state->overlay == OVERLAY_EVENTS && listed) {
		open_event(state, listed, false);
	} else if (state->overlay) {
		state_show_overlay(state, OVERLAY_NONE);
	} else if (state->spec.level == LEVEL_HEATMAP) {
		state_notify(state, "There is nothing below a heat map; Esc goes back.");
	} else if (detail && state_detail_event(state)) {
		open_event(state, detail, true);
	} else if (check_has_interval(state)) {
		change_level(state, 1);
		if (detail && state->figures.browser)
			state_notify(state, "Its keys need a recording with '--event %s'.",
				     detail->name);
	}
}

void go_to_histogram(struct state *state, int step)
{
	if (state->spec.level == LEVEL_HISTOGRAM && !state->overlay)
		state_notify(state, "This is the histogram; Enter opens its heat map.");
	else if (check_has_interval(state))
		set_level(state, LEVEL_HISTOGRAM);
}

static void return_to_reason(struct state *state)
{
	const size_t nr_opened_reasons = state->nr_opened_reasons - 1;
	const struct opened_reason *opened = &state->opened_reasons[nr_opened_reasons];

	show_event(state, figures_find_event(&state->figures, opened->event->kind), false);
	state->spec.focus.reason = opened->reason;
	state->nr_opened_reasons = nr_opened_reasons;
}

void go_back(struct state *state, int step)
{
	struct table_spec *spec = &state->spec;

	if (state->overlay) {
		state_show_overlay(state, OVERLAY_NONE);
	} else if (*spec->filter) {
		state->filters[spec->level][0] = '\0';
		state->is_stale = true;
	} else if (spec->level == LEVEL_REASONS && state->nr_opened_reasons) {
		return_to_reason(state);
	} else if (spec->level > LEVEL_VMS) {
		change_level(state, -1);
		if (spec->level < LEVEL_REASONS)
			spec->focus.reason = ALL_REASONS;
		if (spec->level < LEVEL_VCPUS)
			spec->focus.vcpu = ALL_VCPUS;
	} else {
		state_notify(state, "This is the top level; q quits.");
	}
}
