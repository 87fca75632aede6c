/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The collector's side of bpf/rows.bpf.h. It hands each new row to its VM in the roster, and frees
 * the rows of vCPUs that have ended.
 */
#pragma once

#include "src/collector/programs.h"
#include "src/collector/roster.h"

struct rows {
	const struct programs *programs;
	bool *is_known; /* for each of the counters, whether a VM in the roster has its row */
	uint32_t pool_sizes[NR_ROW_POOLS];
	uint32_t nr_known[NR_ROW_POOLS];
};

/* Call before the programs start to count. The caller frees @rows even if this fails. */
int rows_start(struct rows *rows, const struct programs *programs);
void rows_free(struct rows *rows);

/* Finds the rows that are new. One whose vCPU the roster has yet to admit waits for the next call. */
int rows_refresh(struct rows *rows, const struct roster *roster);

/* Call after the last read of the rows, and before roster_remove_ended(). */
int rows_remove_ended(struct rows *rows, const struct roster *roster);
