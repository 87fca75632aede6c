// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The findings of the VM under the cursor, from what "top" measures: as lines, and as a page. */
#include <curses.h>

#include "src/commands/top/draw.h"
#include "src/findings/print.h"

/* Has no VM unless the cursor is on one. The caller frees @verdict even if this fails. */
static int judge_focus(const struct state *state, struct verdict *verdict)
{
	const struct figures *figures = &state->figures;
	const struct vm *vm = state->spec.focus.vm;
	struct id_range pid = { vm ? (uint32_t)vm->pid : 0, vm ? (uint32_t)vm->pid : 0 };
	const struct selection selection = { .pids = { &pid, 1 } };
	const struct verdict_spec spec = { &figures->measured.metadata, &selection,
					   DEFAULT_THRESHOLD_PERCENT };

	*verdict = (struct verdict){};
	if (!pid.first || !figures->latest.duration_ns)
		return 0;
	return verdict_reach(verdict,
			     state->spec.is_cumulative ? &figures->total : &figures->latest, &spec);
}

/* Drops the findings that the lines on stuck and paused vCPUs already give. */
static void drop_stalls(struct vm_verdict *vm)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < vm->nr_findings; i++)
		if (vm->findings[i].rule != &rule_stuck && vm->findings[i].rule != &rule_paused)
			vm->findings[nr_kept++] = vm->findings[i];
	vm->nr_findings = nr_kept;
}

int draw_findings(const struct state *state, struct area *area, int max_height)
{
	struct verdict verdict;
	const int err = judge_focus(state, &verdict);

	for (size_t i = 0; i < verdict.nr_vms && !err; i++) {
		struct vm_verdict *vm = &verdict.vms[i];
		int height;

		if (vm->vm != state->spec.focus.vm)
			continue;
		drop_stalls(vm);
		height = MIN((int)vm->nr_findings, max_height);
		area->height -= height;
		for (int line = 0; line < height; line++) {
			struct text_cursor cursor = text_cursor_at(area->top + area->height + line);

			text_cursor_write_right(&cursor, " (y)");
			cursor.style = STYLE_STRONG;
			text_cursor_write(&cursor, "Why: ");
			cursor.style = STYLE_PLAIN;
			text_cursor_write(&cursor, finding_summary(&vm->findings[line], vm).text);
		}
	}
	verdict_free(&verdict);
	return err;
}

void print_findings(FILE *stream, const struct state *state)
{
	struct verdict verdict;

	if (!judge_focus(state, &verdict) && verdict.nr_vms) {
		verdict_print(stream, &verdict);
		fputs("\n'kvmstat-bpf why' measures all that the rules need.\n", stream);
	} else {
		fputs("Move the cursor to a VM first.\n", stream);
	}
	verdict_free(&verdict);
}
