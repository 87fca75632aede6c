/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One of the events that perf was told to record, and where things are in its records. */
#pragma once

#include "src/files/perf/cursor.h"

struct attribute {
	uint32_t type;
	uint64_t config; /* of a tracepoint, its format's id */
	uint64_t sample_type;
	uint64_t read_format;
	bool stamps_all; /* every record ends with a time and so on, as a sample begins */

	/* In a sample. */
	size_t id_offset;
	size_t pid_offset;  /* the thread and the time follow */
	size_t rest_offset; /* of what has no fixed size */
	uint64_t hooks;	    /* a bit for each that it plays; see probes.h */
};

/* Moves @cursor past a struct perf_event_attr, of whatever age. Returns false if that is cut. */
bool attribute_parse(struct attribute *attribute, struct byte_cursor *cursor);

/* Whether its samples have a thread, a time and a tracepoint's record. */
bool attribute_is_traced(const struct attribute *attribute);

/* The tracepoint's record in such a sample. It has no data if @sample is too short. */
struct bytes attribute_find_fields(const struct attribute *attribute, struct bytes sample,
				   bool is_big_endian);

/* In a record that is no sample. Both give 0 if it has none. */
uint64_t attribute_stamped_id(const struct attribute *attribute, struct byte_cursor record);
uint64_t attribute_stamped_ns(const struct attribute *attribute, struct byte_cursor record);
