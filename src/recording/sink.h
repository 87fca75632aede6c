/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where frames go: a file, numbered parts of one, or a pipe. */
#pragma once

#include <limits.h>

#include "src/cli/options.h"

struct sink {
	const struct record_spec *spec;
	char path[PATH_MAX];
	int fd;
	bool is_regular;
	uint64_t size;
	uint64_t sealed_size; /* up to the end of the last whole frame */
	uint64_t first_part;  /* that may still exist */
	uint64_t part;
};

/* Refuses what sink_open() would, and changes nothing. The caller closes @sink even then. */
int sink_init(struct sink *sink, const struct record_spec *spec);
int sink_open(struct sink *sink);
void sink_close(struct sink *sink);

/* If this fails, a file ends with its last whole frame. */
int sink_write(struct sink *sink, const uint8_t *bytes, size_t size);

/* Ends a frame, and waits until it is on the disk. */
int sink_seal(struct sink *sink);
