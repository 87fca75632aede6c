/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads the perf.data files of "perf kvm". header.c reads the metadata, probes.c turns records into
 * samples, queue.c sorts those by time, and pairing.c counts them, or has cycles.c do that.
 */
#pragma once

#include "src/files/reader.h"

bool is_perf_file(struct input *input);

/* Returns 0, READ_ENOUGH or a negative errno. @run is the segment's, if there was a scan. */
int perf_read(struct file_reader *file_reader, struct input *input, uint64_t run);

/* Adds one segment for @input, from its first sample to its last. It reads the whole file. */
int perf_scan(struct file_reader *file_reader, struct input *input, uint32_t file,
	      struct segments *segments, bool *has_dates);
