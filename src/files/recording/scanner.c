// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/scanner.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/text.h"
#include "src/files/recording/frame_parser.h"

static bool has_text(struct bytes bytes, const char *text)
{
	return memmem(bytes.data, bytes.size, text, strlen(text));
}

/* The first frame may be damaged, so also look further in. The magic cannot occur in UTF-8 text. */
static bool is_compressed(struct input *input)
{
	return starts_with_frame(input_peek(input, 4)) ||
	       has_text(input_peek(input, MAX_PEEK), FRAME_MAGIC);
}

static bool may_be_text(struct input *input)
{
	const struct bytes start = input_peek(input, MAX_PEEK);

	return has_text(start, "\"type\"") || (start.size && *start.data == '{');
}

int scanner_new(struct input *input, struct scanner **scanner)
{
	const bool has_frames = is_compressed(input);

	*scanner = calloc(1, sizeof(**scanner));
	if (!*scanner)
		return fail_no_memory();
	if (!has_frames && !may_be_text(input))
		return fail(
			-EINVAL,
			"%s is neither a recording nor a file of perf's; make one with 'kvmstat-bpf record -o FILE'",
			input->name);
	return lines_init(&(*scanner)->lines, input, has_frames);
}

void scanner_free(struct scanner *scanner)
{
	if (scanner)
		lines_free(&scanner->lines);
	free(scanner);
}

/* Strips a byte order mark and white space, which an editor may have added. */
static struct bytes trimmed(struct bytes line)
{
	const size_t mark_size = strlen(BYTE_ORDER_MARK);

	if (line.size >= mark_size && !memcmp(line.data, BYTE_ORDER_MARK, mark_size))
		line = (struct bytes){ line.data + mark_size, line.size - mark_size };
	while (line.size && *line.data && strchr(" \t\r", *line.data))
		line = (struct bytes){ line.data + 1, line.size - 1 };
	while (line.size && line.data[line.size - 1] && strchr(" \t\r", line.data[line.size - 1]))
		line.size--;
	return line;
}

/* Returns whether @text is an "interval" line whose place in time can be told. */
static bool begin_interval(struct scanner *scanner, struct bytes text)
{
	json_t *object = json_loadb((const char *)text.data, text.size, 0, NULL);
	const char *wrong = NULL;
	const struct json_fields line = { object, &wrong };
	const bool is_interval = !strcmp(json_field_string(line, "type"), "interval");
	const struct segment segment = frame_segment_of(line);
	const bool is_sound = is_interval && !wrong;

	if (is_sound) {
		scanner->segment = segment;
		scanner->interval_ns = json_field_number(line, "interval_ns", INT64_MAX);
		json_field_copy(json_field_object(line, "host"), "hostname", scanner->hostname,
				FACT_SIZE);
		scanner->nr_lines = scanner->size = scanner->nr_faults = 0;
		scanner->has_interval = true;
	} else if (is_interval || !object) {
		scanner->nr_faults++;
	}
	json_decref(object);
	return is_sound;
}

static int next_unless_blank(struct scanner *scanner, struct line_item *line)
{
	do {
		*line = lines_next(&scanner->lines);
		scanner->size += line->text.size;
		if (++scanner->nr_lines > MAX_INTERVAL_LINES || scanner->size > MAX_INTERVAL_SIZE)
			return fail(
				-EFBIG,
				"%s has an interval of over %d lines or 4 GiB %s, which no recording has; check that it is the right file",
				scanner->lines.input->name, MAX_INTERVAL_LINES,
				line_place(line).text);
		line->text = trimmed(line->text);
	} while (line->result == LINE_TEXT && !line->text.size);
	return 0;
}

int scanner_next(struct scanner *scanner, struct line_item *line)
{
	const struct input *input = scanner->lines.input;
	int err;

	if (scanner->nr_faults >= MAX_FAULTS) {
		warning("%s makes no sense for %d frames or lines on end; the rest, from byte %" PRIu64
			", is left out",
			input->name, MAX_FAULTS, input_position(input));
		*line = (struct line_item){ .result = LINE_END };
		return 0;
	}
	err = next_unless_blank(scanner, line);
	if (err)
		return err;
	if (line->result == LINE_BROKEN || (line->result == LINE_TEXT && *line->text.data != '{'))
		scanner->nr_faults++;
	else if (line->result == LINE_TEXT && has_text(line->text, "\"interval\""))
		line->begins_interval = begin_interval(scanner, line->text);
	/* Without any interval before it, half a line is no sign of a recording that was cut. */
	line->is_unfinished &= scanner->has_interval;
	return 0;
}
