/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns the state into a screen. Of the state, it changes only how far that has scrolled. */
#pragma once

#include "src/commands/top/state.h"
#include "src/commands/top/text_cursor.h"

int draw_screen(struct state *state, uint64_t interval_ns);

/* What lies between the top two lines and the keys. */
void draw_table(struct state *state, struct area area);
int draw_histogram(struct state *state, struct area area);
int draw_heatmap(const struct state *state, struct area area, uint64_t interval_ns);
int draw_overlay(struct state *state, struct area area);

/* Takes the lines that it needs, up to @max_height, from the bottom of @area. */
int draw_stalls(const struct state *state, struct area *area, int max_height);

/* Its name, cut to @name_width, and its pid. */
void write_vm(struct text_cursor *cursor, const struct vm *vm, int name_width);

/* Says, at the right of the line above @area, which of its lines are showing if not all are. */
void draw_position(struct area area, size_t first, size_t nr_shown, size_t nr_lines);
