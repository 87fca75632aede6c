/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Splits a recording into lines, whether it is in zstd frames or already decompressed. */
#pragma once

#include <zstd.h>

#include "src/files/input.h"
#include "src/files/recording/format.h"

enum line_result {
	LINE_TEXT,
	LINE_FRAME_END, /* a frame has ended, and its checksum is right */
	LINE_BROKEN,	/* "fault" says why; the next call resumes after the damage */
	LINE_CUT,	/* the file ends inside a frame */
	LINE_END,
};

struct lines {
	struct input *input;
	ZSTD_DCtx *decompressor; /* NULL for plain text */
	uint64_t frame_position; /* the current frame's offset in the file */
	uint64_t number;	 /* of the last line */
	const char *fault;
	bool is_in_frame;
	bool is_at_frame_end;
	bool is_in_long_line;
	bool is_unfinished; /* the last line had no newline */
	size_t next;
	size_t end;
	char text[2 * MAX_LINE_SIZE];
};

bool starts_with_frame(struct bytes bytes);

/* The caller frees @lines even if this fails. */
int lines_init(struct lines *lines, struct input *input, bool is_compressed);
void lines_free(struct lines *lines);

/* @line excludes the newline, and is valid until the next call. */
enum line_result lines_next(struct lines *lines, struct bytes *line);
