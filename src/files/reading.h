/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Between the reader of a file's format and whoever wants what is in the file. */
#pragma once

#include "src/cli/options.h"
#include "src/files/input.h"
#include "src/inside/guests.h"
#include "src/model/origin.h"

/* For each event. Further keys are summed as "other". */
enum { DEFAULT_FILE_ROWS = 1 << 18 };

/* From take(): nothing is wrong, but the rest is not wanted. */
enum { READ_ENOUGH = 1 };

/* The rows are reduced to what the options' view needs. */
struct interval {
	uint64_t start_ns;
	uint64_t end_ns;
	struct snapshot snapshots[NR_EVENT_KINDS];
	size_t nr_events;
};

struct reading {
	const struct options *options;
	/* May empty the snapshots. */
	int (*take)(struct reading *reading, const struct input *input, struct interval *interval);
	/* Where single samples are to be cut next, if the last cut was at @start_ns. */
	uint64_t (*next_cut_ns)(struct reading *reading, uint64_t start_ns, uint64_t sample_ns);

	struct origin origin;		     /* of the latest interval */
	struct event events[NR_EVENT_KINDS]; /* by kind, each with its glossary */
	struct guests guests;		     /* for code that was recorded without names */
	uint32_t last_vm_id;
	bool is_damaged; /* so something was left out, and a warning said so */
};

void reading_free(struct reading *reading);

/* Call before each take(). Fails if @origin's exits have other numbers than the earlier ones. */
int reading_set_origin(struct reading *reading, const struct input *input,
		       const struct origin *origin);

/* Its own copy of an event of the origin's back end, or NULL if memory is out. */
struct event *reading_event(struct reading *reading, const struct event *event);

size_t reading_max_rows(const struct reading *reading);

void interval_free(struct interval *interval);

/* Returns NULL if it lacks that event, or that has been taken. */
struct snapshot *interval_find(struct interval *interval, enum event_kind kind);
