/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Writes each interval as one self-contained zstd frame of JSON Lines. The format is described in
 * docs/reference/recording-format.md.
 */
#pragma once

#include <zstd.h>

#include "src/model/file_metadata.h"
#include "src/model/interval.h"
#include "src/model/selection.h"
#include "src/record/part_file.h"

struct frame_writer {
	struct part_file part_file;
	struct file_metadata metadata;	   /* the caller keeps it up to date */
	const struct selection *selection; /* of the rows that are stored */
	ZSTD_CCtx *compressor;
	uint64_t run;	   /* a random id for this recording */
	uint64_t sequence; /* the number of the latest interval, from 1 */
	uint64_t nr_lines; /* of the frame so far */
};

/*
 * Borrows @spec and @selection. Call part_file_open() on writer->part_file next, or if @spec is
 * NULL, part_file_init(). The caller frees @writer even if this fails.
 */
int frame_writer_init(struct frame_writer *writer, const struct record_spec *spec,
		      const struct selection *selection);
void frame_writer_free(struct frame_writer *writer);

/* Writes one frame. The rows of @interval must be per vCPU (BY_VCPU). */
int frame_writer_add(struct frame_writer *writer, const struct interval *interval);
