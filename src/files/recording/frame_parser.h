/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An interval that is being read. Nothing of it counts until it has proved whole. */
#pragma once

#include "src/files/reader.h"
#include "src/files/recording/json_fields.h"
#include "src/files/recording/vm_id_map.h"

struct frame_parser {
	struct file_reader *file_reader;
	struct vm_id_map *vm_ids;
	bool is_open;
	bool has_ended;
	uint64_t run;
	uint64_t sequence;
	uint64_t nr_lines;
	size_t nr_vms;
	char unknown_event[REASON_NAME_SIZE]; /* the latest, whose rows are passed over */
	bool has_warned;
	struct file_metadata metadata;
	struct interval interval; /* its events are still the back end's own */
	struct name_cache *new_names[NR_EVENT_KINDS];
};

/* Leaves it closed, and ready for the next. */
void parser_discard(struct frame_parser *parser);

/*
 * These two mark what is wrong with @line in it. They fail only for what ends the reading: a later
 * version of the format, an unknown architecture, or memory.
 */
int parser_begin(struct frame_parser *parser, const struct input *input, struct json_fields line);
int parser_add(struct frame_parser *parser, const char *type, struct json_fields line);

/* Hands it to the reading, and discards it. */
int parser_commit(struct frame_parser *parser, const struct input *input);
