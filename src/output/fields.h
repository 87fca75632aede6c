/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fields of a line that JSON and CSV share. Programs rely on their names and their order. */
#pragma once

#include "src/model/view.h"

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

enum { NR_LINE_FIELDS = 14 + NR_PERCENTILES };

struct line_fields {
	struct field fields[NR_LINE_FIELDS];
};

/* The text is borrowed from @group and @line. */
struct line_fields line_fields(const struct group *group, const struct line *line);

/* Null if it is unknown. The text is borrowed. */
struct field label_field(const struct vm_names *names, enum vm_label label);

struct timestamp {
	char text[40];
};

/* RFC 3339, in UTC, to the second. */
struct timestamp timestamp_utc(uint64_t realtime_ns);
