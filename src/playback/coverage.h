/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The time that a report's intervals cover. Files that were recorded side by side cover the same
 * time, which must count once, or the rates would be too low. The intervals of one run never do,
 * even if a step of the clock makes it seem so.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct covered_span {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t run;
	bool has_many_runs;
};

/* Zeroed, it is empty. */
struct coverage {
	struct covered_span *spans; /* disjoint, and in the order of time */
	size_t nr_spans;
};

void coverage_free(struct coverage *coverage);

/*
 * Adds @span, whose middle must be no earlier than that of any before. Sets @overlap_ns to how much
 * of it other runs had covered.
 */
int coverage_add(struct coverage *coverage, struct covered_span span, uint64_t *overlap_ns);
