// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The lines under a table. Stuck vCPUs and stopped VMs complete few exits, so a table would sort
 * them last. The time budget is that of the line under the cursor.
 */
#include <curses.h>
#include <inttypes.h>

#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/commands/top/draw.h"

struct stall {
	const struct vcpu_status *status;
	int nearness; /* to the cursor; nearer sorts first, so the user can bring any into view */
};

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left;
	const struct stall *b = right;
	const int order = COMPARE(status_is_stuck(b->status), status_is_stuck(a->status));

	if (order || a->nearness != b->nearness)
		return order ?: COMPARE(b->nearness, a->nearness);
	return COMPARE(b->status->stalled_ns, a->status->stalled_ns);
}

static int nearness(const struct vcpu_status *status, const struct focus *focus)
{
	return status->vm == focus->vm ? 1 + (status->vcpu == focus->vcpu) : 0;
}

static void draw_stall(const struct vcpu_status *status, size_t nr_more, int y)
{
	struct text_cursor cursor = text_cursor_at(y);
	char more[32];

	snprintf(more, sizeof(more), " +%zu more", nr_more);
	text_cursor_write_right(&cursor, nr_more ? more : "");
	cursor.style = status_is_stuck(status) ? STYLE_ALERT : STYLE_STRONG;
	if (status_is_stuck(status))
		text_cursor_write(&cursor, "Stuck: ");
	else
		text_cursor_write(&cursor, status->stalled_ns ? "Paused: " : "Throttled: ");
	write_vm(&cursor, status->vm, COLS / 5);
	if (status_is_stuck(status))
		text_cursor_printf(&cursor, " vCPU %" PRIu32 " in %s", status->vcpu,
				   reason_label(&status->stuck_in).text);
	text_cursor_printf(&cursor, " for %s%s", status->began_unseen ? "at least " : "",
			   duration_format(status->stalled_ns ?: status->throttled_ns).text);
}

void draw_budget(const struct state *state, struct area *area)
{
	const struct table *table = &state->table;
	const struct time_budget *budget;
	struct text_cursor cursor;

	if (table->level >= LEVEL_REASONS || !table->nr_entries)
		return;
	budget = &table->entries[table_find(table, &state->spec.focus)].budget;
	if (!time_budget_is_known(budget))
		return;
	cursor = text_cursor_at(area->top + --area->height);
	cursor.style = STYLE_STRONG;
	text_cursor_write(&cursor, "Time budget: ");
	cursor.style = STYLE_PLAIN;
	text_cursor_write(&cursor, time_budget_format(budget).text);
}

int draw_stalls(const struct state *state, struct area *area, int max_height)
{
	const struct vcpu_statuses *statuses = &state->figures.latest.statuses;
	struct stall *stalls = calloc(statuses->nr_items + 1, sizeof(*stalls));
	size_t nr_stalls = 0;
	size_t nr_shown;

	if (!stalls)
		return fail_no_memory();
	for (size_t i = 0; i < statuses->nr_items; i++) {
		const struct vcpu_status *each = &statuses->items[i];

		if (each->stalled_ns || each->throttled_ns)
			stalls[nr_stalls++] = (struct stall){ each,
							      nearness(each, &state->spec.focus) };
	}
	array_sort(stalls, nr_stalls, compare_stalls);

	nr_shown = MIN(nr_stalls, (size_t)max_height);
	area->height -= (int)nr_shown;
	for (size_t i = 0; i < nr_shown; i++)
		draw_stall(stalls[i].status, i + 1 == nr_shown ? nr_stalls - nr_shown : 0,
			   area->top + area->height + (int)i);
	free(stalls);
	return 0;
}
