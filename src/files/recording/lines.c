// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/log.h"

static const char magic[4] = FRAME_MAGIC;

/* Also accepts a skippable frame (magic 0x184d2a5X), with which pzstd begins its output. */
bool starts_with_frame(struct bytes bytes)
{
	if (bytes.size >= 4 && (bytes.data[0] & 0xf0) == 0x50 &&
	    !memcmp(bytes.data + 1, "*M\x18", 3))
		return true;
	return bytes.size && !memcmp(bytes.data, magic, MIN(bytes.size, sizeof(magic)));
}

int lines_init(struct lines *lines, struct input *input, bool is_compressed)
{
	lines->input = input;
	if (!is_compressed)
		return 0;
	lines->decompressor = ZSTD_createDCtx();
	if (!lines->decompressor)
		return fail_no_memory();
	ZSTD_DCtx_setParameter(lines->decompressor, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	return 0;
}

void lines_free(struct lines *lines)
{
	ZSTD_freeDCtx(lines->decompressor);
}

/* Seeks to the next zstd magic. A broken frame may have consumed it already, so rewind first. */
static void skip_frame(struct lines *lines)
{
	struct input *input = lines->input;
	const uint64_t position = input_position(input);
	struct bytes bytes;

	if (!lines->decompressor)
		return;
	ZSTD_DCtx_reset(lines->decompressor, ZSTD_reset_session_only);
	lines->next = lines->end = 0;
	lines->is_in_frame = lines->is_at_frame_end = lines->is_in_long_line = false;

	input_seek(input, MAX(lines->frame_position + 1, position - MIN(position, INPUT_LOOKBACK)));
	while ((bytes = input_peek(input, sizeof(magic))).size >= sizeof(magic)) {
		const uint8_t *found = memmem(bytes.data, bytes.size, magic, sizeof(magic));

		input_skip(input,
			   found ? (size_t)(found - bytes.data) : bytes.size - sizeof(magic) + 1);
		if (found)
			return;
	}
	input_skip(input, bytes.size);
}

static enum line_result broken(struct lines *lines, const char *fault)
{
	lines->fault = fault;
	skip_frame(lines);
	return LINE_BROKEN;
}

/* These two refill lines->text, and return LINE_TEXT unless the input has ended or is damaged. */
static enum line_result decompress_more(struct lines *lines)
{
	const struct bytes bytes = input_peek(lines->input, 1);
	ZSTD_inBuffer in = { .src = bytes.data, .size = bytes.size };
	ZSTD_outBuffer out = { .dst = lines->text, .size = sizeof(lines->text), .pos = lines->end };
	size_t left;

	if (!lines->is_in_frame && !bytes.size)
		return LINE_END;
	if (!lines->is_in_frame)
		lines->frame_position = input_position(lines->input);
	left = ZSTD_decompressStream(lines->decompressor, &out, &in);
	if (ZSTD_isError(left))
		return broken(lines, ZSTD_getErrorName(left));
	if (left && !bytes.size && out.pos == lines->end) {
		skip_frame(lines);
		lines->fault = "a frame is cut short";
		return input_peek(lines->input, 1).size ? LINE_BROKEN : LINE_CUT;
	}
	input_skip(lines->input, in.pos);
	lines->end = out.pos;
	lines->is_in_frame = left;
	lines->is_at_frame_end = !left;
	return LINE_TEXT;
}

static enum line_result copy_more(struct lines *lines)
{
	const struct bytes bytes = input_peek(lines->input, 1);
	const size_t size = MIN(bytes.size, sizeof(lines->text) - lines->end);

	memcpy(lines->text + lines->end, bytes.data, size);
	lines->end += size;
	input_skip(lines->input, size);
	return size ? LINE_TEXT : LINE_END;
}

static bool take_line(struct lines *lines, struct bytes *line, bool takes_rest)
{
	const char *start = lines->text + lines->next;
	const size_t size = lines->end - lines->next;
	const char *newline = memchr(start, '\n', size);

	if (!newline && !(takes_rest && size))
		return false;
	*line = (struct bytes){ (const uint8_t *)start,
				newline ? (size_t)(newline - start) : size };
	lines->next += line->size + (newline != NULL);
	lines->is_unfinished = !newline;
	return true;
}

static enum line_result broken_by_length(struct lines *lines, bool has_ended)
{
	lines->number++;
	lines->is_in_long_line = !has_ended;
	if (!has_ended)
		lines->next = lines->end = 0;
	return broken(lines, "a line is longer than 64 KiB");
}

static enum line_result next_line(struct lines *lines, struct bytes *line)
{
	enum line_result more = LINE_TEXT;

	for (;;) {
		if (take_line(lines, line, more == LINE_END)) {
			if (lines->is_in_long_line) {
				lines->is_in_long_line = false;
				continue;
			}
			if (line->size > MAX_LINE_SIZE)
				return broken_by_length(lines, true);
			lines->number++;
			return LINE_TEXT;
		}
		if (more != LINE_TEXT)
			return more;
		if (lines->is_at_frame_end) {
			lines->is_at_frame_end = false;
			return LINE_FRAME_END;
		}
		if (lines->is_in_long_line)
			lines->next = lines->end;
		if (lines->end - lines->next > MAX_LINE_SIZE)
			return broken_by_length(lines, false);

		memmove(lines->text, lines->text + lines->next, lines->end - lines->next);
		lines->end -= lines->next;
		lines->next = 0;
		more = lines->decompressor ? decompress_more(lines) : copy_more(lines);
	}
}

struct line_item lines_next(struct lines *lines)
{
	struct line_item line = { .is_compressed = lines->decompressor };
	struct bytes text = {};

	line.result = next_line(lines, &text);
	if (line.result == LINE_TEXT)
		line.text = text;
	else if (line.result == LINE_BROKEN)
		line.text = (struct bytes){ (const uint8_t *)lines->fault, strlen(lines->fault) };
	line.place = line.is_compressed ? lines->frame_position : lines->number;
	line.is_unfinished = lines->is_unfinished;
	return line;
}

struct line_place line_place(const struct line_item *line)
{
	struct line_place place;

	snprintf(place.text, sizeof(place.text), "%s %" PRIu64,
		 line->is_compressed ? "in the frame at byte" : "at line", line->place);
	return place;
}
