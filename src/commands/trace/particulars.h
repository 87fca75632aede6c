/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a note's record says, beside its key. */
#pragma once

#include "bpf/layout.h"
#include "src/inside/page_role.h"
#include "src/model/slow_exit.h"

enum { MAX_PARTICULARS = 12 };

enum particular_type { AS_HEX, AS_NUMBER, AS_FLAG, AS_TEXT };

struct particular {
	const char *name;
	enum particular_type type;
	uint64_t number;
	char text[sizeof(struct role_text)]; /* of any type */
};

struct particulars {
	struct particular items[MAX_PARTICULARS];
	size_t nr_items;
};

/* Where this kernel has the fields. */
struct record_places {
	struct field_place places[NR_HOOKS][MAX_PARTICULARS];
	const struct role_layout *roles;
};

/* Passes over a field that the kernel lacks. */
void record_places_find(struct record_places *places, const struct event *event);

struct particulars particulars_of(const struct record_places *places,
				  const struct single_note *note);
