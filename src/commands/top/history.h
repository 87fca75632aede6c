/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The latest intervals' histograms, in bounded memory, from which any heat map can be drawn. */
#pragma once

#include "src/commands/top/focus.h"
#include "src/model/heatmap.h"

enum {
	HISTORY_MAX_INTERVALS = 512,
	HISTORY_MAX_BYTES = 48 << 20, /* for all events together */
	/* In an interval with more rows, each VM's vCPUs are summed, except the vCPU in focus. */
	HISTORY_MAX_VCPU_ROWS = 4096,
};

/* One row of an interval. In the interval's bins[], its bins follow those of the previous row. */
struct history_row {
	uint32_t vm_id;
	uint32_t vcpu;
	uint64_t reason;
	uint8_t nr_bins;
	bool is_idle;
};

/* A step is one period of -i, counted from the start. An interval that ends late spans several. */
struct history_interval {
	uint64_t start_step;
	uint64_t end_step;
	bool is_summed; /* over each VM's vCPUs, except the vCPU named below */
	uint32_t focus_vm_id;
	uint32_t focus_vcpu;
	struct history_row *rows;
	size_t nr_rows;
	struct bin *bins;
	size_t nr_bins;
};

/* Starts zeroed, except for max_bytes and end_step. */
struct history {
	struct history_interval intervals[HISTORY_MAX_INTERVALS]; /* the oldest first */
	size_t nr_intervals;
	size_t bytes;
	size_t max_bytes;
	uint64_t end_step; /* where the next interval starts */
};

void history_free(struct history *history);

/* Drops the oldest intervals to stay within the limits. */
int history_add(struct history *history, const struct snapshot *snapshot, uint64_t end_step,
		const struct focus *focus);

/* Fills @map, a column for each step up to @end_step. */
void history_plot(const struct history *history, const struct focus *focus, bool omits_idle,
		  uint64_t end_step, struct heatmap *map);
