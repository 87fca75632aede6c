// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What every screen has: the status, the path to here, stalls, a warning, and the keys. */
#include "src/commands/top/draw.h"

#include <curses.h>
#include <inttypes.h>
#include <string.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/number.h"

enum {
	MIN_WIDTH = 24,
	MIN_HEIGHT = 8,
	HEADER_HEIGHT = 2,
	MIN_BODY_HEIGHT = 4,
	LINES_PER_STALL = 6, /* so that the figures keep most of the window */
	/* A window with room for a heat map below this much histogram shows both. */
	HISTOGRAM_HEIGHT = 20,
	MIN_HEATMAP_HEIGHT = 11,
};

static void write_clock(struct pen *pen, uint64_t realtime_ns)
{
	const time_t seconds = timespec_of(realtime_ns).tv_sec;
	struct tm local;
	char text[16];

	strftime(text, sizeof(text), " %H:%M:%S", localtime_r(&seconds, &local));
	pen_write_right(pen, text);
}

static void write_span(struct pen *pen, const struct table *table)
{
	const uint64_t seconds = table->duration_ns / NSEC_PER_SEC;

	if (table->is_cumulative)
		pen_printf(pen, "total of %" PRIu64 ":%02d:%02d", seconds / 3600,
			   (int)(seconds / 60 % 60), (int)(seconds % 60));
	else
		pen_printf(pen, "last %s", duration_format(table->duration_ns).text);
}

static void write_event(struct pen *pen, const struct state *state)
{
	const struct event *event = state->table.event;
	const size_t nr_events = state->figures.plan->nr_events;

	if (nr_events > 1)
		pen_printf(pen, "%s (%zu of %zu)  ", event->name, state->spec.event + 1, nr_events);
	else if (event->kind != EVENT_VMEXIT)
		pen_printf(pen, "%s  ", event->name);
}

static void write_halts(struct pen *pen, const struct state *state)
{
	if (table_omits_idle(&state->spec))
		pen_write(pen, ", without halts");
	else if (state->table.event->kind == EVENT_VMEXIT &&
		 state->table.entries[0].focus.reason == ALL_REASONS)
		pen_write(pen, ", with halts");
}

/* What makes the figures wrong or old comes before what a narrow window may cut. */
static void draw_status(const struct state *state)
{
	const struct figures *figures = &state->figures;
	const uint64_t lost = snapshot_dropped(&figures->total.snapshots[state->spec.event]);
	struct pen pen = pen_at(0);

	pen.style = STYLE_STRONG;
	pen_write(&pen, COLS >= 60 ? "kvmstat-bpf  " : "");
	pen.style = STYLE_ALERT;
	pen_write(&pen, state->is_paused ? "SCREEN PAUSED  " : "");
	if (lost)
		pen_printf(&pen, "%" PRIu64 " LOST  ", lost);
	pen.style = STYLE_STRONG;
	write_event(&pen, state);
	pen.style = STYLE_PLAIN;
	if (!figures->latest_tick)
		return;
	write_span(&pen, &state->table);
	write_halts(&pen, state);
	write_clock(&pen, figures->latest.snapshots->end_realtime_ns);
}

void write_vm(struct pen *pen, const struct vm *vm, int name_width)
{
	struct pen name = *pen;

	name.end = MIN(pen->end, pen->x + name_width);
	pen_write(&name, vm->name);
	pen->x = name.x;
	if (vm->pid)
		pen_printf(pen, " (%d%s)", vm->pid, vm->has_ended ? ", ended" : "");
}

static void draw_path(const struct state *state)
{
	const struct table_spec *spec = &state->spec;
	const struct table *table = &state->table;
	const char *description = table->entries[0].description;
	struct pen pen = pen_at(1);
	char name[VM_NAME_SIZE];

	pen.style = STYLE_STRONG;
	if (spec->level == LEVEL_VMS)
		pen_printf(&pen, "%zu VM%s", table->nr_live_vms,
			   table->nr_live_vms == 1 ? "" : "s");
	else if (spec->focus.vm)
		write_vm(&pen, spec->focus.vm, COLS / 3);
	else
		pen_write(&pen, "all VMs");
	for (enum level level = spec->focus.vm ? LEVEL_VCPUS : LEVEL_REASONS;
	     level < MIN(spec->level, LEVEL_HISTOGRAM); level++) {
		focus_name(name, &spec->focus, level, table->event);
		pen_printf(&pen, " > %s", name);
	}
	if (description)
		pen_printf(&pen, " (%s)", description);
	pen.style = STYLE_PLAIN;
	if (*spec->filter)
		pen_printf(&pen, "  filter '%s' hides %zu", spec->filter, table->nr_hidden);
}

static void draw_warning(const struct log_book *log, int y)
{
	struct pen pen = pen_at(y);

	pen.style = STYLE_ALERT;
	pen_write_right(&pen, " (w)");
	pen_write(&pen, log->lines[log->nr_lines - 1]);
}

struct hint {
	const char *key;
	const char *meaning;
};

/* Those that fit whole. */
static void write_hints(struct pen *pen, const struct hint *hints, size_t nr_hints)
{
	for (const struct hint *hint = hints; hint < hints + nr_hints; hint++) {
		if (!hint->meaning)
			continue;
		if (pen->x + pen_width(hint->key) + 1 + pen_width(hint->meaning) > pen->end)
			return;
		pen->style = STYLE_STRONG;
		pen_write(pen, hint->key);
		pen->style = STYLE_PLAIN;
		pen_printf(pen, " %s", hint->meaning);
		pen_take(pen, 2);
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
	struct pen pen = pen_at(y);

	if (!state->is_typing) {
		write_hints(&pen, hints, state->overlay ? 3 : ARRAY_SIZE(hints));
		return;
	}
	pen_printf(&pen, "Filter: %s", spec->filter);
	pen.style = STYLE_CURSOR;
	pen_write(&pen, " ");
	pen.style = STYLE_PLAIN;
	pen_write_right(&pen, "Enter keeps it, Esc clears it");
}

void draw_position(struct area area, size_t first, size_t nr_shown, size_t nr_lines)
{
	struct pen pen = pen_at(area.top - 1);
	char text[80];

	snprintf(text, sizeof(text), " %zu-%zu of %zu", first + 1, first + nr_shown, nr_lines);
	if (nr_shown < nr_lines)
		pen_write_right(&pen, text);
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
	struct pen pen = pen_at(0);

	erase();
	if (COLS < MIN_WIDTH || LINES < MIN_HEIGHT) {
		pen_write(&pen, "Too small; q quits");
		return 0;
	}
	draw_status(state);
	if (has_warning)
		draw_warning(state->log, LINES - 2);
	draw_keys(state, LINES - 1);
	if (state->overlay)
		return draw_overlay(state, body);
	draw_path(state);
	return draw_stalls(state, &body, max_stalls) ?: draw_body(state, body, interval_ns);
}
