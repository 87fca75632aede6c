/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Builds an interval from the JSON lines of one frame (docs/reference/recording-format.md). The
 * interval is reported only on commit, so a damaged frame can be discarded whole.
 */
#pragma once

#include "src/files/reader.h"
#include "src/files/recording/json_fields.h"
#include "src/files/recording/vm_id_map.h"

struct frame_parser {
	struct file_reader *file_reader;
	struct vm_id_map vm_ids;
	bool is_open;	/* a valid "interval" line has been read */
	bool has_ended; /* so has its "end" line */
	struct segment segment;
	uint64_t nr_lines;
	size_t nr_vms;
	char unknown_event[REASON_NAME_SIZE]; /* the latest unknown event; its rows are skipped */
	bool has_warned_of_double_count;
	struct file_metadata metadata;
	struct interval interval; /* until the commit, its events are those of arch/ */
	struct name_cache *new_names[NR_EVENT_KINDS]; /* added to the reader's on commit */
};

/* The times, the run and the sequence number in an "interval" line. */
struct segment frame_segment_of(struct json_fields line);

/* Drops the current interval, and readies @parser for the next. */
void frame_parser_discard(struct frame_parser *parser);

/*
 * frame_parser_begin() takes the "interval" line, and frame_parser_add() the rest. A bad member
 * only sets *line.wrong. They fail only if reading must stop: for a later format version, or out of
 * memory.
 */
int frame_parser_begin(struct frame_parser *parser, struct json_fields line);
int frame_parser_add(struct frame_parser *parser, const char *type, struct json_fields line);

/* Passes the interval to the file reader's take(), and then discards it. */
int frame_parser_commit(struct frame_parser *parser);
