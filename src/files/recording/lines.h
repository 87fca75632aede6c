/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Splits a recording into lines, whether it is in zstd frames or already decompressed. */
#pragma once

#include <zstd.h>

#include "src/files/input.h"
#include "src/files/recording/format.h"

#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

enum line_result {
	LINE_TEXT,
	LINE_FRAME_END, /* a frame has ended, and its checksum is right */
	LINE_BROKEN,	/* the text says why; the next call resumes after the damage */
	LINE_CUT,	/* the file ends inside a frame */
	LINE_END,
};

/* A line, or what came in its place. */
struct line_item {
	struct bytes text; /* without the newline */
	uint64_t place;	   /* the line's number, or if compressed its frame's offset in the file */
	enum line_result result;
	bool is_compressed;
	bool is_unfinished;   /* it had no newline */
	bool begins_interval; /* with LINE_END: the file goes on, with another interval */
};

struct line_place {
	char text[48];
};

/* "at line 7", or "in the frame at byte 512" */
struct line_place line_place(const struct line_item *line);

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

/* Its text is valid until the next call. */
struct line_item lines_next(struct lines *lines);
