/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes each interval as one zstd frame of JSON Lines, which needs no other to be read. */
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
	uint64_t run; /* tells this recording from any other */
	uint64_t sequence;
	uint64_t nr_lines; /* of the frame so far */
};

/* Borrows both. Then open its sink. The caller frees @writer even if it fails. */
int frame_writer_init(struct frame_writer *writer, const struct record_spec *spec,
		      const struct selection *selection);
void frame_writer_free(struct frame_writer *writer);

/* Its rows have every vCPU apart. */
int frame_writer_add(struct frame_writer *writer, const struct interval *interval);
