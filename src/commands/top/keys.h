/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each key does to the state. A key that changes nothing leaves a notice that says why. */
#pragma once

#include "src/commands/top/state.h"

struct key_binding {
	const char *label;
	const char *help; /* NULL if the previous binding's help covers this one too */
	int keys[4];
	void (*act)(struct state *state, int step);
	int step;
};

/* In the order of the help screen. An entry with a NULL act() ends the array. */
extern const struct key_binding bindings[];

void binding_run(struct state *state, int key);

/* In prompt.c: the keys while a filter or a time is typed. */
void prompt_edit(struct state *state, int key);
