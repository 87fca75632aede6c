// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/recording.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/files/recording/frame_parser.h"
#include "src/files/recording/lines.h"

enum {
	MAX_SHOWN_DAMAGE = 10,
	/* Give up after this many faults with no good interval, or garbage could take for ever. */
	MAX_FAULTS = 1000,
};

struct recording_reader {
	struct recordings *recordings;
	struct input *input;
	struct frame_parser parser;
	uint64_t nr_intervals;
	uint64_t nr_repeats;
	uint64_t nr_damaged;
	/* Since the last good interval. */
	uint64_t nr_faults;
	uint64_t nr_lines;
	uint64_t size;
	bool is_past_damage; /* ignore lines until the next interval begins */
	struct lines lines;
};

void recordings_free(struct recordings *recordings)
{
	vm_id_map_free(&recordings->vm_ids);
}

struct position_text {
	char text[48];
};

static struct position_text place_of(const struct lines *lines)
{
	struct position_text place;

	if (lines->decompressor)
		snprintf(place.text, sizeof(place.text), "in the frame at byte %" PRIu64,
			 lines->frame_position);
	else
		snprintf(place.text, sizeof(place.text), "at line %" PRIu64, lines->number);
	return place;
}

static void report_damage(struct recording_reader *reader, const char *fault)
{
	frame_parser_discard(&reader->parser);
	reader->parser.file_reader->is_damaged = true;
	reader->nr_faults++;
	if (!reader->is_past_damage && reader->nr_damaged++ < MAX_SHOWN_DAMAGE)
		warning("%s is damaged %s (%s); that interval is left out", reader->input->name,
			place_of(&reader->lines).text, fault);
	reader->is_past_damage = true;
}

/* Not damage: a killed or still running recorder leaves this, and no finished interval is lost. */
static void report_truncation(struct recording_reader *reader)
{
	frame_parser_discard(&reader->parser);
	if (!reader->is_past_damage)
		warning("%s is cut short %s; its last, unfinished interval is left out",
			reader->input->name, place_of(&reader->lines).text);
}

static bool is_repeat(struct recordings *recordings, uint64_t run, uint64_t sequence)
{
	struct sequence_range *continued = NULL;

	for (size_t i = 0; i < recordings->nr_seen; i++) {
		struct sequence_range *each = &recordings->seen[i];

		if (each->run == run && sequence >= each->first && sequence <= each->last)
			return true;
		if (each->run == run && sequence == each->last + 1)
			continued = each;
	}
	if (continued) {
		continued->last = sequence;
	} else if (recordings->nr_seen < MAX_SEQUENCE_RANGES) {
		recordings->seen[recordings->nr_seen++] = (struct sequence_range){ run, sequence,
										   sequence };
	}
	return false;
}

static int commit_if_ended(struct recording_reader *reader)
{
	struct frame_parser *parser = &reader->parser;

	if (!parser->has_ended)
		return 0;
	reader->nr_faults = reader->nr_lines = reader->size = 0;
	reader->nr_intervals++;
	if (!is_repeat(reader->recordings, parser->run, parser->sequence))
		return frame_parser_commit(parser, reader->input);
	reader->nr_repeats++;
	frame_parser_discard(parser);
	return 0;
}

static int take_object(struct recording_reader *reader, const json_t *object)
{
	const char *wrong = NULL;
	const struct json_fields line = { object, &wrong };
	const char *type = json_field_string(line, "type");
	struct frame_parser *parser = &reader->parser;
	char fault[80];
	int err = 0;

	if (!strcmp(type, "interval")) {
		if (parser->is_open && !parser->has_ended)
			report_damage(reader, "the interval before has no end");
		err = commit_if_ended(reader) ?: frame_parser_begin(parser, reader->input, line);
		reader->is_past_damage &= !parser->is_open;
	} else if (parser->is_open && !parser->has_ended) {
		err = frame_parser_add(parser, type, line);
	} else if (!reader->is_past_damage) {
		err = reader->lines.decompressor ? 0 : commit_if_ended(reader);
		report_damage(reader, "a line is outside any interval");
	}
	if (!err && wrong) {
		snprintf(fault, sizeof(fault), "\"%s\" is missing or wrong", wrong);
		report_damage(reader, fault);
	}
	return err;
}

/* Strips a byte order mark and trailing white space, which an editor may have added. */
static struct bytes trimmed(struct bytes line)
{
	const size_t mark_size = strlen(BYTE_ORDER_MARK);

	if (line.size >= mark_size && !memcmp(line.data, BYTE_ORDER_MARK, mark_size))
		line = (struct bytes){ line.data + mark_size, line.size - mark_size };
	while (line.size && line.data[line.size - 1] && strchr(" \t\r", line.data[line.size - 1]))
		line.size--;
	return line;
}

static int take_line(struct recording_reader *reader, struct bytes line)
{
	const bool is_plain = !reader->lines.decompressor;
	json_t *object;
	int err;

	reader->size += line.size;
	if (++reader->nr_lines > MAX_INTERVAL_LINES || reader->size > MAX_INTERVAL_SIZE)
		return fail(
			-EFBIG,
			"%s has an interval of over %d lines or 4 GiB %s, which no recording has; check that it is the right file",
			reader->input->name, MAX_INTERVAL_LINES, place_of(&reader->lines).text);
	line = trimmed(line);
	if (!line.size)
		return 0;

	object = json_loadb((const char *)line.data, line.size, JSON_REJECT_DUPLICATES, NULL);
	/* Plain text has no checksum to wait for, so a bad line spares the ended interval. */
	err = json_is_object(object) ? take_object(reader, object) :
	      is_plain		     ? commit_if_ended(reader) :
				       0;
	if (!json_is_object(object) && reader->lines.is_unfinished && reader->nr_intervals)
		report_truncation(reader);
	else if (!json_is_object(object))
		report_damage(reader, "a line is no JSON object");
	json_decref(object);
	return err;
}

static int take_next(struct recording_reader *reader, enum line_result result, struct bytes line)
{
	const bool is_plain = !reader->lines.decompressor;
	int err = 0;

	switch (result) {
	case LINE_TEXT:
		return take_line(reader, line);
	case LINE_FRAME_END:
		reader->is_past_damage = false;
		return commit_if_ended(reader);
	case LINE_BROKEN:
		err = is_plain ? commit_if_ended(reader) : 0;
		report_damage(reader, reader->lines.fault);
		reader->is_past_damage = is_plain;
		break;
	case LINE_CUT:
		report_truncation(reader);
		break;
	case LINE_END:
		err = commit_if_ended(reader);
		if (reader->parser.is_open)
			report_truncation(reader);
		break;
	}
	return err;
}

static int read_lines(struct recording_reader *reader)
{
	enum line_result result = LINE_TEXT;
	int err = 0;

	while (!err && result != LINE_END) {
		struct bytes line = {};

		result = lines_next(&reader->lines, &line);
		err = take_next(reader, result, line);
		if (!err && reader->nr_faults >= MAX_FAULTS) {
			warning("%s makes no sense for %d frames or lines on end; the rest, from byte %" PRIu64
				", is left out",
				reader->input->name, MAX_FAULTS, input_position(reader->input));
			break;
		}
	}
	if (reader->nr_damaged > MAX_SHOWN_DAMAGE)
		warning("%s is damaged in %" PRIu64 " places in all", reader->input->name,
			reader->nr_damaged);
	if (reader->nr_repeats)
		warning("%s repeats %" PRIu64 " interval(s); each is counted once",
			reader->input->name, reader->nr_repeats);
	return err;
}

/* The first frame may be damaged, so also look further in. The magic cannot occur in UTF-8 text. */
static bool is_compressed(struct input *input)
{
	struct bytes start = input_peek(input, 4);

	if (starts_with_frame(start))
		return true;
	start = input_peek(input, MAX_PEEK);
	return memmem(start.data, start.size, "\x28\xb5\x2f\xfd", 4);
}

static bool may_be_text(struct input *input)
{
	const struct bytes start = input_peek(input, MAX_PEEK);

	return memmem(start.data, start.size, "\"type\"", strlen("\"type\"")) ||
	       (start.size && *start.data == '{');
}

int recording_read(struct recordings *recordings, struct file_reader *file_reader,
		   struct input *input)
{
	const bool has_frames = is_compressed(input);
	struct recording_reader *reader;
	int err;

	if (!has_frames && !may_be_text(input))
		return fail(
			-EINVAL,
			"%s is neither a recording nor a file of perf's; make one with 'kvmstat-bpf record -o FILE'",
			input->name);
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return fail_no_memory();
	recordings->vm_ids.last_id = &file_reader->last_vm_id;
	reader->recordings = recordings;
	reader->input = input;
	reader->parser.file_reader = file_reader;
	reader->parser.vm_ids = &recordings->vm_ids;
	err = lines_init(&reader->lines, input, has_frames) ?: read_lines(reader);
	if (!err && !reader->nr_intervals && reader->nr_damaged)
		notice("no interval of %s can be read; if 'kvmstat-bpf record' did not write it, it is no recording, and neither is the output of --format json",
		       input->name);
	frame_parser_discard(&reader->parser);
	lines_free(&reader->lines);
	free(reader);
	return err;
}
