/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How one event's reasons differ between two measurements. */
#pragma once

#include "src/model/file_metadata.h"
#include "src/model/time_budget.h"
#include "src/output/output.h"

enum { BEFORE, AFTER, NR_SIDES };

enum measure { MEASURE_RATE, MEASURE_MEAN, MEASURE_P99, NR_MEASURES };

struct side_figures {
	uint64_t samples;
	double values[NR_MEASURES]; /* the rate per second, the others in ns */
	double load_ns;		    /* the time that its exits take in each second */
};

struct change {
	struct reason reason;
	struct side_figures sides[NR_SIDES];
};

struct side {
	char name[VM_NAME_SIZE + 64];
	const struct file_metadata *metadata;
	const struct interval *interval;
	const struct snapshot *snapshot; /* of the event, in that interval */
	const struct view_spec *spec;
};

/* What a side's rows lack, summed over its selected VMs. */
struct side_time {
	struct time_budget budget;
	unsigned __int128 paused_ns;
	unsigned __int128 throttled_ns;
};

struct comparison {
	struct side sides[NR_SIDES];
	struct change *changes; /* the biggest effect first, and halts last */
	size_t nr_changes;
	struct change total; /* without halts */
	struct side_time times[NR_SIDES];
};

/* The caller has filled in the sides, and frees the changes even if this fails. */
int comparison_make(struct comparison *comparison);

/* "new", "vanished" or "both" */
const char *change_status(const struct change *change);

/* NaN unless both sides have the figure. */
double change_percent(const struct change *change, enum measure measure);

static inline double change_effect_ns(const struct change *change)
{
	return change->sides[AFTER].load_ns - change->sides[BEFORE].load_ns;
}

/* A fact about the host or the recording, such as the kernel release, on each side. */
struct difference {
	const char *name;
	const char *values[NR_SIDES];
};

enum { MAX_DIFFERENCES = MAX_SETTINGS + 8 };

/* Lists the facts that both sides have, but with different values. Returns how many. */
size_t comparison_differences(const struct comparison *comparison,
			      struct difference differences[MAX_DIFFERENCES]);

/* Logs each new reason, and each figure that rose by over @limit_percent. Returns how many. */
size_t comparison_judge(const struct comparison *comparison, double limit_percent);

/* The same for the share of the time for which the VMs were throttled. Returns 0 or 1. */
size_t comparison_judge_throttling(const struct comparison *comparison, double limit_percent);

/* In print.c. @is_first is true for the first event, which also prints the header. */
int comparison_print(const struct output *output, const struct comparison *comparison,
		     bool is_first);
