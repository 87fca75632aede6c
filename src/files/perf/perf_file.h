/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads the perf.data files of "perf kvm stat record". header.c reads the metadata, probes.c turns
 * records into samples, queue.c sorts those by time, and pairing.c counts them.
 */
#pragma once

#include "src/files/reader.h"

bool is_perf_file(struct input *input);

/* Returns 0, READ_ENOUGH or a negative errno. */
int perf_read(struct file_reader *file_reader, struct input *input);
