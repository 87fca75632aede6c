/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Names the keys of the events that look inside a guest. Many keys can have one name, such as the
 * addresses of a function, so the rows are keyed by a hash of the name, which a glossary spells.
 */
#pragma once

#include "src/collector/plan.h"
#include "src/inside/guests.h"
#include "src/inside/page_role.h"

struct decoder {
	struct key_namer namer; /* first, so that it stands for the whole */
	const struct event *exits;
	struct guests guests;
	struct role_layout roles;
};

/* Borrows @spec and the plan's exits. The caller frees @decoder even if it fails. */
int decoder_init(struct decoder *decoder, const struct plan *plan, const struct guest_spec *spec);
void decoder_free(struct decoder *decoder);

/* The same in every run, so that recordings add up. */
uint64_t key_of_name(const struct reason *reason);
