/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fields of an event record that "trace" shows, beside its key. */
#pragma once

#include "src/decode/instruction.h"
#include "src/decode/page_role.h"
#include "src/model/traced.h"
#include "src/output/fields.h"

enum { MAX_RECORD_FIELDS = 8 };

/* The offset and size of each field in the running kernel's trace records. */
struct record_places {
	struct field_place places[NR_HOOKS][MAX_RECORD_FIELDS];
	const struct role_layout *roles;
};

/* Must not be moved, as "fields" points into "bytes" and "disassembly". */
struct record_fields {
	struct fields fields;
	struct instruction_text bytes;
	struct instruction_text disassembly;
};

/* Reads @event's format files in tracefs. A field that the kernel lacks keeps a size of 0. */
void record_places_find(struct record_places *places, const struct event *event);

void record_fields_read(struct record_fields *result, const struct record_places *places,
			const struct event_record *record);
