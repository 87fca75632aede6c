/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where frames go: a file, numbered parts of one, or a pipe. */
#pragma once

#include <limits.h>
#include <stddef.h>

#include "src/model/specs.h"

struct part_file {
	const struct record_spec *spec;
	char path[PATH_MAX];
	int fd;
	bool is_regular;
	uint64_t size;
	uint64_t synced_size; /* up to the end of the last whole frame */
	uint64_t first_part;  /* that may still exist */
	uint64_t part;
};

/* Refuses what part_file_open() would, and changes nothing. The caller closes @part_file even then.
 */
int part_file_init(struct part_file *part_file, const struct record_spec *spec);
int part_file_open(struct part_file *part_file);
void part_file_close(struct part_file *part_file);

/* If this fails, a file ends with its last whole frame. */
int part_file_write(struct part_file *part_file, const uint8_t *bytes, size_t size);

/* Ends a frame, and waits until it is on the disk. */
int part_file_end_frame(struct part_file *part_file);
