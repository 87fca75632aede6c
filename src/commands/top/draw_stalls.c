// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The vCPUs that are stuck and the VMs that are paused. Having no exits, they sink in a table. */
#include <curses.h>
#include <inttypes.h>

#include "src/base/array.h"
#include "src/base/number.h"
#include "src/commands/top/draw.h"

struct stall {
	const struct standing *standing;
	int nearness; /* to the cursor, which can thus bring any of them into view */
};

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left;
	const struct stall *b = right;
	const int order = COMPARE(standing_is_stuck(b->standing), standing_is_stuck(a->standing));

	if (order || a->nearness != b->nearness)
		return order ?: COMPARE(b->nearness, a->nearness);
	return COMPARE(b->standing->stalled_ns, a->standing->stalled_ns);
}

static int nearness(const struct standing *standing, const struct focus *focus)
{
	return standing->vm == focus->vm ? 1 + (standing->vcpu == focus->vcpu) : 0;
}

static void draw_stall(const struct standing *standing, size_t nr_more, int y)
{
	struct pen pen = pen_at(y);
	char more[32];

	snprintf(more, sizeof(more), " +%zu more", nr_more);
	pen_write_right(&pen, nr_more ? more : "");
	pen.style = standing_is_stuck(standing) ? STYLE_ALERT : STYLE_STRONG;
	pen_write(&pen, standing_is_stuck(standing) ? "Stuck: " : "Paused: ");
	write_vm(&pen, standing->vm, COLS / 5);
	if (standing_is_stuck(standing))
		pen_printf(&pen, " vCPU %" PRIu32 " in %s", standing->vcpu,
			   reason_label(&standing->stuck_in).text);
	pen_printf(&pen, " for %s", duration_format(standing->stalled_ns).text);
}

int draw_stalls(const struct state *state, struct area *area, int max_height)
{
	const struct standings *standings = &state->figures.latest.standings;
	struct stall *stalls = calloc(standings->nr_items + 1, sizeof(*stalls));
	size_t nr_stalls = 0;
	size_t nr_shown;

	if (!stalls)
		return fail_no_memory();
	for (size_t i = 0; i < standings->nr_items; i++) {
		const struct standing *each = &standings->items[i];

		if (each->stalled_ns)
			stalls[nr_stalls++] = (struct stall){ each,
							      nearness(each, &state->spec.focus) };
	}
	array_sort(stalls, nr_stalls, compare_stalls);

	nr_shown = MIN(nr_stalls, (size_t)max_height);
	area->height -= (int)nr_shown;
	for (size_t i = 0; i < nr_shown; i++)
		draw_stall(stalls[i].standing, i + 1 == nr_shown ? nr_stalls - nr_shown : 0,
			   area->top + area->height + (int)i);
	free(stalls);
	return 0;
}
