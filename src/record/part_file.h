/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The output of a recording: one file, a pipe, or with --rotate, parts named FILE.000001 and up. */
#pragma once

#include <limits.h>
#include <stddef.h>

#include "src/model/specs.h"

struct part_file {
	const struct record_spec *spec;
	char path[PATH_MAX];
	int fd;
	bool had_no_reader;
	bool is_regular;
	uint64_t size;
	uint64_t synced_size; /* up to the end of the last whole frame */
	uint64_t older_size;  /* of the parts that part_file_init() found, and that are left */
	uint64_t first_part;  /* the oldest part that may still exist */
	uint64_t part;	      /* the number of the newest part */
};

/*
 * Checks that part_file_open() should succeed, without touching any file. The caller closes
 * @part_file even if this fails.
 */
int part_file_init(struct part_file *part_file, const struct record_spec *spec);
int part_file_open(struct part_file *part_file);
void part_file_close(struct part_file *part_file);

/* On failure, a regular file is truncated to its last whole frame. */
int part_file_write(struct part_file *part_file, const uint8_t *bytes, size_t size);

/* Syncs the frame to disk, then applies the limits on the number of parts and their size. */
int part_file_end_frame(struct part_file *part_file);

/* Call it at the end. Fails if a signal came while we waited in vain for the reader of a pipe. */
int part_file_check_reader(const struct part_file *part_file);
