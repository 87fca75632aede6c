/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fields of a line that JSON and CSV share. Programs rely on their names and their order. */
#pragma once

#include "src/output/output.h"

enum field_type {
	FIELD_NULL,
	FIELD_NUMBER,
	FIELD_TEXT,
	FIELD_FLAG,
};

struct field {
	const char *name;
	const char *text;
	unsigned __int128 number;
	enum field_type type;
};

enum { MAX_FIELDS = 15 + NR_PERCENTILES + NR_PARTS };

/* Their text is borrowed from what they were made of. */
struct fields {
	struct field items[MAX_FIELDS];
	size_t nr_items;
};

struct fields line_fields(const struct output *output, const struct group *group,
			  const struct line *line);

/* Whose exit it is, and why. */
struct fields exit_fields(const struct vm *vm, uint32_t vcpu, const struct reason *reason);

/* Each gives none for a standing that has no such thing to tell. */
struct fields stuck_fields(const struct standing *standing);
struct fields pause_fields(const struct standing *standing);
struct fields guest_time_fields(const struct standing *standing);

/* Null if it is unknown. The text is borrowed. */
struct field label_field(const struct vm_names *names, enum vm_label label);

struct timestamp {
	char text[40];
};

/* RFC 3339, in UTC, to the second. */
struct timestamp timestamp_utc(uint64_t realtime_ns);
