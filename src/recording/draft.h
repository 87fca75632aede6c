/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An interval that is being read. Nothing of it counts until it has proved whole. */
#pragma once

#include "src/files/reading.h"
#include "src/recording/cast.h"
#include "src/recording/members.h"

struct draft {
	struct reading *reading;
	struct cast *cast;
	bool is_open;
	bool has_ended;
	uint64_t run;
	uint64_t sequence;
	uint64_t nr_lines;
	size_t nr_vms;
	char unknown_event[REASON_NAME_SIZE]; /* the latest, whose rows are passed over */
	bool has_warned;
	enum source_state state;
	struct origin origin;
	struct interval interval; /* its events are still the back end's own */
	struct standings standings;
	struct glossary *new_terms[NR_EVENT_KINDS];
};

/* Leaves it closed, and ready for the next. */
void draft_discard(struct draft *draft);

/*
 * These two mark what is wrong with @line in it. They fail only for what ends the reading: a later
 * version of the format, an unknown architecture, or memory.
 */
int draft_begin(struct draft *draft, const struct input *input, struct members line);
int draft_add(struct draft *draft, const char *type, struct members line);

/* Hands it to the reading, and discards it. */
int draft_commit(struct draft *draft, const struct input *input);
