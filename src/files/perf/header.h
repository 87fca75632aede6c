/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The metadata of a perf.data file: from its header, or in pipe mode, from its first records. */
#pragma once

#include "src/base/index.h"
#include "src/files/perf/attribute.h"
#include "src/files/perf/formats.h"
#include "src/files/reader.h"

/* Maps the id in a sample to the index of its event's attribute. */
struct sample_id {
	uint64_t id;
	size_t attribute;
};

/* Starts zeroed, except for the first member. */
struct perf_header {
	struct file_reader *file_reader; /* for its take_build_id() */
	bool is_big_endian;
	bool is_piped;
	bool is_of_folder; /* "perf record --threads" has put the samples in files beside it */
	uint64_t data_end; /* UINT64_MAX if it is piped */
	struct attribute *attributes;
	size_t nr_attributes;
	struct sample_id *ids;
	size_t nr_ids;
	struct index index;	      /* of the ids */
	struct sample_id recent[256]; /* a cache; ids are sequential, so few collide */
	struct formats formats;
	struct host_facts host;
	char machine[FACT_SIZE]; /* as "uname -m" gives it */
	bool has_dates;
	uint64_t realtime_offset_ns; /* CLOCK_REALTIME minus the samples' clock; it may wrap */
};

void header_free(struct perf_header *header);

/* Leaves @input at the first record. */
int header_read(struct perf_header *header, struct input *input);

/* If another file begins at @input's position, as after "cat", says so and fails. */
int fail_if_joined(struct input *input);

/* These four take the metadata records of pipe mode. -EBADMSG comes with no message. */
int header_add_attribute(struct perf_header *header, struct byte_cursor record);
int header_add_feature(struct perf_header *header, struct byte_cursor record);
int header_add_build_id(struct perf_header *header, struct byte_cursor record, uint16_t misc);
int header_add_formats(struct perf_header *header, struct input *input, uint64_t size);

/* The attribute of the event that made @sample, or NULL if its id is missing or unknown. */
const struct attribute *header_attribute_of(struct perf_header *header, struct bytes sample);

/* The time of a record other than a sample, or 0 if it has none. */
uint64_t header_time_of(const struct perf_header *header, struct byte_cursor record);
