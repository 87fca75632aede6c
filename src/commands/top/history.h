/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The latest intervals' histograms, in bounded memory, from which any heat map can be drawn. */
#pragma once

#include "src/commands/top/focus.h"
#include "src/model/heatmap.h"

enum {
	HISTORY_MAX_INTERVALS = 512,
	HISTORY_MAX_BYTES = 48 << 20, /* for all events together */
	/* In an interval with more rows, each VM's vCPUs are summed, but for the one in focus. */
	HISTORY_MAX_ROWS_APART = 4096,
};

/* One row of an interval. Its bins follow those of the trace before it. */
struct history_row {
	uint32_t vm_id;
	uint32_t vcpu;
	uint64_t reason;
	uint8_t nr_bins;
	bool is_idle;
};

/* One interval. Ticks count steps of -i from the start, and a late interval spans several. */
struct history_interval {
	uint64_t start_step;
	uint64_t end_step;
	bool is_summed;
	uint32_t apart_vm_id;
	uint32_t apart_vcpu;
	struct history_row *rows;
	size_t nr_rows;
	struct bin *bins;
	size_t nr_bins;
};

/* Zeroed but for its limit, it is empty. */
struct history {
	struct history_interval intervals[HISTORY_MAX_INTERVALS]; /* the oldest first */
	size_t nr_intervals;
	size_t bytes;
	size_t max_bytes;
	uint64_t end_step;
};

void history_free(struct history *history);

/* Forgets the oldest intervals if it must. */
int history_add(struct history *history, const struct snapshot *interval, uint64_t end_step,
		const struct focus *focus);

/* Fills @map, a column for each tick up to @end_step. */
void history_plot(const struct history *history, const struct focus *focus, bool omits_idle,
		  uint64_t end_step, struct heatmap *map);
