/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The latest intervals' histograms, in bounded memory, from which any heat map can be drawn. */
#pragma once

#include "src/commands/top/focus.h"
#include "src/model/heatmap.h"

enum {
	HISTORY_MAX_STRIPS = 512,
	HISTORY_MAX_BYTES = 48 << 20, /* for all events together */
	/* In an interval with more rows, each VM's vCPUs are summed, but for the one in focus. */
	HISTORY_MAX_ROWS_APART = 4096,
};

/* One row of an interval. Its bins follow those of the trace before it. */
struct trace {
	uint32_t vm_id;
	uint32_t vcpu;
	uint64_t reason;
	uint8_t nr_bins;
	bool is_idle;
};

/* One interval. Ticks count steps of -i from the start, and a late interval spans several. */
struct strip {
	uint64_t start_tick;
	uint64_t end_tick;
	bool is_summed;
	uint32_t apart_vm_id;
	uint32_t apart_vcpu;
	struct trace *traces;
	size_t nr_traces;
	struct bin *bins;
	size_t nr_bins;
};

/* Zeroed but for its limit, it is empty. */
struct history {
	struct strip strips[HISTORY_MAX_STRIPS]; /* the oldest first */
	size_t nr_strips;
	size_t bytes;
	size_t max_bytes;
	uint64_t end_tick;
};

void history_free(struct history *history);

/* Forgets the oldest intervals if it must. */
int history_add(struct history *history, const struct snapshot *interval, uint64_t end_tick,
		const struct focus *focus);

/* Fills @map, a column for each tick up to @end_tick. */
void history_plot(const struct history *history, const struct focus *focus, bool omits_idle,
		  uint64_t end_tick, struct heatmap *map);
