// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Turns a host kernel stack, for --stacks, into frames with symbols. */
#include "src/commands/trace/printer.h"

#include <string.h>

static bool is_tracing_frame(const char *name)
{
	return !strcmp(name, "__bpf_trace_sched_switch") ||
	       !strcmp(name, "__traceiter_sched_switch");
}

struct frames frames_of(const struct stack *stack, const struct symbols *symbols)
{
	struct frames frames = {};

	for (size_t i = 0; stack && i < MAX_FRAMES; i++) {
		/* If a function ends in a call, the return address is in the next one. */
		const struct symbol *symbol = symbols_find(symbols, stack->frames[i] - 1);

		/* POWER leaves gaps where it is not sure of a frame. */
		if (!stack->frames[i])
			continue;
		/* __schedule() fires sched_switch, so all earlier frames are the tracing code's. */
		if (symbol && !strcmp(symbol->name, "__schedule"))
			frames.nr_items = 0;
		frames.items[frames.nr_items++] = (struct frame){ stack->frames[i], symbol };
		/* Some stacks omit __schedule(), so also cut after a known tracing frame. */
		if (symbol && is_tracing_frame(symbol->name))
			frames.nr_items = 0;
	}
	return frames;
}
