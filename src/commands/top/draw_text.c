// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The screens that are plain text and scroll: a histogram, and the overlays. */
#include <curses.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/number.h"
#include "src/commands/top/draw.h"
#include "src/commands/top/keys.h"
#include "src/output/terminal.h"
#include "src/output/text.h"

typedef void text_printer(FILE *stream, const struct state *state);

static void print_histogram(FILE *stream, const struct state *state)
{
	const struct stats *stats = &state->table.entries[0].stats;

	if (stats->samples)
		chart_print(stream, "Histogram", stats);
	else
		fprintf(stream, "No %s%s.\n", event_noun(state->table.event),
			state->spec.is_cumulative ? "" : " in this interval; c shows the total");
}

static void print_help(FILE *stream, const struct state *state)
{
	for (const struct key_binding *binding = bindings; binding->act; binding++)
		if (binding->help)
			fprintf(stream, "  %-14s %s\n", binding->label, binding->help);
	fputs("  An exit's time runs until its vCPU enters the guest again, so a halt's is\n"
	      "  the whole sleep. Exits% and Time% are of the first line, which sums the\n"
	      "  others. The parts are percentages of their own line's time.\n",
	      stream);
}

static void print_events(FILE *stream, const struct state *state)
{
	const struct figures *figures = &state->figures;
	const struct event *const *events = figures->measured.metadata.backend->events;

	for (size_t i = 0; events[i]; i++) {
		const bool is_on = figures_find_event(figures, events[i]->kind) <
				   figures->measured.nr_events;

		fprintf(stream, "%c%-10s %-4s %s\n", i == state->event_cursor ? '>' : ' ',
			events[i]->name, is_on ? "on" : "", events[i]->heading);
	}
}

static void print_warnings(FILE *stream, const struct state *state)
{
	const struct log_buffer *log = state->log;

	if (!log->nr_lines)
		fputs("There are none.\n", stream);
	for (size_t i = log->nr_lines; i--;) {
		char line[LOG_LINE_SIZE];

		memcpy(line, log->lines[i], sizeof(line));
		line_print_wrapped(stream, line, COLS);
		fputc('\n', stream);
	}
}

static void draw_lines(struct state *state, struct area area, char *text)
{
	size_t length = strlen(text);
	size_t nr_lines = 1;
	size_t first;

	while (length && text[length - 1] == '\n')
		text[--length] = '\0';
	for (size_t i = 0; i < length; i++)
		nr_lines += text[i] == '\n';
	first = state_scroll_text(state, nr_lines, (size_t)area.height);

	for (size_t i = 0; text && i < first + (size_t)area.height; i++) {
		const char *line = strsep(&text, "\n");
		struct text_cursor cursor = text_cursor_at(area.top + (int)i - (int)first);

		if (i >= first)
			text_cursor_write(&cursor, line);
	}
	draw_position(area, first, MIN(nr_lines, (size_t)area.height), nr_lines);
}

static int draw_text(struct state *state, struct area area, text_printer *print)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	int err;

	if (!stream)
		return fail_no_memory();
	print(stream, state);
	err = fclose(stream) || !text ? fail_no_memory() : 0;
	if (!err)
		draw_lines(state, area, text);
	free(text);
	return err;
}

int draw_histogram(struct state *state, struct area area)
{
	return draw_text(state, area, print_histogram);
}

int draw_overlay(struct state *state, struct area area)
{
	struct text_cursor cursor = text_cursor_at(area.top - 1);

	cursor.style = STYLE_STRONG;
	if (state->overlay == OVERLAY_HELP) {
		text_cursor_write(&cursor, "Keys");
		return draw_text(state, area, print_help);
	}
	if (state->overlay == OVERLAY_FINDINGS) {
		text_cursor_write(&cursor, "Findings");
		return draw_text(state, area, print_findings);
	}
	if (state->overlay == OVERLAY_EVENTS) {
		text_cursor_write(&cursor, "Events");
		return draw_text(state, area, print_events);
	}
	text_cursor_write(&cursor, "Warnings, the latest first");
	return draw_text(state, area, print_warnings);
}
