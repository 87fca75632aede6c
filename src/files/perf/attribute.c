// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/attribute.h"

#include <linux/perf_event.h>

enum {
	/* The position of sample_id_all among the flags that follow read_format. */
	SAMPLE_ID_ALL_BIT = 18,
	/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
	FORMAT_LOST = 1 << 4,

	/* A sample has a u64 for each of these bits in sample_type, in this order. */
	BEFORE_PID = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP,
	BEFORE_ID = BEFORE_PID | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	BEFORE_REST = BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		      PERF_SAMPLE_PERIOD,
	/* The sample_id that ends other records has these, from its time on. */
	FROM_TIME_ON = PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_IDENTIFIER,
};

static size_t size_of_words(uint64_t parts)
{
	return sizeof(uint64_t) * (size_t)__builtin_popcountll(parts);
}

bool attribute_parse(struct attribute *attribute, struct byte_cursor *cursor)
{
	/* A big-endian compiler allocates bit fields from the most significant bit. */
	const int id_all_bit = cursor->is_big_endian ? 63 - SAMPLE_ID_ALL_BIT : SAMPLE_ID_ALL_BIT;
	struct byte_cursor fields = *cursor;
	uint64_t parts;

	*attribute = (struct attribute){ .type = cursor_u32(&fields) };
	cursor_take(cursor, cursor_u32(&fields) ?: PERF_ATTR_SIZE_VER0);
	attribute->config = cursor_u64(&fields);
	attribute->period = cursor_u64(&fields);
	attribute->sample_type = parts = cursor_u64(&fields);
	attribute->read_format = cursor_u64(&fields);
	attribute->sample_id_all = cursor_u64(&fields) >> id_all_bit & 1;

	attribute->id_offset = parts & PERF_SAMPLE_IDENTIFIER ? 0 :
								size_of_words(parts & BEFORE_ID);
	attribute->pid_offset = size_of_words(parts & BEFORE_PID);
	attribute->rest_offset = size_of_words(parts & BEFORE_REST);
	return !fields.has_overrun && !cursor->has_overrun;
}

bool attribute_is_traced(const struct attribute *attribute)
{
	return attribute->type == PERF_TYPE_TRACEPOINT &&
	       !(~attribute->sample_type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW));
}

static void skip_counts(struct byte_cursor *sample, uint64_t format)
{
	const uint64_t nr_values = format & PERF_FORMAT_GROUP ? cursor_u64(sample) : 1;

	cursor_take(sample, size_of_words(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						    PERF_FORMAT_TOTAL_TIME_RUNNING)));
	for (uint64_t i = 0; i < nr_values && !sample->has_overrun; i++)
		cursor_take(sample, size_of_words(1 | (format & (PERF_FORMAT_ID | FORMAT_LOST))));
}

struct bytes attribute_find_fields(const struct attribute *attribute, struct bytes sample,
				   bool is_big_endian)
{
	struct byte_cursor cursor = cursor_over(sample, is_big_endian);
	struct bytes fields;

	cursor_take(&cursor, attribute->rest_offset);
	if (attribute->sample_type & PERF_SAMPLE_READ)
		skip_counts(&cursor, attribute->read_format);
	if (attribute->sample_type & PERF_SAMPLE_CALLCHAIN)
		cursor_take(&cursor, sizeof(uint64_t) * cursor_u64(&cursor));
	fields = cursor_take(&cursor, cursor_u32(&cursor));
	return cursor.has_overrun ? (struct bytes){} : fields;
}

/* Reads @part from the sample_id. @from_it_on has the bits of @part and of the fields after it. */
static uint64_t trailer_field(const struct attribute *attribute, struct byte_cursor record,
			      uint64_t part, uint64_t from_it_on)
{
	if (!attribute->sample_id_all || !(attribute->sample_type & part))
		return 0;
	cursor_take(&record, record.left - size_of_words(attribute->sample_type & from_it_on));
	return cursor_u64(&record);
}

uint64_t attribute_trailer_id(const struct attribute *attribute, struct byte_cursor record)
{
	return trailer_field(attribute, record, PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IDENTIFIER);
}

uint64_t attribute_trailer_ns(const struct attribute *attribute, struct byte_cursor record)
{
	return trailer_field(attribute, record, PERF_SAMPLE_TIME, FROM_TIME_ON);
}
