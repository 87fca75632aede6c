// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/recording.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/files/recording/frame_parser.h"
#include "src/files/recording/scanner.h"
#include "src/files/recording/spool.h"

enum { MAX_SHOWN_DAMAGE = 10 };

struct recordings {
	struct file_reader *file_reader;
	struct spool *spool;
	struct frame_parser parser;
	struct line_item line; /* the current one */
	uint64_t nr_faults;    /* since the interval began */
	bool is_past_damage;   /* ignore lines until the next interval begins */

	struct segment last_counted;
	uint64_t nr_repeats;
	const struct file_state *first_repeater;
	bool has_many_repeaters;
};

struct recordings *recordings_new(struct file_reader *file_reader)
{
	struct recordings *recordings = calloc(1, sizeof(*recordings));

	if (recordings)
		recordings->file_reader = recordings->parser.file_reader = file_reader;
	return recordings;
}

void recordings_free(struct recordings *recordings)
{
	if (!recordings)
		return;
	frame_parser_discard(&recordings->parser);
	vm_id_map_free(&recordings->parser.vm_ids);
	spool_free(recordings->spool);
	free(recordings);
}

void recordings_rewind(struct recordings *recordings)
{
	frame_parser_discard(&recordings->parser);
	vm_id_map_rewind(&recordings->parser.vm_ids);
	spool_free(recordings->spool);
	*recordings = (struct recordings){ .file_reader = recordings->file_reader,
					   .parser = recordings->parser };
}

static void report_damage(struct recordings *recordings, const char *fault)
{
	struct file_state *file = recordings->file_reader->file;

	frame_parser_discard(&recordings->parser);
	recordings->file_reader->is_damaged = true;
	recordings->nr_faults++;
	if (!recordings->is_past_damage && file->nr_damaged++ < MAX_SHOWN_DAMAGE)
		warning("%s is damaged %s (%s); that interval is left out", file->name,
			line_place(&recordings->line).text, fault);
	recordings->is_past_damage = true;
}

/* Not damage: a killed or still running recorder leaves this, and no finished interval is lost. */
static void report_truncation(struct recordings *recordings)
{
	frame_parser_discard(&recordings->parser);
	if (!recordings->is_past_damage)
		warning("%s is cut short %s; its last, unfinished interval is left out",
			recordings->file_reader->file->name, line_place(&recordings->line).text);
}

static bool is_same_interval(const struct segment *a, const struct segment *b)
{
	return a->run == b->run && a->sequence == b->sequence && a->end_ns == b->end_ns;
}

static int commit_if_ended(struct recordings *recordings)
{
	struct file_state *file = recordings->file_reader->file;
	struct frame_parser *parser = &recordings->parser;

	if (!parser->has_ended)
		return 0;
	file->nr_intervals++;
	if (!is_same_interval(&parser->segment, &recordings->last_counted)) {
		recordings->last_counted = parser->segment;
		return frame_parser_commit(parser);
	}
	recordings->nr_repeats++;
	recordings->first_repeater = recordings->first_repeater ?: file;
	recordings->has_many_repeaters |= recordings->first_repeater != file;
	frame_parser_discard(parser);
	return 0;
}

/* The next line begins another interval. */
static int end_interval(struct recordings *recordings)
{
	if (recordings->parser.is_open && !recordings->parser.has_ended)
		report_damage(recordings, "the interval before has no end");
	return commit_if_ended(recordings);
}

static int take_object(struct recordings *recordings, const json_t *object)
{
	const char *wrong = NULL;
	const struct json_fields line = { object, &wrong };
	const char *type = json_field_string(line, "type");
	struct frame_parser *parser = &recordings->parser;
	char fault[80];
	int err = 0;

	if (!strcmp(type, "interval")) {
		err = end_interval(recordings) ?: frame_parser_begin(parser, line);
		recordings->is_past_damage &= !parser->is_open;
	} else if (parser->is_open && !parser->has_ended) {
		err = frame_parser_add(parser, type, line);
	} else if (!recordings->is_past_damage) {
		err = recordings->line.is_compressed ? 0 : commit_if_ended(recordings);
		report_damage(recordings, "a line is outside any interval");
	}
	if (!err && wrong) {
		snprintf(fault, sizeof(fault), "\"%s\" is missing or wrong", wrong);
		report_damage(recordings, fault);
	}
	return err;
}

static int take_text(struct recordings *recordings, const struct line_item *line)
{
	json_t *object = json_loadb((const char *)line->text.data, line->text.size,
				    JSON_REJECT_DUPLICATES, NULL);
	int err;

	if (json_is_object(object)) {
		err = take_object(recordings, object);
	} else {
		/* Plain text has no checksum to wait for, so a bad line spares the ended interval. */
		err = line->is_compressed ? 0 : commit_if_ended(recordings);
		if (line->is_unfinished)
			report_truncation(recordings);
		else
			report_damage(recordings, "a line is no JSON object");
	}
	json_decref(object);
	return err;
}

static int take_line(struct recordings *recordings)
{
	const struct line_item *line = &recordings->line;
	char fault[80];
	int err = 0;

	if (line->begins_interval)
		recordings->nr_faults = 0;
	switch (line->result) {
	case LINE_TEXT:
		return recordings->nr_faults < MAX_FAULTS ? take_text(recordings, line) : 0;
	case LINE_FRAME_END:
		recordings->is_past_damage = false;
		return commit_if_ended(recordings);
	case LINE_BROKEN:
		err = line->is_compressed ? 0 : commit_if_ended(recordings);
		snprintf(fault, sizeof(fault), "%.*s", (int)line->text.size, line->text.data);
		report_damage(recordings, fault);
		recordings->is_past_damage = !line->is_compressed;
		break;
	case LINE_CUT:
		report_truncation(recordings);
		break;
	case LINE_END:
		err = line->begins_interval ? end_interval(recordings) :
					      commit_if_ended(recordings);
		if (recordings->parser.is_open)
			report_truncation(recordings);
		recordings->is_past_damage = false;
		break;
	}
	return err;
}

int recording_read_stream(struct recordings *recordings, struct input *input)
{
	struct scanner *scanner;
	int err = scanner_new(input, &scanner);

	for (bool has_ended = false; !err && !has_ended;) {
		err = scanner_next(scanner, &recordings->line) ?: take_line(recordings);
		has_ended = recordings->line.result == LINE_END;
	}
	scanner_free(scanner);
	return err;
}

int recording_read_segment(struct recordings *recordings, const struct segment *segment)
{
	int err;

	spool_seek(recordings->spool, segment->spool_offset);
	recordings->nr_faults = 0;
	do
		err = spool_read(recordings->spool, &recordings->line) ?: take_line(recordings);
	while (!err && recordings->line.result != LINE_END);
	return err;
}

struct scan {
	struct scanner *scanner;
	struct spool *spool;
	struct segments *segments;
	uint32_t file;
	struct segment *segment; /* the current one; NULL before the first line */
	bool is_verified;	 /* its checksum has passed */
};

/* What comes before a file's first interval is a segment too, so that its damage gets reported. */
static int begin_segment(struct scan *scan, const struct line_item *first)
{
	const struct line_item end = { .result = LINE_END,
				       .place = first->place,
				       .is_compressed = first->is_compressed,
				       .begins_interval = true };
	const int err = scan->segment ? spool_write(scan->spool, &end) : 0;
	struct segment segment = scan->scanner->segment;

	if (err)
		return err;
	segment.file = scan->file;
	segment.spool_offset = spool_size(scan->spool);
	scan->segment = segments_add(scan->segments, segment, scan->scanner->hostname);
	scan->is_verified = !first->is_compressed;
	return scan->segment ? 0 : fail_no_memory();
}

static int scan_line(struct scan *scan, const struct line_item *line)
{
	const int err = line->begins_interval || !scan->segment ? begin_segment(scan, line) : 0;

	if (err)
		return err;
	scan->is_verified |= line->result == LINE_FRAME_END;
	/* The times in a broken frame may be wrong, and must not move the start of the files. */
	if (!scan->is_verified && (line->result == LINE_BROKEN || line->result == LINE_CUT))
		scan->segment->start_ns = scan->segment->end_ns = 0;
	return spool_write(scan->spool, line);
}

int recording_scan(struct recordings *recordings, struct input *input, uint32_t file,
		   struct segments *segments)
{
	struct scan scan = { .segments = segments, .file = file };
	struct line_item line = {};
	int err;

	scan.spool = recordings->spool = recordings->spool ?: spool_new();
	if (!scan.spool)
		return fail_no_memory();
	err = scanner_new(input, &scan.scanner);
	while (!err && line.result != LINE_END)
		err = scanner_next(scan.scanner, &line) ?: scan_line(&scan, &line);
	scanner_free(scan.scanner);
	return err;
}

int recording_read_first(struct input *input, struct first_interval *first)
{
	struct line_item line = {};
	struct first_interval found;
	struct scanner *scanner;
	int err = scanner_new(input, &scanner) ?: scanner_next(scanner, &line);

	*first = (struct first_interval){};
	if (!err && line.begins_interval) {
		found = (struct first_interval){ scanner->segment, scanner->interval_ns };
		/* The times in a frame can be trusted only once its checksum has passed. */
		while (!err && line.is_compressed && line.result == LINE_TEXT)
			err = scanner_next(scanner, &line);
		if (!line.is_compressed || line.result == LINE_FRAME_END)
			*first = found;
	}
	scanner_free(scanner);
	return err;
}

void recording_warn_of_damage(const struct file_state *file)
{
	if (file->nr_damaged > MAX_SHOWN_DAMAGE)
		warning("%s is damaged in %" PRIu64 " places in all", file->name, file->nr_damaged);
	if (!file->nr_intervals && file->nr_damaged)
		notice("no interval of %s can be read; if 'kvmstat-bpf record' did not write it, it is no recording, and neither is the output of --format json",
		       file->name);
}

void recordings_warn_of_repeats(const struct recordings *recordings)
{
	if (recordings->nr_repeats)
		warning("%s %s %" PRIu64 " interval(s); each is counted once",
			recordings->first_repeater->name,
			recordings->has_many_repeaters ? "and other files repeat" : "repeats",
			recordings->nr_repeats);
}
