/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes each interval as one zstd frame of JSON Lines, which needs no other to be read. */
#pragma once

#include <zstd.h>

#include "src/model/origin.h"
#include "src/recording/sink.h"

struct writer {
	struct sink sink;
	struct origin origin;		   /* the caller keeps it up to date */
	const struct selection *selection; /* of the rows that are stored */
	ZSTD_CCtx *compressor;
	uint64_t run; /* tells this recording from any other */
	uint64_t sequence;
	uint64_t nr_lines; /* of the frame so far */
};

/* Borrows both. Then open its sink. The caller frees @writer even if it fails. */
int writer_init(struct writer *writer, const struct record_spec *spec,
		const struct selection *selection);
void writer_free(struct writer *writer);

/* Their rows have every vCPU apart. */
int writer_add(struct writer *writer, const struct snapshot *snapshots, size_t nr_events);
