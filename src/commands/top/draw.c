// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Draws what every screen has: status line, breadcrumb, stalls, latest warning and key hints. */
#include "src/commands/top/draw.h"

#include <curses.h>
#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/timestamp.h"
#include "src/commands/top/navigation.h"

enum {
	MIN_WIDTH = 24,
	MIN_HEIGHT = 8,
	HEADER_HEIGHT = 2,
	MIN_BODY_HEIGHT = 4,
	MAX_FINDINGS = 2,
	LINES_PER_STALL = 6, /* so that the figures keep most of the window */
	/* A window with room for a heat map below this much histogram shows both. */
	HISTOGRAM_HEIGHT = 20,
	MIN_HEATMAP_HEIGHT = 11,
};

static void write_span(struct text_cursor *cursor, const struct table *table)
{
	const uint64_t seconds = table->duration_ns / NSEC_PER_SEC;

	if (table->is_cumulative)
		text_cursor_printf(cursor, "total of %" PRIu64 ":%02d:%02d", seconds / 3600,
				   (int)(seconds / 60 % 60), (int)(seconds % 60));
	else if (!table->duration_ns)
		text_cursor_write(cursor, "counting");
	else
		text_cursor_printf(cursor, "last %s", duration_format(table->duration_ns).text);
}

static void write_event(struct text_cursor *cursor, const struct state *state)
{
	const struct event *event = state->table.event;
	const size_t nr_events = state->figures.measured.nr_events;

	if (nr_events > 1)
		text_cursor_printf(cursor, "%s (%zu of %zu)  ", event->name, state->spec.event + 1,
				   nr_events);
	else if (event->kind != EVENT_VMEXIT)
		text_cursor_printf(cursor, "%s  ", event->name);
}

static void write_halts(struct text_cursor *cursor, const struct state *state)
{
	if (table_omits_idle(&state->spec))
		text_cursor_write(cursor, ", without halts");
	else if (state->table.event->kind == EVENT_VMEXIT &&
		 state->table.entries[0].focus.reason == ALL_REASONS)
		text_cursor_write(cursor, ", with halts");
}

/* perf's files may count from the boot. */
static struct timestamp_text time_of_latest(const struct figures *figures)
{
	struct timestamp_text time;

	if (!figures->browser || !figures->measured.metadata.counts_from_boot)
		return timestamp_local(figures->latest.end_ns,
				       figures->browser && COLS >= 60 ? " " DATE_AND_TIME :
									" " TIME_OF_DAY,
				       0);
	snprintf(time.text, sizeof(time.text), " at %s",
		 duration_format(figures->latest.end_ns - figures->browser->held.items->start_ns)
			 .text);
	return time;
}

/* "SCREEN PAUSED" and "LOST" come early in the line, so that a narrow window does not cut them. */
static void draw_status(const struct state *state)
{
	const struct figures *figures = &state->figures;
	const uint64_t lost = snapshot_dropped(&figures->total.snapshots[state->spec.event]) +
			      snapshot_dropped(&figures->earlier.snapshots[state->spec.event]);
	struct text_cursor cursor = text_cursor_at(0);

	cursor.style = STYLE_STRONG;
	if (figures->browser) {
		text_cursor_write_right(&cursor, time_of_latest(figures).text);
		text_cursor_write(&cursor, state->is_at_newest ? "Newest  " : "Recorded  ");
	} else if (COLS >= 60) {
		text_cursor_write(&cursor, "kvmstat-bpf  ");
	}
	cursor.style = STYLE_ALERT;
	text_cursor_write(&cursor, state->is_paused ? "SCREEN PAUSED  " : "");
	if (lost)
		text_cursor_printf(&cursor, "%" PRIu64 " LOST  ", lost);
	cursor.style = STYLE_STRONG;
	write_event(&cursor, state);
	cursor.style = STYLE_PLAIN;
	if (!figures->latest_step)
		return;
	write_span(&cursor, &state->table);
	write_halts(&cursor, state);
	if (!figures->browser)
		text_cursor_write_right(&cursor, time_of_latest(figures).text);
}

void write_vm(struct text_cursor *cursor, const struct vm *vm, int name_width)
{
	struct text_cursor name = *cursor;

	name.end = MIN(cursor->end, cursor->x + name_width);
	text_cursor_write(&name, vm->name);
	cursor->x = name.x;
	if (vm->pid)
		text_cursor_printf(cursor, " (%d%s)", vm->pid, vm->has_ended ? ", ended" : "");
}

static void write_opened_reasons(struct text_cursor *cursor, const struct state *state)
{
	for (size_t i = 0; i < state->nr_opened_reasons; i++) {
		const struct opened_reason *opened = &state->opened_reasons[i];
		const struct reason reason = reason_decode(opened->event, opened->reason);

		text_cursor_printf(cursor, " > from %s", reason_label(&reason).text);
	}
}

static void draw_breadcrumb(const struct state *state)
{
	const char *host = state->figures.measured.metadata.host.hostname;
	const struct table_spec *spec = &state->spec;
	const struct table *table = &state->table;
	const char *description = table->entries[0].description;
	struct text_cursor cursor = text_cursor_at(1);
	char name[VM_NAME_SIZE];

	cursor.style = STYLE_STRONG;
	if (spec->level == LEVEL_VMS)
		text_cursor_printf(&cursor, "%zu VM%s", table->nr_live_vms,
				   table->nr_live_vms == 1 ? "" : "s");
	else if (spec->focus.vm)
		write_vm(&cursor, spec->focus.vm, COLS / 3);
	else
		text_cursor_write(&cursor, "all VMs");
	if (spec->level == LEVEL_VMS && state->figures.browser && *host)
		text_cursor_printf(&cursor, " on %s", host);
	if (spec->level > LEVEL_VCPUS && spec->focus.vm) {
		focus_name(name, &spec->focus, LEVEL_VCPUS, table->event);
		text_cursor_printf(&cursor, " > %s", name);
	}
	write_opened_reasons(&cursor, state);
	if (spec->level > LEVEL_REASONS) {
		focus_name(name, &spec->focus, LEVEL_REASONS, table->event);
		text_cursor_printf(&cursor, " > %s", name);
	}
	if (description)
		text_cursor_printf(&cursor, " (%s)", description);
	cursor.style = STYLE_PLAIN;
	if (*spec->filter)
		text_cursor_printf(&cursor, "  filter '%s' hides %zu", spec->filter,
				   table->nr_hidden);
}

/* The answer to the last key, or else the latest warning. Returns whether there is either. */
static bool draw_message(const struct state *state, int y)
{
	const struct log_buffer *log = state->log;
	struct text_cursor cursor = text_cursor_at(y);

	if (*state->notice) {
		cursor.style = STYLE_STRONG;
		text_cursor_write(&cursor, state->notice);
		return true;
	}
	if (state->nr_warnings_read == log->nr_logged || state->overlay)
		return false;
	cursor.style = STYLE_ALERT;
	text_cursor_write_right(&cursor, " (w)");
	text_cursor_write(&cursor, log->lines[log->nr_lines - 1]);
	return true;
}

struct hint {
	const char *key;
	const char *meaning;
};

/* Skips hints with no meaning, and stops at the first that does not fit whole. */
static void write_hints(struct text_cursor *cursor, const struct hint *hints, size_t nr_hints)
{
	for (const struct hint *hint = hints; hint < hints + nr_hints; hint++) {
		if (!hint->meaning)
			continue;
		if (cursor->x + text_cursor_width(hint->key) + 1 +
			    text_cursor_width(hint->meaning) >
		    cursor->end)
			return;
		cursor->style = STYLE_STRONG;
		text_cursor_write(cursor, hint->key);
		cursor->style = STYLE_PLAIN;
		text_cursor_printf(cursor, " %s", hint->meaning);
		text_cursor_take(cursor, 2);
	}
}

static const char *meaning_of_enter(const struct state *state)
{
	static const char *const by_level[NR_LEVELS] = { "open", "open", "open", "heat map" };
	const struct event *detail = state_detail_event(state);

	if (state->overlay)
		return state->overlay == OVERLAY_EVENTS ? "show" : NULL;
	return detail ? detail->name : by_level[state->spec.level];
}

static void draw_keys(const struct state *state, int y)
{
	const struct table_spec *spec = &state->spec;
	const struct measured *measured = &state->figures.measured;
	const bool is_table = spec->level <= LEVEL_REASONS;
	const bool is_recorded = state->figures.browser;
	const bool has_parts = measured->metadata.has_breakdown || !is_recorded;
	const char *other_columns = spec->shows_parts ? "latency" : "parts";
	const struct hint hints[] = {
		{ "?", "help" },
		{ "q", "quit" },
		{ "Esc", state->overlay || spec->level ? "back" : NULL },
		{ "Enter", meaning_of_enter(state) },
		{ "d", state_detail_event(state) ? "histogram" : NULL },
		{ "[ ]", is_recorded ? "step" : NULL },
		{ "t", is_recorded ? "time" : NULL },
		{ "e", measured->nr_events > 1 || !is_recorded ? "event" : NULL },
		{ "b", is_table && has_parts ? other_columns : NULL },
		{ "s", is_table ? "sort" : NULL },
		{ "/", is_table ? "filter" : NULL },
		{ "p", state->is_paused ? "go on" : "pause" },
		{ "c", spec->is_cumulative ? "last" : "total" },
		{ "i", state->table.event->kind == EVENT_VMEXIT ? "halts" : NULL },
	};
	struct text_cursor cursor = text_cursor_at(y);

	write_hints(&cursor, hints, state->overlay ? 4 : ARRAY_SIZE(hints));
}

static void draw_prompt(const struct state *state, int y)
{
	const bool is_time = state->prompt == PROMPT_TIME;
	struct text_cursor cursor = text_cursor_at(y);

	text_cursor_printf(&cursor, "%s: %s", is_time ? "Go to" : "Filter",
			   is_time ? state->typed_time : state->spec.filter);
	cursor.style = STYLE_CURSOR;
	text_cursor_write(&cursor, " ");
	cursor.style = STYLE_PLAIN;
	text_cursor_write_right(&cursor, is_time ? "such as 23:10, -5m or now; Esc cancels" :
						   "Enter keeps it, Esc clears it");
}

void draw_position(struct area area, size_t first, size_t nr_shown, size_t nr_lines)
{
	struct text_cursor cursor = text_cursor_at(area.top - 1);
	char text[80];

	snprintf(text, sizeof(text), " %zu-%zu of %zu", first + 1, first + nr_shown, nr_lines);
	if (nr_shown < nr_lines)
		text_cursor_write_right(&cursor, text);
}

static int draw_body(struct state *state, struct area area)
{
	const struct area upper = { area.top, HISTOGRAM_HEIGHT };
	const struct area lower = { area.top + upper.height + 1, area.height - upper.height - 1 };

	if (state->spec.level == LEVEL_HEATMAP)
		return draw_heatmap(state, area);
	if (state->spec.level == LEVEL_HISTOGRAM && lower.height >= MIN_HEATMAP_HEIGHT)
		return draw_histogram(state, upper) ?: draw_heatmap(state, lower);
	if (state->spec.level == LEVEL_HISTOGRAM)
		return draw_histogram(state, area);
	draw_table(state, area);
	return 0;
}

int draw_screen(struct state *state)
{
	struct area body = { HEADER_HEIGHT, LINES - HEADER_HEIGHT - 1 };
	struct text_cursor cursor = text_cursor_at(0);
	int max_stalls;
	int err;

	erase();
	if (COLS < MIN_WIDTH || LINES < MIN_HEIGHT) {
		text_cursor_write(&cursor, "Too small; q quits");
		return 0;
	}
	draw_status(state);
	body.height -= draw_message(state, LINES - 2);
	max_stalls = MIN(LINES / LINES_PER_STALL, body.height - MIN_BODY_HEIGHT);
	(state->prompt ? draw_prompt : draw_keys)(state, LINES - 1);
	if (state->overlay)
		return draw_overlay(state, body);
	draw_breadcrumb(state);
	if (body.height - max_stalls > MIN_BODY_HEIGHT)
		draw_budget(state, &body);
	err = draw_findings(state, &body,
			    CLAMP(body.height - max_stalls - MIN_BODY_HEIGHT, 0, MAX_FINDINGS));
	err = err ?: draw_stalls(state, &body, max_stalls);
	return err ?: draw_body(state, body);
}
