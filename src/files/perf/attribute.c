// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/attribute.h"

#include <linux/perf_event.h>

enum {
	/* Of the flags that follow read_format. */
	SAMPLE_ID_ALL_BIT = 18,
	/* Linux 6.0 adds it. */
	FORMAT_LOST = 1 << 4,

	/* A sample has a word for each of these, in this order. */
	BEFORE_PID = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP,
	BEFORE_ID = BEFORE_PID | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	BEFORE_REST = BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		      PERF_SAMPLE_PERIOD,
	/* Any other record ends with these. */
	FROM_TIME_ON = PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_IDENTIFIER,
};

static size_t size_of_words(uint64_t parts)
{
	return sizeof(uint64_t) * (size_t)__builtin_popcountll(parts);
}

bool attribute_parse(struct attribute *attribute, struct byte_cursor *cursor)
{
	/* A big-endian compiler deals out bit fields from the top. */
	const int stamps_bit = cursor->is_big_endian ? 63 - SAMPLE_ID_ALL_BIT : SAMPLE_ID_ALL_BIT;
	struct byte_cursor fields = *cursor;
	uint64_t parts;

	*attribute = (struct attribute){ .type = cursor_u32(&fields) };
	cursor_take(cursor, cursor_u32(&fields) ?: PERF_ATTR_SIZE_VER0);
	attribute->config = cursor_u64(&fields);
	cursor_take(&fields, sizeof(uint64_t));
	attribute->sample_type = parts = cursor_u64(&fields);
	attribute->read_format = cursor_u64(&fields);
	attribute->stamps_all = cursor_u64(&fields) >> stamps_bit & 1;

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

static uint64_t stamp(const struct attribute *attribute, struct byte_cursor record, uint64_t part,
		      uint64_t from_it_on)
{
	if (!attribute->stamps_all || !(attribute->sample_type & part))
		return 0;
	cursor_take(&record, record.left - size_of_words(attribute->sample_type & from_it_on));
	return cursor_u64(&record);
}

uint64_t attribute_stamped_id(const struct attribute *attribute, struct byte_cursor record)
{
	return stamp(attribute, record, PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IDENTIFIER);
}

uint64_t attribute_stamped_ns(const struct attribute *attribute, struct byte_cursor record)
{
	return stamp(attribute, record, PERF_SAMPLE_TIME, FROM_TIME_ON);
}
