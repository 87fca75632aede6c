/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a file of perf's says of itself: in its header, or if it was piped, in its first records. */
#pragma once

#include "src/base/index.h"
#include "src/model/origin.h"
#include "src/perf/cursor.h"
#include "src/perf/formats.h"

/* One of the events that perf was told to record. */
struct attribute {
	uint32_t type;
	uint64_t config; /* of a tracepoint, its format's id */
	uint64_t sample_type;
	uint64_t read_format;
	bool stamps_all; /* every record ends with a time and so on, as a sample begins */
};

struct sample_id {
	uint64_t id;
	size_t attribute;
};

/* Zeroed, it is empty. */
struct header {
	bool is_big_endian;
	bool is_piped;
	uint64_t data_end; /* UINT64_MAX if it is piped */
	struct attribute *attributes;
	size_t nr_attributes;
	struct sample_id *ids;
	size_t nr_ids;
	struct index index; /* of the ids */
	struct formats formats;
	struct host_facts host;
	bool has_dates;
	uint64_t realtime_offset_ns; /* from the samples' clock; it may wrap */
};

void header_free(struct header *header);

/* Leaves @input at the first record. */
int header_read(struct header *header, struct input *input);

/* These three take the records of a piped file, and fail in silence with EBADMSG. */
int header_add_attribute(struct header *header, struct cursor record);
int header_add_feature(struct header *header, struct cursor record);
int header_add_formats(struct header *header, struct input *input, uint64_t size);

/* Returns NULL if there is none. */
const struct attribute *header_find_id(const struct header *header, uint64_t id);
