/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a file of perf's says of itself: in its header, or if it was piped, in its first records. */
#pragma once

#include "src/base/index.h"
#include "src/files/perf/attribute.h"
#include "src/files/perf/formats.h"
#include "src/model/file_metadata.h"

struct sample_id {
	uint64_t id;
	size_t attribute;
};

/* Zeroed, it is empty. */
struct perf_header {
	bool is_big_endian;
	bool is_piped;
	uint64_t data_end; /* UINT64_MAX if it is piped */
	struct attribute *attributes;
	size_t nr_attributes;
	struct sample_id *ids;
	size_t nr_ids;
	struct index index;	      /* of the ids */
	struct sample_id recent[256]; /* the kernel counts them up, so few collide */
	struct formats formats;
	struct host_facts host;
	bool has_dates;
	uint64_t realtime_offset_ns; /* from the samples' clock; it may wrap */
};

void header_free(struct perf_header *header);

/* Leaves @input at the first record. */
int header_read(struct perf_header *header, struct input *input);

/* These three take the records of a piped file, and fail in silence with EBADMSG. */
int header_add_attribute(struct perf_header *header, struct byte_cursor record);
int header_add_feature(struct perf_header *header, struct byte_cursor record);
int header_add_formats(struct perf_header *header, struct input *input, uint64_t size);

/* Returns NULL if there is none. */
const struct attribute *header_attribute_of(struct perf_header *header, struct bytes sample);

/* Of a record that is no sample. Returns 0 if it has none. */
uint64_t header_time_of(const struct perf_header *header, struct byte_cursor record);
