/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The perf_event_attr of one event in a perf.data file, and the layout of that event's records. */
#pragma once

#include "src/files/perf/cursor.h"

struct attribute {
	uint32_t type;
	uint64_t config; /* of a tracepoint, its format's id */
	uint64_t period; /* of a sample that does not give its own */
	uint64_t sample_type;
	uint64_t read_format;
	bool sample_id_all; /* records other than samples end with a struct sample_id */

	/* Offsets in the body of a PERF_RECORD_SAMPLE. */
	size_t id_offset;
	size_t pid_offset;  /* the tid and the time follow the pid */
	size_t rest_offset; /* where the variable-size fields begin */
	uint64_t hooks;	    /* a bit for each enum hook that this event serves; see probes.h */
	bool is_cycles;	    /* see cycles_bind() */
};

/* Parses a perf_event_attr of any version and moves @cursor past it. False if it is truncated. */
bool attribute_parse(struct attribute *attribute, struct byte_cursor *cursor);

/* Whether this is a tracepoint whose samples have the tid, the time and the raw trace record. */
bool attribute_is_traced(const struct attribute *attribute);

/* The raw trace record in such a sample. Its data is NULL if @sample is too short. */
struct bytes attribute_find_fields(const struct attribute *attribute, struct bytes sample,
				   bool is_big_endian);

/* The id and the time in the sample_id at the end of a non-sample record, or 0 if absent. */
uint64_t attribute_trailer_id(const struct attribute *attribute, struct byte_cursor record);
uint64_t attribute_trailer_ns(const struct attribute *attribute, struct byte_cursor record);
