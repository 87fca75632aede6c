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
	else
		text_cursor_printf(cursor, "last %s", duration_format(table->duration_ns).text);
}

static void write_event(struct text_cursor *cursor, const struct state *state)
{
	const struct event *event = state->table.event;
	const size_t nr_events = state->figures.plan->nr_events;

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

/* "SCREEN PAUSED" and "LOST" come early in the line, so that a narrow window does not cut them. */
static void draw_status(const struct state *state)
{
	const struct figures *figures = &state->figures;
	const uint64_t lost = snapshot_dropped(&figures->total.snapshots[state->spec.event]);
	struct text_cursor cursor = text_cursor_at(0);

	cursor.style = STYLE_STRONG;
	text_cursor_write(&cursor, COLS >= 60 ? "kvmstat-bpf  " : "");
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
	text_cursor_write_right(&cursor,
				timestamp_local(figures->latest.end_ns, " " TIME_OF_DAY, 0).text);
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

static void draw_breadcrumb(const struct state *state)
{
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
	for (enum level level = spec->focus.vm ? LEVEL_VCPUS : LEVEL_REASONS;
	     level < MIN(spec->level, LEVEL_HISTOGRAM); level++) {
		focus_name(name, &spec->focus, level, table->event);
		text_cursor_printf(&cursor, " > %s", name);
	}
	if (description)
		text_cursor_printf(&cursor, " (%s)", description);
	cursor.style = STYLE_PLAIN;
	if (*spec->filter)
		text_cursor_printf(&cursor, "  filter '%s' hides %zu", spec->filter,
				   table->nr_hidden);
}

static void draw_warning(const struct log_buffer *log, int y)
{
	struct text_cursor cursor = text_cursor_at(y);

	cursor.style = STYLE_ALERT;
	text_cursor_write_right(&cursor, " (w)");
	text_cursor_write(&cursor, log->lines[log->nr_lines - 1]);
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

static void draw_keys(const struct state *state, int y)
{
	static const char *const openings[NR_LEVELS] = { "open", "open", "open", "heat map" };
	const struct table_spec *spec = &state->spec;
	const bool is_table = spec->level <= LEVEL_REASONS;
	const struct plan *plan = state->figures.plan;
	const char *other_columns = spec->shows_parts ? "latency" : "parts";
	const struct hint hints[] = {
		{ "?", "help" },
		{ "q", "quit" },
		{ "Esc", state->overlay || spec->level ? "back" : NULL },
		{ "Enter", openings[spec->level] },
		{ "e", plan->nr_events > 1 ? "event" : NULL },
		{ "b", is_table && plan->needs_breakdown ? other_columns : NULL },
		{ "s", is_table ? "sort" : NULL },
		{ "/", is_table ? "filter" : NULL },
		{ "p", state->is_paused ? "go on" : "pause" },
		{ "c", spec->is_cumulative ? "last" : "total" },
		{ "i", state->table.event->kind == EVENT_VMEXIT ? "halts" : NULL },
	};
	struct text_cursor cursor = text_cursor_at(y);

	if (!state->is_typing) {
		write_hints(&cursor, hints, state->overlay ? 3 : ARRAY_SIZE(hints));
		return;
	}
	text_cursor_printf(&cursor, "Filter: %s", spec->filter);
	cursor.style = STYLE_CURSOR;
	text_cursor_write(&cursor, " ");
	cursor.style = STYLE_PLAIN;
	text_cursor_write_right(&cursor, "Enter keeps it, Esc clears it");
}

void draw_position(struct area area, size_t first, size_t nr_shown, size_t nr_lines)
{
	struct text_cursor cursor = text_cursor_at(area.top - 1);
	char text[80];

	snprintf(text, sizeof(text), " %zu-%zu of %zu", first + 1, first + nr_shown, nr_lines);
	if (nr_shown < nr_lines)
		text_cursor_write_right(&cursor, text);
}

static int draw_body(struct state *state, struct area area, uint64_t interval_ns)
{
	const struct area upper = { area.top, HISTOGRAM_HEIGHT };
	const struct area lower = { area.top + upper.height + 1, area.height - upper.height - 1 };

	if (state->spec.level == LEVEL_HEATMAP)
		return draw_heatmap(state, area, interval_ns);
	if (state->spec.level == LEVEL_HISTOGRAM && lower.height >= MIN_HEATMAP_HEIGHT)
		return draw_histogram(state, upper) ?: draw_heatmap(state, lower, interval_ns);
	if (state->spec.level == LEVEL_HISTOGRAM)
		return draw_histogram(state, area);
	draw_table(state, area);
	return 0;
}

int draw_screen(struct state *state, uint64_t interval_ns)
{
	const bool has_warning = state->nr_warnings_read < state->log->nr_logged && !state->overlay;
	struct area body = { HEADER_HEIGHT, LINES - HEADER_HEIGHT - has_warning - 1 };
	const int max_stalls = MIN(LINES / LINES_PER_STALL, body.height - MIN_BODY_HEIGHT);
	struct text_cursor cursor = text_cursor_at(0);
	int err;

	erase();
	if (COLS < MIN_WIDTH || LINES < MIN_HEIGHT) {
		text_cursor_write(&cursor, "Too small; q quits");
		return 0;
	}
	draw_status(state);
	if (has_warning)
		draw_warning(state->log, LINES - 2);
	draw_keys(state, LINES - 1);
	if (state->overlay)
		return draw_overlay(state, body);
	draw_breadcrumb(state);
	if (body.height - max_stalls > MIN_BODY_HEIGHT)
		draw_budget(state, &body);
	err = draw_findings(state, &body,
			    CLAMP(body.height - max_stalls - MIN_BODY_HEIGHT, 0, MAX_FINDINGS));
	err = err ?: draw_stalls(state, &body, max_stalls);
	return err ?: draw_body(state, body, interval_ns);
}
